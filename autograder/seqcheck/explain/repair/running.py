"""Running a student's code on one input, with its lines counted so that an endless loop ends without a clock."""

import ast
import copy
import sys
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import alike
from seqcheck.explain.repair.workbench import Function

Place = tuple[str, int]  # A file and a line.
_HUGE = 100_000  # Bytes of a list, text or integer that only a runaway loop makes from a small input.
_WATCHED = (
    ast.Name,
    ast.Subscript,
    ast.Call,
    ast.Attribute,
    ast.BinOp,
    ast.ListComp,
    ast.Constant,
    ast.UnaryOp,
    ast.List,
)


class _OutOfFuel(BaseException):
    """Not an Exception, so that the student's code is unlikely to catch it."""


@dataclass(eq=False)
class Trial:
    """An input with its right outcome."""

    case: Case
    answer: Any
    hidden: bool = False  # It comes from a test, and not from the public cases.
    guard: bool = False  # Another answer may be right too, so it counts only if the code gave this one at first.


@dataclass
class Run:
    trial: Trial
    value: Any = None
    error: BaseException | None = None
    endless: bool = False
    path: list[Place] = field(default_factory=list)  # The student's lines, as they ran.
    calls: int = 0  # Of Python functions, a library's too.

    @property
    def passed(self) -> bool:
        return not self.endless and alike(self.value, self.trial.answer)


def run_trial(trial: Trial, student: Any, files: set[str], fuel: int) -> Run:
    """`fuel` is the most lines that may run in these files."""
    run = Run(trial)
    path = run.path

    def on_line(frame: FrameType, event: str, argument: Any) -> Any:
        if event == "line":
            path.append((frame.f_code.co_filename, frame.f_lineno))
            if len(path) > fuel or (len(path) % 16 == 0 and _holds_something_huge(frame)):
                run.endless = True
                raise _OutOfFuel
        return on_line

    def on_call(frame: FrameType, event: str, argument: Any) -> Any:
        run.calls += 1
        return on_line if frame.f_code.co_filename in files else None

    def keep(error: BaseException) -> str:
        run.error = error
        return ""

    outer = sys.gettrace()
    sys.settrace(on_call)
    try:
        run.value = trial.case.outcome(student, keep, show=False).value
    except (_OutOfFuel, SystemExit):
        run.value = {"stopped": True}
    finally:
        sys.settrace(outer)
    return run


def _holds_something_huge(frame: FrameType) -> bool:
    return any(type(v) in (list, tuple, str, int) and v.__sizeof__() > _HUGE for v in frame.f_locals.values())


@contextmanager
def swapped(function: Function, code: CodeType) -> Iterator[None]:
    """Every reference to the function, from any module or instance, runs this code instead."""
    loaded = function.loaded
    assert loaded
    before, loaded.__code__ = loaded.__code__, code
    getattr(loaded.__globals__.get(function.top.name), "cache_clear", lambda: None)()
    try:
        yield
    finally:
        loaded.__code__ = before


class Kinds:
    """The kinds of value that each expression took in a run, so that edits which make no sense can be passed over."""

    def __init__(self) -> None:
        self._nodes: list[ast.AST] = []
        self._seen: dict[Any, set[str]] = defaultdict(set)  # By the node's identity, or a variable's name.

    def watching(self, function: Function) -> CodeType:
        """The function's code, with each expression reporting its value."""
        assert function.loaded
        function.loaded.__globals__["__seen__"] = self._see
        return function.compiled(ast.fix_missing_locations(self._wrapped(function.node, "")))

    def allow(self, node: ast.expr, wanted: ast.expr | str) -> bool:
        own, other = self._of(node), {wanted} if isinstance(wanted, str) else self._of(wanted)
        if isinstance(wanted, str):
            own = own or {"int", "array", "list"}  # The run did not get as far as its value.
            return wanted in own or (wanted == "list" and "tuple" in own)
        return not (own and other) or bool(_broadly(own) & _broadly(other))

    def has_seen(self, kind: str) -> bool:
        return any(kind in kinds for kinds in self._seen.values())

    def _of(self, node: ast.expr) -> set[str]:
        return self._seen.get(node.id if isinstance(node, ast.Name) else id(node), set()) - {"none"}

    def _see(self, number: int, value: Any) -> Any:
        node = self._nodes[number]
        self._seen[node.id if isinstance(node, ast.Name) else id(node)].add(_kind(value))
        return value

    def _wrapped(self, node: Any, field: str) -> Any:
        if isinstance(node, list):
            return [self._wrapped(item, field) for item in node]
        if not isinstance(node, ast.AST) or isinstance(node, ast.JoinedStr | ast.pattern | ast.arguments):
            return node
        made: Any = copy.copy(node)
        vars(made).update({key: self._wrapped(value, key) for key, value in ast.iter_fields(node)})
        is_read = isinstance(getattr(node, "ctx", ast.Load()), ast.Load)
        if not (isinstance(node, _WATCHED) and is_read) or field in ("func", "decorator_list", "returns"):
            return made
        self._nodes.append(node)
        call = ast.Call(ast.Name("__seen__", ast.Load()), [ast.Constant(len(self._nodes) - 1), made], [])
        return ast.copy_location(call, node)


def _kind(value: Any) -> str:
    name = type(value).__name__
    if name in ("int", "float", "str", "bool", "list", "tuple", "set", "module"):
        return name
    if hasattr(type(value), "ndim"):
        return "int" if value.ndim == 0 and "int" in str(value.dtype) else "array"
    return "none" if value is None else "dict" if isinstance(value, dict) else "other"


def _broadly(kinds: set[str]) -> set[str]:
    """Kinds that are mistaken for each other count as one."""
    return {{"tuple": "list", "set": "list", "float": "array"}.get(kind, kind) for kind in kinds}
