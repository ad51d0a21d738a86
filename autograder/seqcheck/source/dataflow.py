"""Which statements of a student's functions depend on which, read from their text."""

import ast
from collections import defaultdict
from collections.abc import Iterable

from seqcheck.source.program import Function

LOOPS = (ast.For, ast.While)
_JUMPS = (ast.Return, ast.Continue, ast.Break, ast.Raise)


class Dataflow:
    """A compound statement stands for its head alone."""

    def __init__(self, functions: list[Function]) -> None:
        self.function: dict[ast.stmt, Function] = {}
        self._around: dict[ast.stmt, list[ast.stmt]] = {}  # The statements that hold it, the outermost first.
        for function in functions:
            self._visit(function, function.node, [function.node])
        self._writers: dict[tuple[object, str], list[ast.stmt]] = defaultdict(list)
        self._returns: dict[str, list[ast.stmt]] = defaultdict(list)
        for statement, around in self._around.items():
            for name in writes(statement):
                self._writers[self._variable(statement, name)].append(statement)
            if isinstance(statement, ast.Return):
                self._returns[[s for s in around if isinstance(s, ast.FunctionDef)][-1].name].append(statement)
        self.sources = {statement: self._sources(statement) for statement in self.function}

    def behind(self, statements: Iterable[ast.stmt]) -> set[ast.stmt]:
        """These and all that they depend on."""
        found = set(statements)
        for statement in (waiting := list(found)):
            new = {*self.sources[statement], *self.guards(statement)} - found
            found |= new
            waiting += new
        return found

    def outputs(self, name: str) -> list[ast.stmt]:
        """The statements through which a definition gives its results: returns, and changes to an object's state."""
        own = [statement for statement, function in self.function.items() if function.top.name == name]
        returns = [s for s in own if isinstance(s, ast.Return) and s in self._returns[self.function[s].node.name]]
        return returns + [s for s in own if any(written.startswith("self.") for written in writes(s))]

    def guards(self, statement: ast.stmt) -> list[ast.stmt]:
        """The head of the block that holds it, and those of earlier branches there that jump past it."""
        holder = self._around[statement][-1]
        blocks = [getattr(holder, part, []) for part in ("body", "orelse")]
        above = next((block[: block.index(statement)] for block in blocks if statement in block), [])
        branches = [other for other in above if isinstance(other, ast.If)]
        jumping: list[ast.stmt] = [s for s in branches if any(isinstance(part, _JUMPS) for part in s.body)]
        return [holder, *jumping] if isinstance(holder, (ast.If, *LOOPS)) else jumping

    def loops_around(self, statement: ast.stmt) -> list[ast.stmt]:
        return [outer for outer in self._around[statement] if isinstance(outer, LOOPS)]

    def _visit(self, function: Function, node: ast.AST, around: list[ast.stmt]) -> None:
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.stmt) and not is_inert(child):
                if not isinstance(child, ast.FunctionDef):
                    self.function[child], self._around[child] = function, around
                self._visit(function, child, [*around, child])
            elif isinstance(child, ast.excepthandler | ast.match_case):
                self._visit(function, child, around)

    def _variable(self, statement: ast.stmt, name: str) -> tuple[object, str]:
        function = self.function[statement]
        return (function.top if name.startswith("self.") else function), name

    def _sources(self, statement: ast.stmt) -> list[ast.stmt]:
        """The statements whose values it may read: earlier ones, later ones of the same loop, and helpers' returns."""
        loops, found = {statement, *self.loops_around(statement)}, []
        for name in reads(statement):
            for writer in self._writers.get(self._variable(statement, name), []):
                is_earlier = writer.lineno < statement.lineno or name.startswith("self.")
                if is_earlier or loops.intersection(self.loops_around(writer)):
                    found.append(writer)
            found += self._returns.get(name.removeprefix("self."), [])
        return [other for other in found if other is not statement]


def ignores_an_argument(function: Function) -> bool:
    named = {node.id for node in ast.walk(function.node) if isinstance(node, ast.Name)}
    return not named.issuperset(argument.arg for argument in function.node.args.args if argument.arg != "self")


def writes_into_arguments(function: Function) -> list[ast.stmt]:
    """The statements that store into an argument, or into a part or a view of one."""
    shared, found = {argument.arg for argument in function.node.args.args} - {"self"}, []
    statements = [node for node in ast.walk(function.node) if isinstance(node, ast.stmt)]
    for statement in sorted(statements, key=lambda statement: statement.lineno):
        if isinstance(statement, ast.Assign) and isinstance(statement.targets[0], ast.Name | ast.Tuple):
            for target, value in zip(targets_of(statement), _unpacked(statement.value)):
                while isinstance(value, ast.Subscript):
                    value = value.value
                (shared.add if _name_of(value) in shared else shared.discard)(_name_of(target))
        elif not isinstance(statement, ast.For) and shared.intersection(writes(statement)):
            found.append(statement)
    return found


def is_inert(node: ast.AST) -> bool:
    """A docstring, an import or a declaration."""
    match node:
        case ast.Expr(ast.Constant()) | ast.Import() | ast.ImportFrom() | ast.Global() | ast.Nonlocal():
            return True
    return False


def head_of(statement: ast.stmt) -> list[ast.expr]:
    """The expressions of a statement, without the blocks that it holds."""
    parts = [part for part in ast.iter_child_nodes(statement) if isinstance(part, ast.expr | ast.withitem)]
    return [node for part in parts for node in ast.walk(part) if isinstance(node, ast.expr)]


def reads(statement: ast.stmt) -> list[str]:
    is_update = isinstance(statement, ast.AugAssign)
    nodes = [node for node in head_of(statement) if is_update or isinstance(getattr(node, "ctx", None), ast.Load)]
    return list(dict.fromkeys(filter(None, map(_name_of, nodes))))


def writes(statement: ast.stmt) -> list[str]:
    return [_name_of(root) for target in targets_of(statement) if (root := root_of(target))]


def targets_of(statement: ast.stmt) -> list[ast.expr]:
    """What a statement assigns to. A method that is called for its effect changes its object."""
    match statement:
        case ast.Assign(targets):
            return [part for target in targets for part in _unpacked(target)]
        case ast.AugAssign(target) | ast.AnnAssign(target, value=ast.expr()) | ast.For(target):
            return _unpacked(target)
        case ast.Expr(ast.Call(ast.Attribute(ast.Attribute(ast.Name("np"))), [first, *_])):  # np.add.at(table, ...)
            return [first]
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return [owner]
    return []


def root_of(node: ast.expr) -> ast.expr | None:
    """The variable in `table[t].row`."""
    while not _name_of(node) and isinstance(node, ast.Subscript | ast.Attribute | ast.Starred | ast.Call):
        node = node.func if isinstance(node, ast.Call) else node.value
    return node if _name_of(node) not in ("", "super") else None


def _name_of(node: ast.AST) -> str:
    match node:
        case ast.Attribute(ast.Name("self"), attribute):
            return f"self.{attribute}"
        case ast.Name(name) if name != "self":
            return name
    return ""


def _unpacked(target: ast.expr) -> list[ast.expr]:
    if isinstance(target, ast.Tuple | ast.List):
        return [part for item in target.elts for part in _unpacked(item)]
    return [target]
