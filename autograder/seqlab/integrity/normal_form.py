"""A function as a flat list of steps, without its layout, its own names and what a disguise adds to it.

`routines_of` makes the steps. `simplified` takes out dead steps, temporaries, and other spellings of loops and tests.
"""

import ast
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, NamedTuple

# A variable's name, or a tuple of a label and the terms below it.
Term = str | tuple[Any, ...]
_MIRRORED = {"Gt": "Lt", "GtE": "LtE"}
_EXITS = (ast.Return, ast.Raise, ast.Break, ast.Continue)
MOST_LINES = 30  # That one step is said to stand on.
_Function = ast.FunctionDef | ast.AsyncFunctionDef


@dataclass(eq=False)
class Step:
    """A simple statement, or the first line of a compound one."""

    term: Term
    lines: list[int]
    parent: "Step | None"
    reads: list[str]
    binds: list[str] = field(default_factory=list)
    changes: list[str] = field(default_factory=list)  # Variables whose objects it may alter.
    value: Term | None = None  # If it is a plain `name = value`.
    in_else: bool = False
    essential: bool = False  # It matters whatever reads its variables, as a `return` does.


@dataclass
class Routine:
    parameters: list[str]
    steps: list[Step]


def routines_of(node: ast.stmt, fixed: Mapping[str, str]) -> Iterator[Routine]:
    """One for a function or a constant, and one for each method of a class. `fixed` has the names that no one chose."""
    own_attributes = set()
    if isinstance(node, ast.ClassDef):
        stored = (part for part in ast.walk(node) if isinstance(part, ast.Attribute))
        own_attributes = {part.attr for part in stored if isinstance(part.ctx, ast.Store)}
        own_attributes |= {part.name for part in node.body if isinstance(part, _Function)}
    for part in node.body if isinstance(node, ast.ClassDef) else [node]:
        parameters = _parameters(part.args) if isinstance(part, _Function) else []
        reader = _Reader(fixed, own_attributes, parameters)
        try:
            reader.block(part.body if isinstance(part, _Function) else [part], None)
        except RecursionError:
            continue
        yield Routine(parameters, reader.steps)


def _parameters(arguments: ast.arguments) -> list[str]:
    return [argument.arg for argument in [*arguments.posonlyargs, *arguments.args, *arguments.kwonlyargs]]


class _Reader:
    def __init__(self, fixed: Mapping[str, str], own_attributes: set[str], parameters: list[str]) -> None:
        self.fixed, self.own_attributes = fixed, own_attributes
        self.variables = {name: name for name in parameters}
        self.steps: list[Step] = []

    def block(self, body: list[ast.stmt], parent: Step | None) -> None:
        for node in body:
            try:
                self.statement(node, parent)
            except RecursionError:
                continue  # One absurdly deep statement hides nothing but itself.
            if isinstance(node, _EXITS):
                break

    def statement(self, node: ast.stmt, parent: Step | None) -> None:
        def add(term: Term, last: Any = node, **facts: Any) -> Step:
            facts.setdefault("reads", variables_in(term))
            self.steps.append(Step(term, list(range(node.lineno, last.end_lineno + 1)[:MOST_LINES]), parent, **facts))
            return self.steps[-1]

        def assign(label: str, target: ast.expr, value: Term, last: ast.AST = node) -> Step:
            parts = target.elts if isinstance(target, ast.Tuple | ast.List) else [target]
            stored = [n.id for n in ast.walk(target) if isinstance(n, ast.Name) and isinstance(n.ctx, ast.Store)]
            self.variables |= {name: name for name in stored}
            places = [self.term(part) for part in parts if isinstance(part, ast.Subscript | ast.Attribute)]
            step = add((label, self.term(target), value), last, reads=variables_in(("", value, *places)), binds=stored)
            step.changes = [name for place in places for name in variables_in(place)[:1]]
            step.value = value if label == "=" and isinstance(target, ast.Name) else None
            return step

        match node:
            case ast.Assign(targets=[ast.Name(id=name)], value=ast.Name(id=same)) if name == same:
                pass
            case ast.Assign(targets=targets, value=value):
                for target in targets[:3]:
                    assign("=", target, self.term(value))
            case ast.AnnAssign(target=target, value=value) if value:
                assign("=", target, self.term(value))
            case ast.AugAssign(target=target, op=operator, value=value):
                assign("=", target, self.term(ast.BinOp(target, operator, value)))
            case ast.For(target=target, iter=values):
                self.block(node.body + node.orelse, assign("for", target, self.term(values), values))
            case ast.If(test=ast.Constant(value=always)):
                self.block(node.body if always else node.orelse, parent)
            case ast.If(test=test) if not variables_in(self.term(test)):
                self.block(node.body + node.orelse, parent)
            case ast.If(test=test):
                header = add(("if", self.term(test)), test)
                self.block(node.body, header)
                start = len(self.steps)
                self.block(node.orelse, header)
                for step in self.steps[start:]:
                    step.in_else |= step.parent is header
            case ast.While(test=test):
                self.block(node.body + node.orelse, add(("while", self.term(test)), test))
            case ast.FunctionDef(args=arguments):
                self.variables |= {name: name for name in _parameters(arguments)}
                self.block(node.body, parent)
            case ast.Expr(value=ast.Call(func=ast.Name(id="print"))):
                pass
            case ast.Expr(value=ast.Call(func=ast.Attribute(value=owner)) as call):
                changed = variables_in(self.term(owner))[:1]
                add(self.term(call), changes=changed, essential=not changed)
            case ast.Expr(value=ast.Call() | ast.Yield() | ast.YieldFrom() as value):
                add(self.term(value), essential=True)
            case ast.Return() | ast.Raise() | ast.Break() | ast.Continue() | ast.Delete():
                add(self.term(node), essential=True)
            case _:  # Of `try`, `with` and `match`, the blocks count. Of docstrings, assertions and `pass`, nothing.
                branches = [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]
                for branch in branches:
                    for part in ("body", "orelse", "finalbody"):
                        self.block(getattr(branch, part, []), parent)

    def term(self, node: ast.AST) -> Term:
        match node:
            case ast.Name(id=name):
                return self.variables.get(name) or ((self.fixed[name],) if name in self.fixed else name)
            case ast.Constant(value=value):
                return (hex(value) if type(value) is int else repr(value),)
            case ast.Attribute(value=owner, attr=name):
                return ("." if name in self.own_attributes else f".{name}", self.term(owner))
            case ast.keyword(value=value):
                return self.term(value)
            case ast.Compare(left=left, ops=[operator], comparators=[right]):
                label, sides = type(operator).__name__, [self.term(left), self.term(right)]
                return (_MIRRORED[label], *reversed(sides)) if label in _MIRRORED else (label, *sides)
            case ast.BinOp(op=operator) | ast.BoolOp(op=operator) | ast.UnaryOp(op=operator):
                operands = (part for part in ast.iter_child_nodes(node) if part is not operator)
                return (type(operator).__name__, *map(self.term, operands))
            case ast.Slice(lower=lower, upper=upper, step=step):
                return ("Slice", *(self.term(part) if part else ("",) for part in (lower, upper, step)))
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                targets = (part for loop in node.generators for part in ast.walk(loop.target))
                return self.scoped(node, [part.id for part in targets if isinstance(part, ast.Name)])
            case ast.Lambda(args=arguments):
                return self.scoped(node, _parameters(arguments))
        return self.plain(node)

    def plain(self, node: ast.AST) -> Term:
        parts = (part for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr_context))
        return (type(node).__name__, *map(self.term, parts))

    def scoped(self, node: ast.expr, names: list[str]) -> Term:
        """An expression with variables of its own, which are not those of the same name outside it."""
        outside = {name: self.variables.get(name, "") for name in names}
        self.variables |= {name: f"<{index}>" for index, name in enumerate(names)}
        term = self.plain(node)
        self.variables |= outside
        return term


def variables_in(term: Term) -> list[str]:
    return [part for part in _parts_of(term) if isinstance(part, str)]


def size_of(term: Term) -> int:
    return len(_parts_of(term))


def _parts_of(term: Term) -> list[Term]:
    found, waiting = [], [term]
    while waiting:
        found.append(part := waiting.pop())
        waiting += () if isinstance(part, str) else part[:0:-1]
    return found


_OPPOSITE = {"NotEq": "Eq", "IsNot": "Is", "NotIn": "In"}
_ZERO, _ONE = (hex(0),), (hex(1),)
_LONGEST_FORMULA = 40


class Formula(NamedTuple):
    parameters: list[str]
    result: Term


def simplified(routine: Routine, formulas: Mapping[str, Formula]) -> Routine:
    """`formulas` are helpers that are read as if they stood where they are called."""
    steps = _without_temporaries(_with_plain_loops(_live(routine)), routine.parameters)
    for step in steps:
        with suppress(RecursionError):
            step.term = _written_out(step.term, formulas) if formulas else step.term
        match step.term:
            case ("if", test):
                step.term = ("if", _either_way(test))
            case ("for", target, ("Call", ("list",), values)):
                step.term = ("for", target, values)
    return Routine(routine.parameters, steps)


def formula_of(routine: Routine) -> Formula | None:
    """If a function comes down to returning one short expression."""
    match simplified(routine, {}).steps:
        case [Step(term=("Return", result))] if size_of(result) <= _LONGEST_FORMULA:
            return Formula(routine.parameters, result)
    return None


def _written_out(term: Term, formulas: Mapping[str, Formula]) -> Term:
    if isinstance(term, str):
        return term
    term = (term[0], *(_written_out(part, formulas) for part in term[1:]))
    match term:
        case ("Call", str(name), *arguments) if name in formulas:
            # Only variables are put in for parameters, or nested calls would double in size at each level.
            variables = {p: each for p, each in zip(formulas[name].parameters, arguments) if isinstance(each, str)}
            result = _filled(formulas[name].result, variables)
            rest = [each for each in arguments if not isinstance(each, str)]
            return ("Call", result, *rest) if rest else result
    return term


def _filled(term: Term, values: Mapping[str, Term]) -> Term:
    return values.get(term, term) if isinstance(term, str) else (term[0], *(_filled(part, values) for part in term[1:]))


def _either_way(test: Term) -> Term:
    """One form for a condition and its negation, since the branches can be exchanged."""
    while test[0] == "Not":
        test = test[1]
    match test:
        case ("LtE", left, right):
            return ("Lt", right, left)
        case (label, left, right) if label in _OPPOSITE:
            return (_OPPOSITE[label], left, right)
    return test


def _live(routine: Routine) -> list[Step]:
    """The steps that the function's result or its arguments depend on. If none does, all."""
    writers = defaultdict(list)
    for step in routine.steps:
        for name in step.binds + step.changes:
            writers[name].append(step)
    # An object that was not made from nothing may be part of another, so a change to it may matter.
    made_here = {name for step in routine.steps if not step.reads for name in step.binds}
    waiting = [step for step in routine.steps if step.essential or set(step.changes) - made_here]
    live = set()
    while waiting:
        step = waiting.pop()
        if step not in live:
            live.add(step)
            waiting += [step.parent] if step.parent else []
            waiting += [writer for name in step.reads for writer in writers.pop(name, [])]
    return [step for step in routine.steps if step in live] or routine.steps


def _with_plain_loops(steps: list[Step]) -> list[Step]:
    """One spelling for a loop that can be written with `while`, with an index, or over the items."""
    children: dict[Step | None, list[Step]] = defaultdict(list)
    for step in steps:
        children[step.parent].append(step)
    last_set: dict[str, Step] = {}
    absorbed: set[Step] = set()
    for step in steps:
        match step.term:
            case ("while", ("Lt", str(counter), stop)) if counter in last_set and (start := last_set[counter].value):
                if counting := [s for s in children[step] if s.term == ("=", counter, ("Add", counter, _ONE))]:
                    absorbed |= {last_set[counter], *counting}
                    values = ("Call", ("range",), *([stop] if start == _ZERO else [start, stop]))
                    step.term, step.binds, step.reads = ("for", counter, values), [counter], variables_in(values)
        first = next((child for child in children[step] if child not in absorbed), step)
        match step.term, first.term:
            case (
                ("for", str(counter), ("Call", ("range",), ("Call", ("len",), str(items)))),
                ("=", item, ("Subscript", indexed, index)),
            ) if (items, counter) == (indexed, index):
                absorbed.add(first)
                step.term, step.binds, step.reads = ("for", item, items), first.binds, [items]
        last_set |= dict.fromkeys(step.binds, step)
    return [step for step in steps if step not in absorbed]


def _without_temporaries(steps: list[Step], parameters: list[str]) -> list[Step]:
    """A value that is named and used once, or a second name for a variable, is put where it is used."""
    reads = Counter(name for step in steps for name in step.reads)
    writes = Counter([*parameters, *(name for step in steps for name in step.binds)])
    temporaries: dict[str, Step] = {}
    used = set()
    for step in steps:
        if sources := [temporaries[name] for name in step.reads if name in temporaries]:
            try:
                values = {source.binds[0]: source.value for source in sources if source.value}
                step.term, step.value = _filled(step.term, values), step.value and _filled(step.value, values)
            except RecursionError:
                continue
            used.update(sources)
            step.lines += [source.lines[0] for source in sources[:MOST_LINES]]
        if step.value and writes[name := step.binds[0]] == 1 and (reads[name] == 1 or isinstance(step.value, str)):
            temporaries[name] = step
    return [step for step in steps if step not in used]
