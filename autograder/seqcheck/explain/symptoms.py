"""A hint with the condition under which it is true. Its text is fixed, so nothing of a student's passes into it."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seqcheck.core.checks import plain
from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import Outcome, alike


@dataclass(frozen=True)
class Seen:
    """What the code did on one public case."""

    case: Case
    answer: Outcome
    outcome: Outcome
    all: "list[Seen]"  # On each of the exercise's cases.

    @property
    def expected(self) -> Any:
        return self.answer.value

    @property
    def actual(self) -> Any:
        return self.outcome.value

    @cached_property
    def args(self) -> list[Any]:
        """As plain lists. A scenario has none."""
        return list(plain(self.case.args))

    @property
    def is_wrong(self) -> bool:
        return not alike(self.actual, self.expected)

    @property
    def raised(self) -> bool:
        return self.outcome.shown.startswith("raises ")

    @property
    def should_raise(self) -> bool:
        return self.answer.shown.startswith("raises ")

    @property
    def is_direct(self) -> bool:
        """Whether `actual` is what one call returned, and not something that a scenario or a view made of it."""
        return self.case.scenario is None and self.case.view is plain


@dataclass(frozen=True)
class Symptom:
    text: str
    when: Callable[[Seen], Any]
    case: str = ""
    raising: bool = False

    def fits(self, seen: Seen) -> bool:
        note = seen.case.note if isinstance(seen.case.note, str) else ""
        title = f"{getattr(seen.case.scenario, '__name__', '')} {note}"
        try:
            return (self.raising or not seen.raised) and bool(re.search(self.case, title) and self.when(seen))
        except Exception:  # A condition is written for results of the right form.
            return False


def hint(text: str, when: Callable[[Seen], Any] = lambda seen: True, case: str = "", raising: bool = False) -> Symptom:
    """A hint for code whose first wrong case meets `when`, and has the pattern `case` in its scenario's name or note.

    Unless it is `raising`, it is not given where the code raised an exception.
    """
    return Symptom(text, when, case, raising)


def all_seen(cases: list[Case], answers: list[Outcome], found: list[Outcome]) -> list[Seen]:
    made: list[Seen] = []
    made += [Seen(case, answer, outcome, made) for case, answer, outcome in zip(cases, answers, found)]
    return made
