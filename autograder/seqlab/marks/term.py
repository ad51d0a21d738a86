"""One student's total for the term: slip days first, then dropping the lowest, then the weighted mean."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import combinations

from seqlab.core.result import Result, SlipDays
from seqlab.course.folder import Course
from seqlab.course.settings import Late, Term
from seqlab.marks.graded import Graded
from seqlab.marks.people import students_of
from seqlab.marks.totals import late_penalty


@dataclass
class TermEntry:
    """One assignment of one student."""

    result: Result
    weight: float
    points: float  # The total, with what slip days gave back. Nothing handed in is 0.
    slip_days: int = 0
    dropped: bool = False

    @property
    def percent(self) -> float:
        return 100 * self.points / (self.result.max_total or self.result.max_score)

    @property
    def days_late(self) -> int:
        return sum(item.days or 0 for item in self.result.adjustments)

    @property
    def is_missing(self) -> bool:
        return self.result.status == "absent" and not self.result.is_final

    @property
    def counts(self) -> bool:
        return self.weight > 0 and not (self.result.excused or self.dropped)


@dataclass(frozen=True)
class TermTotal:
    entries: list[TermEntry]
    slip_days: int  # The student's whole budget.

    @property
    def percent(self) -> float | None:
        """None for someone who is excused from everything."""
        counted = [entry for entry in self.entries if entry.counts]
        return _mean(counted) if counted else None

    @property
    def slip_days_used(self) -> int:
        return sum(entry.slip_days for entry in self.entries)


def in_due_order(course: Course) -> list[str]:
    """The course's assignments. Those with no due date come last."""
    due = course.settings.due
    return sorted(course.names, key=lambda name: due[name].timestamp() if name in due else math.inf)


def count_slip_days(so_far: Sequence[Graded]) -> None:
    """Tell each result of the last of these assignments how its student's slip days stand after it."""
    last, settings = so_far[-1], so_far[-1].rules.settings
    for student in students_of((graded.results for graded in so_far), last.rules.roster):
        if (result := student.results.get(last.assignment)) and result.slip_days:
            total = total_term(list(student.results.values()), settings.term, settings.late)
            here, granted = total.entries[-1], result.slip_days.granted
            points = round(here.points - (result.total or 0), 6)
            result.slip_days = SlipDays(
                granted=granted, used=total.slip_days_used, used_here=here.slip_days, points=points
            )


def total_term(results: Sequence[Result], term: Term, late: Late) -> TermTotal:
    """`results` are in the order of their due dates, one for each assignment."""
    entries = [TermEntry(result, term.weights.get(result.assignment, 1), result.total or 0) for result in results]
    budget = max((result.slip_days.granted for result in results if result.slip_days), default=0)
    spend_slip_days(entries, budget, late)
    drop_lowest(entries, term.drop_lowest, term.never_drop)
    return TermTotal(entries, budget)


def spend_slip_days(entries: Iterable[TermEntry], budget: int, late: Late) -> None:
    """In order, so that a later assignment never changes an earlier one. A day that gains nothing is not spent."""
    for entry in entries:
        days = entry.days_late
        spent = min(days, budget)
        if spent and entry.counts and (points := _total_if_late(entry.result, days - spent, late)) > entry.points:
            entry.points, entry.slip_days = points, spent
            budget -= spent


def _total_if_late(result: Result, days: int, late: Late) -> float:
    """The total that `add_up` would have given work that was this late."""
    adjustments = result.adjustments
    if any(item.final for item in adjustments):
        return result.total or 0
    earned = result.score + sum(item.points or 0 for item in adjustments if item.kind not in ("late", "bonus"))
    bonus = sum(item.ruled or 0 for item in adjustments if item.kind == "bonus")
    return round(max(0, earned - late_penalty(earned, late.percent(days)) + bonus), 6)


def drop_lowest(entries: Sequence[TermEntry], count: int, never: Sequence[str]) -> None:
    """Those whose loss leaves the best mean, which with weights need not be the lowest. One is always left."""
    counted = [entry for entry in entries if entry.counts]
    droppable = [entry for entry in counted if entry.result.assignment not in never]
    most = min(count, len(droppable), len(counted) - 1)

    def mean_without(dropped: tuple[TermEntry, ...]) -> float:
        return round(_mean([entry for entry in counted if not any(entry is other for other in dropped)]), 9)

    # With `never`, dropping fewer can be better: the rest may all be above an assignment that has to stay.
    choices = [choice for size in range(most, -1, -1) for choice in combinations(droppable, size)]
    for entry in max(choices, key=mean_without, default=()):
        entry.dropped = True


def _mean(entries: Sequence[TermEntry]) -> float:
    return sum(entry.percent * entry.weight for entry in entries) / sum(entry.weight for entry in entries)
