"""Watching a student's code run on one small input: the numbers that each line makes, and whether it ends."""

import linecache
import math
import sys
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from types import FrameType
from typing import Any, NamedTuple

from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import Outcome

Place = tuple[str, int]  # A file and a line.
ENDLESS, TOO_LONG = {"stopped": "in a while loop"}, {"stopped": "at work"}
_FUEL = 100_000  # Lines of the student's code, for one case.
_RECORDED = 4000  # Lines, where the variables are read after each.
_TAIL = 200  # The last lines of a stopped run.
_MOST_NUMBERS = 200  # In a variable that is still followed.


class _OutOfFuel(BaseException):
    """Not an Exception, so that the student's code is unlikely to catch it."""


class Numbers(NamedTuple):
    """What an array, a list or a dict holds, however it is nested."""

    length: int  # Of the outermost level.
    flat: tuple[float, ...]


@dataclass
class Event:
    """One line as it ran."""

    place: Place
    call: int  # The same for all lines of one call of a function.
    made: dict[str, Numbers] = field(default_factory=dict)  # The variables that it set or changed.

    @property
    def code(self) -> str:
        return linecache.getline(*self.place)


@contextmanager
def _tracing(files: Collection[str], fuel: int, watch: Callable[[FrameType, str], None]) -> Iterator[None]:
    """Call `watch` on each event in these files, and raise `_OutOfFuel` after that many lines."""

    def on_event(frame: FrameType, event: str, argument: Any) -> Any:
        nonlocal fuel
        if frame.f_code.co_filename not in files:
            return None
        watch(frame, event)
        if event == "line" and (fuel := fuel - 1) < 0:
            raise _OutOfFuel
        return on_event

    outer = sys.gettrace()
    sys.settrace(on_event)
    try:
        yield
    finally:
        sys.settrace(outer)


def metered_outcomes(
    cases: list[Case], student: Any, files: Collection[str], explain: Callable[[BaseException], str]
) -> list[Outcome]:
    """The outcomes up to the first case on which the code runs too many lines, which is the last in the list."""
    found: list[Outcome] = []
    path: list[Place] = []

    def watch(frame: FrameType, event: str) -> None:
        path.append((frame.f_code.co_filename, frame.f_lineno))

    for case in cases:
        path.clear()
        try:
            with _tracing(files, _FUEL, watch):
                found.append(case.outcome(student, explain))
        except _OutOfFuel:
            in_while = any(linecache.getline(*place).lstrip().startswith("while") for place in path[-_TAIL:])
            shown = f"no result after {_FUEL:,} lines of your code"
            return [*found, Outcome(case.stage, ENDLESS if in_while else TOO_LONG, shown)]
    return found


def record(case: Case, student: Any, files: Collection[str]) -> tuple[Outcome, list[Event]] | None:
    """The outcome, and the lines in the order in which they ended. None if the code runs too long to follow."""
    events: list[Event] = []
    running: dict[FrameType, Event] = {}
    calls: dict[FrameType, int] = {}
    known: dict[FrameType, dict[str, Numbers]] = {}

    def watch(frame: FrameType, event: str) -> None:
        now = {name: found for name, value in frame.f_locals.items() if (found := numbers_in(value))}
        if event in ("line", "return") and (ended := running.pop(frame, None)):
            ended.made = {name: found for name, found in now.items() if found != known[frame].get(name)}
            events.append(ended)
        known[frame] = now
        if event == "line":
            running[frame] = Event((frame.f_code.co_filename, frame.f_lineno), calls.setdefault(frame, len(calls)))

    with suppress(_OutOfFuel), _tracing(files, _RECORDED, watch):
        return case.outcome(student), events
    return None


def numbers_in(value: Any) -> Numbers | None:
    """None for anything but a number or a small container of numbers. A cell that holds None counts as NaN."""
    flat: list[float] = []

    def gather(item: Any) -> None:
        if hasattr(type(item), "tolist") and math.prod(getattr(item, "shape", ())) <= _MOST_NUMBERS:
            item = item.tolist()
        if isinstance(item, list | tuple | dict):
            for part in item.values() if isinstance(item, dict) else item:
                gather(part)
        elif (item is None or isinstance(item, int | float)) and len(flat) < _MOST_NUMBERS:
            flat.append(math.nan if item is None or item != item else float(item))  # This NaN is equal to itself.
        else:
            raise TypeError

    try:
        gather(value)
        return Numbers(len(value) if len(flat) > 1 else 1, tuple(flat)) if flat else None
    except Exception:
        return None
