"""Hints that compare what code gave with the right outcome. Each is given only where its condition was observed.

A hint's text is fixed, so nothing of a student's passes into it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from seqcheck.core.checks import plain
from seqcheck.explain.cases import Case, Outcome


@dataclass(frozen=True)
class Seen:
    """What the code did on one public case."""

    case: Case
    answer: Outcome
    outcome: Outcome
    all: "list[Seen]"  # On each of the exercise's cases.

    @property
    def expected(self) -> Any:
        """The right result, or None if the code should raise."""
        return None if self.should_raise else self.answer.value

    @property
    def actual(self) -> Any:
        """The code's result, or None if it gave none."""
        return self.outcome.value if self.outcome.ending == "returned" else None

    @cached_property
    def args(self) -> list[Any]:
        """As plain lists. A scenario has none."""
        return list(plain(self.case.args))

    @property
    def is_wrong(self) -> bool:
        return not self.outcome.matches(self.answer)

    @property
    def raised(self) -> bool:
        return self.outcome.ending == "raised"

    @property
    def should_raise(self) -> bool:
        return self.answer.ending == "raised"

    @property
    def is_direct(self) -> bool:
        """Whether `actual` is what one call returned, and not something that a scenario or a view made of it."""
        return self.case.scenario is None and self.case.view is plain

    @property
    def title(self) -> str:
        """The scenario's name and the case's note."""
        note = self.case.note if isinstance(self.case.note, str) else ""
        return f"{getattr(self.case.scenario, '__name__', '')} {note}"


@dataclass(frozen=True)
class Hint:
    """A hint for code whose first wrong case meets `when`, and has the pattern `case` in its scenario's name or note.

    Unless it is `raising`, it is not given where the code raised an exception.
    """

    text: str
    when: Callable[[Seen], Any] = lambda seen: True
    case: str = ""
    raising: bool = False

    def fits(self, seen: Seen) -> bool:
        try:
            return (self.raising or not seen.raised) and bool(re.search(self.case, seen.title) and self.when(seen))
        except Exception:  # A condition is written for results of the right form.
            return False


hint = Hint  # As authors write it, beside `case` and `scenario`.


def first_wrong(cases: list[Case], answers: list[Outcome], found: list[Outcome]) -> Seen:
    made: list[Seen] = []
    made += [Seen(case, answer, outcome, made) for case, answer, outcome in zip(cases, answers, found)]
    return next(seen for seen in made if seen.is_wrong)


def first_fitting(hints: Sequence[Hint], seen: Seen) -> str:
    return next((hint.text for hint in hints if hint.fits(seen)), "")
