"""The one instrument. It runs a case, and records the lines that ran and the values that they made.

Lines are counted, which ends an endless loop without a clock. Values are seen by probes, which are compiled into the
functions that are being watched.
"""

import ast
import dataclasses
import linecache
import math
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any, Literal, NamedTuple

from seqcheck.core.checks import SCALARS
from seqcheck.core.suite import seed_globals
from seqcheck.explain.cases import Case, Outcome, raised
from seqcheck.source.dataflow import root_of, targets_of
from seqcheck.source.loader import Loader
from seqcheck.source.program import Function, Place
from seqcheck.source.statements import changed

AMPLE = 100_000  # Lines of the student's code, for one small case.
SHORT = 1500  # Lines of a run whose values are still worth following.
TAIL = 200  # The last lines of a run that was stopped. They are those of the loop that did not end.
OPAQUE = ...  # Stands for a value that is more than data, or is too large to follow.
UNCOMPILABLE = (SyntaxError, ValueError, TypeError, RecursionError, SystemError)
_MOST_VALUES, _MOST_PARTS = 2500, 600  # In one run, and in one value.
_HUGE = 100_000  # Bytes of a list, text or integer that only a runaway loop makes from a small input.
_HOOK = "__probe__"

# An argument as it came in; a name or a constant; what an expression gave; what a statement stored; and the whole of a
# variable that a statement has just changed a part of.
Role = Literal["given", "read", "computed", "stored", "whole"]


@dataclass(frozen=True, eq=False)
class Probe:
    function: Function
    statement: ast.stmt
    node: ast.expr
    role: Role

    @property
    def place(self) -> Place:
        return self.function.source.filename, self.statement.lineno


class Value(NamedTuple):
    probe: Probe
    data: Any  # A copy, made of Python's own containers, numbers and texts. It may be OPAQUE.
    call: int  # The same for all values of one call of a function.


@dataclass(eq=False)
class Trace:
    case: Case
    outcome: Outcome
    path: list[Place]  # The student's lines, as they ran.
    calls: int  # Of Python functions, a library's too. With the path, it measures the run's cost.
    error: BaseException | None = None
    values: list[Value] = field(default_factory=list)  # In the order in which they were made. Empty if too many.


class _OutOfFuel(BaseException):
    """Not an Exception, so that the student's code is unlikely to catch it."""


class Tracer:
    def __init__(self, loader: Loader) -> None:
        self.loader = loader
        self.kinds: dict[Any, set[str]] = defaultdict(set)  # Of the values seen, by node or by a variable's name.
        self._probes: list[Probe] = []
        self._values: list[Value] = []
        self._frames: dict[FrameType, int] = {}

    def run(self, case: Case, fuel: int = AMPLE, is_trial: bool = False, seed: int = 0) -> Trace:
        """`fuel` is the most lines that may run. A trial of an edit needs no words, and may not make huge values."""
        files, path, calls = self.loader.program.sources, list[Place](), 0
        self._values, self._frames = [], {}

        def on_line(frame: FrameType, event: str, argument: Any) -> Any:
            if event == "line":
                path.append((frame.f_code.co_filename, frame.f_lineno))
                if len(path) > fuel or (is_trial and len(path) % 16 == 0 and _holds_something_huge(frame)):
                    raise _OutOfFuel
            return on_line

        def on_call(frame: FrameType, event: str, argument: Any) -> Any:
            nonlocal calls
            calls += 1
            return on_line if frame.f_code.co_filename in files else None

        if case.scenario or not is_trial:
            seed_globals(seed)
        outer, error = sys.gettrace(), None
        try:
            sys.settrace(on_call)
            try:
                result = case.run(self.loader.get)
            finally:
                sys.settrace(outer)
        except _OutOfFuel:
            in_while = any(linecache.getline(*place).lstrip().startswith("while") for place in set(path[-TAIL:]))
            outcome = Outcome("ran on", "while" if in_while else None, f"no result after {fuel:,} lines of your code")
        except (Exception, SystemExit) as caught:
            outcome, error = raised(caught, "" if is_trial else self.loader.describe(caught)), caught
        else:
            outcome = case.returned(result, show=not is_trial)
        return Trace(case, outcome, path, calls, error, self._values if len(self._values) < _MOST_VALUES else [])

    @contextmanager
    def swapped(self, function: Function, code: CodeType) -> Iterator[None]:
        """Every reference to the function, from any module or instance, runs this code instead."""
        loaded = self.loader.object_of(function)
        before, loaded.__code__ = loaded.__code__, code
        getattr(loaded.__globals__.get(function.top.name), "cache_clear", lambda: None)()
        try:
            yield
        finally:
            loaded.__code__ = before

    @contextmanager
    def watching(self, functions: list[Function]) -> Iterator[None]:
        """Meanwhile, runs record the values that these functions make."""
        with ExitStack() as stack:
            for function in functions:
                if loaded := self.loader.object_of(function):
                    loaded.__globals__[_HOOK] = self._see
                    stack.callback(loaded.__globals__.pop, _HOOK, None)
                    with suppress(*UNCOMPILABLE):
                        body = _Probing(function, self._probes).body()
                        stack.enter_context(self.swapped(function, function.compiled(body)))
            yield

    def _see(self, number: int, value: Any) -> Any:
        if len(self._values) < _MOST_VALUES:
            tracing, probe = sys.gettrace(), self._probes[number]
            sys.settrace(None)  # What follows is no part of the run, and is far quicker unwatched.
            self.kinds[getattr(probe.node, "id", probe.node)].add(_kind_of(value))
            call = self._frames.setdefault(sys._getframe(1), len(self._frames))
            self._values.append(Value(probe, OPAQUE if probe.role == "read" else snapshot(value), call))
            sys.settrace(tracing)
        return value


def run_cases(tracer: Tracer, cases: list[Case], fuel: list[int]) -> list[Trace]:
    """A trace for each, up to one on which the code runs on."""
    traces = []
    for case, lines in zip(cases, fuel):
        traces.append(tracer.run(case, lines))
        if traces[-1].outcome.ending == "ran on":
            break
    return traces


class _Probing:
    """Writes a function's body again, with a probe round each expression and after each statement that stores."""

    def __init__(self, function: Function, probes: list[Probe]) -> None:
        self.function, self.probes = function, probes

    def body(self) -> list[ast.stmt]:
        head = self.function.node
        arguments = [ast.copy_location(ast.Name(argument.arg, ast.Load()), head) for argument in head.args.args]
        given = [ast.copy_location(ast.Expr(self._probe(head, name, name, "given")), head) for name in arguments]
        return given + self._block(head.body)

    def _block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        block = []
        for statement in statements:
            made = self._within(statement, statement)
            if isinstance(made, ast.For):
                block.append(changed(made, body=self._stores(statement) + made.body))
            else:
                block += [made, *self._stores(statement)]
        return block

    def _within(self, node: Any, statement: ast.stmt, is_callee: bool = False) -> Any:
        if isinstance(node, list):
            is_block = node and isinstance(node[0], ast.stmt)
            return self._block(node) if is_block else [self._within(item, statement) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.pattern | ast.arguments | ast.expr_context):
            return node
        left_alone = ("decorator_list", "returns", "annotation", "values" if isinstance(node, ast.JoinedStr) else "")
        parts = {key: value for key, value in ast.iter_fields(node) if key not in left_alone}
        made = changed(node, **{key: self._within(part, statement, key == "func") for key, part in parts.items()})
        if is_callee or not _has_a_value(node):
            return made
        role: Role = "read" if isinstance(node, ast.Name | ast.Attribute | ast.Constant) else "computed"
        return self._probe(statement, node, made, role)  # type: ignore[arg-type]

    def _stores(self, statement: ast.stmt) -> list[ast.stmt]:
        """Statements that read again what this one has stored, where that has no effect."""
        readings: list[tuple[ast.expr, Role]] = []
        for target in targets_of(statement):
            if not any(isinstance(part, ast.Call | ast.NamedExpr | ast.Starred) for part in ast.walk(target)):
                readings.append((target, "stored"))
            if (whole := root_of(target)) and whole is not target:
                readings.append((whole, "whole"))
        probes = [self._probe(statement, node, changed(node, ctx=ast.Load()), role) for node, role in readings]
        return [ast.copy_location(ast.Expr(probe), statement) for probe in probes]

    def _probe(self, statement: ast.stmt, node: ast.expr, running: ast.expr, role: Role) -> ast.expr:
        self.probes.append(Probe(self.function, statement, node, role))
        hook, number = ast.Name(_HOOK, ast.Load()), ast.Constant(len(self.probes) - 1)
        call = ast.Call(ast.copy_location(hook, node), [ast.copy_location(number, node), running], [])
        return ast.copy_location(call, node)


def _has_a_value(node: Any) -> bool:
    is_read = isinstance(node, ast.expr) and isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
    holds_a_slice = isinstance(node, ast.Tuple) and any(isinstance(part, ast.Slice) for part in node.elts)
    return is_read and not holds_a_slice and not isinstance(node, ast.Starred | ast.Slice)


def snapshot(value: Any) -> Any:
    """A copy that later changes do not reach. An array becomes nested lists, and a dataclass a tuple."""
    room = _MOST_PARTS

    def copy(item: Any) -> Any:
        nonlocal room
        is_array = hasattr(type(item), "tolist")
        room -= math.prod(size or 1 for size in getattr(item, "shape", ())) if is_array else 1
        if room < 0:
            raise OverflowError
        if is_array or type(item) in SCALARS:
            return item.tolist() if is_array else item
        if isinstance(item, list | range):
            return [copy(part) for part in item]
        if isinstance(item, tuple):
            return tuple(map(copy, item))
        if isinstance(item, set | frozenset):
            return frozenset(map(copy, item))
        if isinstance(item, dict):
            return {key: copy(part) for key, part in item.items()}
        if dataclasses.is_dataclass(type(item)):
            return tuple(copy(getattr(item, part.name)) for part in dataclasses.fields(item))
        return OPAQUE

    try:
        return value if type(value) in SCALARS else copy(value)
    except Exception:
        return OPAQUE


def leaves(data: Any) -> list[Any]:
    """The numbers and texts in a snapshot, however it is nested. A dict's keys are not among them."""
    if isinstance(data, dict | frozenset):
        data = [data[key] for key in data] if isinstance(data, dict) else sorted(data, key=repr)
    if isinstance(data, list | tuple):
        return list(data) if SCALARS.issuperset(map(type, data)) else [leaf for item in data for leaf in leaves(item)]
    return [] if data is OPAQUE else [data]


def _kind_of(value: Any) -> str:
    name = type(value).__name__
    if name in ("int", "float", "str", "bool", "list", "tuple", "set", "module"):
        return name
    if hasattr(type(value), "ndim"):
        return "int" if value.ndim == 0 and "int" in str(value.dtype) else "array"
    return "none" if value is None else "dict" if isinstance(value, dict) else "other"


def _holds_something_huge(frame: FrameType) -> bool:
    return any(type(v) in (list, tuple, str, int) and v.__sizeof__() > _HUGE for v in frame.f_locals.values())
