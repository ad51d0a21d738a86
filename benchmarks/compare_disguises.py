"""Ways of disguising copied code, for the benchmark of `seqlab compare`. Each rewrites a module's tree."""

import ast
import random
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass

Rewrite = Callable[[ast.stmt], str | None]


@dataclass
class Copier:
    tree: ast.Module
    exercises: Collection[str]
    rng: random.Random

    def fresh(self) -> str:
        return f"v{self.rng.randrange(10**6)}"

    def functions(self) -> Iterator[ast.FunctionDef]:
        return (node for node in list(ast.walk(self.tree)) if isinstance(node, ast.FunctionDef))

    def blocks(self) -> list[list[ast.stmt]]:
        """Those inside functions, the innermost first."""
        nodes = dict.fromkeys(node for function in self.functions() for node in ast.walk(function))
        found = [getattr(node, part, None) for node in nodes for part in ("body", "orelse")]
        return [block for block in reversed(found) if block and isinstance(block, list)]

    def rewrite(self, change: Rewrite) -> None:
        for block in self.blocks():
            changed = [(old, change(old)) for old in block]
            block[:] = [new for old, text in changed for new in (ast.parse(text).body if text else [old])]


def _text(*nodes: ast.AST, indent: str = "") -> str:
    return "\n".join(indent + line for node in nodes for line in ast.unparse(node).split("\n"))


def _names(node: ast.AST) -> set[str]:
    return {part.id for part in ast.walk(node) if isinstance(part, ast.Name)}


def rename(copier: Copier) -> None:
    nodes = list(ast.walk(copier.tree))
    chosen = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
    chosen |= {node.arg for node in nodes if isinstance(node, ast.arg)}
    chosen |= {node.name for node in copier.tree.body if isinstance(node, ast.FunctionDef)}
    new = {name: copier.fresh() for name in sorted(chosen - set(copier.exercises))}
    for node in nodes:
        field = {ast.Name: "id", ast.arg: "arg", ast.FunctionDef: "name"}.get(type(node))
        if field and getattr(node, field) in new:
            setattr(node, field, new[getattr(node, field)])


def reorder_functions(copier: Copier) -> None:
    copier.tree.body.sort(key=lambda node: isinstance(node, ast.FunctionDef) and copier.rng.random())


def dead_statements(copier: Copier) -> None:
    kinds = ["{0} = 0", "{0} = []\n{0}.append(1)", "pass", "if False:\n print({0})", "{0} = 1\n{0} += 2", "assert True"]
    copier.rewrite(lambda node: f"{copier.rng.choice(kinds).format(copier.fresh())}\n{_text(node)}")


def temporaries(copier: Copier) -> None:
    def change(node: ast.stmt) -> str | None:
        field = {ast.Return: "value", ast.If: "test", ast.For: "iter"}.get(type(node))
        if not field or not (value := getattr(node, field)):
            return None
        setattr(node, field, ast.Name(name := copier.fresh()))
        return f"{name} = ({_text(value)})\n{_text(node)}"

    copier.rewrite(change)


def mirror(copier: Copier) -> None:
    """`a < b` becomes `b > a`, `x += y` is spelt out, and branches change places."""
    mirrored = {ast.Lt: ast.Gt, ast.Gt: ast.Lt, ast.LtE: ast.GtE, ast.GtE: ast.LtE, ast.Eq: ast.Eq}
    for node in ast.walk(copier.tree):
        if isinstance(node, ast.Compare) and len(node.ops) == 1 and type(node.ops[0]) in mirrored:
            node.left, node.comparators, node.ops = node.comparators[0], [node.left], [mirrored[type(node.ops[0])]()]
        elif isinstance(node, ast.If) and node.orelse:
            node.test, node.body, node.orelse = ast.UnaryOp(ast.Not(), node.test), node.orelse, node.body
    copier.rewrite(
        lambda node: (
            f"{_text(node.target)} = {_text(ast.BinOp(node.target, node.op, node.value))}"
            if isinstance(node, ast.AugAssign)
            else None
        )
    )


def while_loops(copier: Copier) -> None:
    def change(node: ast.stmt) -> str | None:
        if not isinstance(node, ast.For) or node.orelse:
            return None
        items, index = copier.fresh(), copier.fresh()
        head = f"{items} = list({_text(node.iter)})\n{index} = 0\nwhile {index} < len({items}):\n"
        return f"{head} {_text(node.target)} = {items}[{index}]\n {index} += 1\n{_text(*node.body, indent=' ')}"

    copier.rewrite(change)


def extract_helpers(copier: Copier) -> None:
    """Each condition moves into a function of its own."""
    for function in copier.functions():
        nodes = list(ast.walk(function))
        local = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        local |= {argument.arg for argument in function.args.args}
        for node in nodes:
            if isinstance(node, ast.If | ast.While):
                call = f"{copier.fresh()}({', '.join(sorted(_names(node.test) & local))})"
                copier.tree.body += ast.parse(f"def {call}:\n return {_text(node.test)}").body
                node.test = ast.parse(call, mode="eval").body


def respell(copier: Copier) -> None:
    """Comprehensions become loops, `append` becomes `+=`, `and` becomes two `if`s, and a last `else` is dropped."""

    def change(node: ast.stmt) -> str | None:
        match node:
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=ast.Name(id=name), attr="append"), args=[item])):
                return f"{name} += [{_text(item)}]"
            case ast.If(test=ast.BoolOp(op=ast.And(), values=[first, second]), orelse=[]):
                return f"if {_text(first)}:\n if {_text(second)}:\n{_text(*node.body, indent='  ')}"
            case ast.If(body=[*_, ast.Return()], orelse=[_, *_]):
                return _text(ast.If(node.test, node.body, []), *node.orelse)
            case (
                ast.Return(value=ast.ListComp(generators=[loop]) as value)
                | ast.Assign(value=ast.ListComp(generators=[loop]) as value)
            ):
                node.value = ast.Name(name := copier.fresh())
                test = " and ".join(f"({_text(each)})" for each in loop.ifs) or "True"
                head = f"{name} = []\nfor {_text(loop.target)} in {_text(loop.iter)}:\n if {test}:\n"
                return f"{head}  {name}.append({_text(value.elt)})\n{_text(node)}"
        return None

    copier.rewrite(change)


def live_noise(copier: Copier) -> None:
    """Half of the statements go under a condition that always holds, but is not a constant."""
    tests = ["len([0]) == 1", "1 < 2", "not ''", "isinstance(0, int)"]
    copier.rewrite(
        lambda node: f"if {copier.rng.choice(tests)}:\n{_text(node, indent=' ')}" if copier.rng.random() < 0.5 else None
    )


def wrap(copier: Copier) -> None:
    """Each exercise only calls a helper, which has its body and takes its arguments in reverse."""
    for function in copier.functions():
        if function.name in copier.exercises:
            call = f"{copier.fresh()}({', '.join(argument.arg for argument in reversed(function.args.args))})"
            copier.tree.body += ast.parse(f"def {call}:\n{_text(*function.body, indent=' ')}").body
            function.body = ast.parse(f"return {call}").body


def shuffle_steps(copier: Copier) -> None:
    """Two assignments in a row that share no name change places, or are joined into one."""
    for block in copier.blocks():
        for index in reversed(range(len(block) - 1)):
            match block[index : index + 2]:
                case [ast.Assign([a], x) as first, ast.Assign([b], y) as second] if not _names(first) & _names(second):
                    joined = ast.parse(f"({_text(a)}), ({_text(b)}) = ({_text(x)}), ({_text(y)})").body
                    block[index : index + 2] = copier.rng.choice([joined, [second, first]])


def guard_clauses(copier: Copier) -> None:
    """A loop that ends in an `if` gets a `continue`, and every loop counts with `enumerate`."""

    def change(node: ast.stmt) -> str | None:
        if not isinstance(node, ast.For) or node.orelse:
            return None
        body = _text(*node.body, indent=" ")
        if isinstance(last := node.body[-1], ast.If) and not last.orelse:
            guard = f" if not ({_text(last.test)}):\n  continue"
            body = "\n".join([_text(*node.body[:-1], indent=" "), guard, _text(*last.body, indent=" ")])
        return f"for {copier.fresh()}, ({_text(node.target)}) in enumerate({_text(node.iter)}):\n{body}"

    copier.rewrite(change)


def _all(*steps: Callable[[Copier], None]) -> list[Callable[[Copier], None]]:
    return [*steps, rename, reorder_functions]


# Every one also loses the comments and the layout.
DESIGNED_FOR = {
    "renamed and reordered": _all(),
    "dead statements": _all(dead_statements),
    "temporaries, mirrored tests": _all(mirror, temporaries),
    "for into while": _all(while_loops),
    "conditions into helpers": _all(extract_helpers),
    "conditions that always hold": _all(live_noise),
    "all of those": _all(mirror, extract_helpers, while_loops, temporaries, dead_statements, live_noise),
}
# `seqlab compare` has no rule against any of these, and its weights were not chosen on them.
UNFORESEEN = {
    "other idioms": _all(respell),
    "body into a helper": _all(wrap),
    "steps swapped or joined": _all(shuffle_steps),
    "guard clauses, enumerate": _all(guard_clauses),
    "all of those four": _all(respell, wrap, shuffle_steps, guard_clauses),
}


def disguised(text: str, disguise: str, exercises: Collection[str], rng: random.Random) -> str:
    for step in (DESIGNED_FOR | UNFORESEEN)[disguise]:
        copier = Copier(ast.parse(text), exercises, rng)
        step(copier)
        text = ast.unparse(copier.tree) + "\n"
    return text
