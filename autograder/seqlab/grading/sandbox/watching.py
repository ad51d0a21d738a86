"""Running one small call of a student's code, and noting what each of its statements stores."""

import ast
import copy
import random
import sys
from collections import Counter
from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any

from seqcheck.explain.cases import Case
from seqcheck.explain.repair.running import Place, Trial, run_trial, swapped
from seqcheck.explain.repair.workbench import Function
from seqcheck.source.loader import Loader
from seqlab.grading.sandbox.handwriting import needs_calculator, parts, written

_MOST_STEPS = 200  # Lines of the student's code that a call may run.
_NOTE = "__note__"


@dataclass(frozen=True)
class Moment:
    """What one variable, or one part of it, holds just after a statement."""

    place: Place
    variable: str
    visit: int  # Of the statement, from 1.
    value: str | None  # None if it cannot be written by hand.
    variety: int  # How many different numbers and words it has.


@dataclass
class Watched:
    """One run. Its moments end where a person would first need a calculator."""

    moments: list[Moment] = field(default_factory=list)
    path: list[Place] = field(default_factory=list)
    result: str | None = None
    finished: bool = False
    by_hand: bool = True
    sets: set[str] = field(default_factory=set)  # The variables that held one.

    def history(self, moment: Moment) -> list[Moment]:
        return [other for other in self.moments if (other.place, other.variable) == (moment.place, moment.variable)]


class Call:
    """Source that ends in an expression. It may name the exercises."""

    def __init__(self, text: str, loader: Loader) -> None:
        tree = ast.parse(text)
        last = tree.body.pop()
        assert isinstance(last, ast.Expr)
        self.text, self.loader = text, loader
        self._setup, self._last = compile(tree, "<call>", "exec"), compile(ast.Expression(last.value), "<call>", "eval")
        self._exercises = {*self._setup.co_names, *self._last.co_names} & loader.manifest.homes.keys()

    def watch(self, functions: list[Function], seed: int = 0) -> Watched:
        """Run it with the present syntax trees of these functions, and the libraries' generators at `seed`."""
        watched, visits = Watched(), Counter[tuple[Place, str]]()

        def note(filename: str, line: int, variable: str, value: Any, is_stored: bool) -> None:
            place = filename, line
            visits[place, variable] += 1
            watched.by_hand &= not (is_stored and needs_calculator(value))
            watched.sets |= {variable} if isinstance(value, set | frozenset) else set()
            if watched.by_hand:
                variety = len({part for part in parts(value) if isinstance(part, str | int | float)})
                watched.moments.append(Moment(place, variable, visits[place, variable], written(value), variety))

        def run(_: Any) -> None:
            exec(self._setup, namespace)
            result = eval(self._last, namespace)
            watched.result, watched.finished = written(result) if watched.by_hand else None, True

        namespace = {name: self.loader.get(name) for name in self._exercises}
        files = {source.filename for source in self.loader.program.modules.values()}
        _seed(seed)
        with ExitStack() as stack:
            for function in functions:
                function.loaded.__globals__[_NOTE] = note
                noting = _Noting(function).visit(copy.deepcopy(function.node))
                stack.enter_context(swapped(function, function.compiled(ast.fix_missing_locations(noting))))
            outcome = run_trial(Trial(Case(probe=run), None), None, files, fuel=_MOST_STEPS)
        watched.path = outcome.path
        watched.finished &= not outcome.endless
        return watched


def _seed(seed: int) -> None:
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed)


class _Noting(ast.NodeTransformer):
    """Puts a note after each statement that stores something."""

    def __init__(self, function: Function) -> None:
        self.filename = function.source.filename
        called = {node.attr for node in ast.walk(function.node) if isinstance(node, ast.Attribute)}
        self.has_unset_cells = any("empty" in name for name in called)  # Such an array holds anything at first.

    def visit(self, node: ast.AST) -> Any:
        if not (targets := _targets(node)):
            return self.generic_visit(node)
        notes = []
        for target in targets:
            whole = target
            while isinstance(whole, ast.Subscript):
                whole = whole.value
            notes += [self._note(node, target, is_stored=True)] if _is_pure(target) else []
            if whole is not target and _is_pure(whole) and not self.has_unset_cells:
                notes.append(self._note(node, whole, is_stored=False))
        return [node, *notes]

    def _note(self, statement: Any, target: ast.expr, is_stored: bool) -> ast.stmt:
        text = ast.unparse(target)
        (note,) = ast.parse(f"{_NOTE}({self.filename!r}, {statement.lineno}, {text!r}, {text}, {is_stored})").body
        for node in ast.walk(note):
            ast.copy_location(node, statement)
        return note


def _targets(node: ast.AST) -> list[ast.expr]:
    """What a statement assigns to, or calls a method of."""
    match node:
        case ast.Assign(value=ast.Call(ast.Attribute(attr=name))) if "empty" in name:
            return []
        case ast.Assign(targets):
            return [part for target in targets for part in getattr(target, "elts", [target])]
        case ast.AugAssign(target) | ast.AnnAssign(target, value=ast.expr()):
            return [target]
        case ast.Expr(ast.Call(ast.Attribute(owner))):
            return [owner]
    return []


def _is_pure(target: ast.expr) -> bool:
    """Whether it is a variable or a part of one, which can be read again with no effect."""
    is_part = isinstance(target, ast.Name | ast.Subscript | ast.Attribute) and getattr(target, "id", "") != "_"
    return is_part and not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(target))
