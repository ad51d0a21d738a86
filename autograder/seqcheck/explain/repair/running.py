"""Running a student's code on one input, with its lines counted so that an endless loop ends without a clock."""

import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from types import CodeType, FrameType
from typing import Any

from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import alike
from seqcheck.explain.repair.workbench import Function

Place = tuple[str, int]  # A file and a line.
_HUGE = 100_000  # Bytes of a list, text or integer that only a runaway loop makes from a small input.


class _OutOfFuel(BaseException):
    """Not an Exception, so that the student's code is unlikely to catch it."""


@dataclass(eq=False)
class Trial:
    """An input with its right outcome."""

    case: Case
    answer: Any
    hidden: bool = False  # It comes from a test, and not from the public cases.
    guard: bool = False  # Another answer may be right too, so it counts only if the code gave this one at first.
    near: Sequence[Any] = ()  # What the catalogued mistakes give.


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
