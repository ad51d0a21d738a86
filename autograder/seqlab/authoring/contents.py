"""`seqlab list`: what a course has to choose from, and what it has chosen."""

import textwrap
from collections.abc import Iterator

from seqcheck.core.manifest import Exercise, Written
from seqcheck.core.suite import total
from seqlab.course.folder import Assignment, Course
from seqlab.course.tailoring import Selection
from seqlab.release.readme import summary

_SUMMARY_WIDTH = 110


def contents(course: Course, hw: str | None) -> Iterator[str]:
    """A table for each assignment, or for one alone with a line on what each part asks."""
    for name in [hw] if hw else course.all_names:
        yield from _table(course.unchecked(name), with_summaries=bool(hw))
        yield ""
    yield "To choose, write skip, only, extra, points or give under [assignments.HW] in seqlab.toml."


def _table(assignment: Assignment, with_summaries: bool) -> Iterator[str]:
    selection = assignment.plan.selection
    whole, kept = selection.whole, selection.kept
    worth = f"{assignment.max_score:g} autograded points and {total(q.points for q in kept.written):g} written"
    yield f"{assignment.name}: {whole.title} ({worth if kept.exercises else 'left out'})"

    parts: list[Exercise | Written] = [*whole.exercises, *whole.written]
    rows = [["Name", "Kind", "Points", "Set", "Needs"], *(_row(part, selection) for part in parts)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    header, *lines = ["  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
    yield header
    for part, line in zip(parts, lines):
        yield line
        if with_summaries and (asks := part.prompt if isinstance(part, Written) else summary(assignment, part)):
            yield "      " + textwrap.shorten(asks, _SUMMARY_WIDTH, placeholder=" ...")


def _row(part: Exercise | Written, selection: Selection) -> list[str]:
    in_force: list[Exercise | Written] = [*selection.kept.exercises, *selection.kept.written]
    as_set = next((other for other in in_force if other.name == part.name), None)
    if as_set:
        state = "extra credit" if isinstance(as_set, Exercise) and as_set.extra else "on"
    else:
        state = "given" if part in selection.provided else "off"
    shown = as_set or part
    if isinstance(shown, Written):
        return [shown.name, "written", f"{shown.points:g}", state, ""]
    kind = "quiz" if shown.quiz else "optional" if selection.whole.exercise(shown.name).optional else "code"
    return [shown.name, kind, f"{shown.points:g}", state, ", ".join(shown.needs)]
