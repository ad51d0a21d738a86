"""The term at a glance: term.csv and term.html."""

import csv
import io
import math
import os
import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from seqlab.core.errors import UserError
from seqlab.core.files import write_atomically
from seqlab.core.numbers import show_points
from seqlab.core.result import Result
from seqlab.core.sheets import defuse
from seqlab.core.templates import templates
from seqlab.course.folder import Course
from seqlab.course.settings import SETTINGS
from seqlab.intake.layouts import CANVAS_LATE
from seqlab.marks.adjustments import Kind
from seqlab.marks.people import Student, students_of
from seqlab.marks.policy import Policy, some
from seqlab.marks.term import Entry, TermTotal, total_term
from seqlab.reports.graded import TERM_RECORD, Graded, TermRecord, read_graded
from seqlab.reports.summary import GRADES

TABLE, PAGE = "term.csv", "term.html"
_COLUMNS = ["student", "name", "percent", "slip_days_used", "slip_days_left", "dropped", "notes"]


@dataclass(frozen=True)
class _Line:
    student: Student
    total: TermTotal
    notes: list[str]  # Why the total may not be final.


def write_term(
    course: Course, folders: Sequence[Path], out: Path, roster: Path | None = None, adjustments: Path | None = None
) -> list[str]:
    """Returns what the instructor should be told."""
    if (out / GRADES).exists():
        raise UserError(f"{out} holds one assignment's results. Choose another --out.")
    due = course.settings.due
    term = read_graded(folders)
    term.sort(key=lambda graded: due[graded.assignment].timestamp() if graded.assignment in due else math.inf)
    _check(course, term)
    policies = [Policy.load(course.assignment(graded.assignment), roster, adjustments) for graded in term]
    students = students_of((graded.results for graded in term), policies[0].roster)
    lines = [_line(student, policies) for student in students]
    places = {graded.assignment: Path(os.path.relpath(graded.folder.resolve(), out.resolve())) for graded in term}
    write_atomically(out / TABLE, _table(lines, list(places)))
    write_atomically(out / PAGE, _page(course, lines, places))
    write_atomically(out / TERM_RECORD, _record(term, lines, places).model_dump_json(indent=1))
    said = [f"Totalled {', '.join(places)} for {len(lines)} students."]
    if waiting := [name for name, weight in course.settings.term.weights.items() if weight and name not in places]:
        said.append(f"Not counted, since no folder holds them: {', '.join(waiting)}.")
    for note in dict.fromkeys(note for line in lines for note in line.notes):
        said.append(f"{note[0].upper()}{note[1:]}: {some({line.student.id for line in lines if note in line.notes})}.")
    return [*said, f"Table: {out / TABLE}", f"Page:  {out / PAGE}"]


def _check(course: Course, term: list[Graded]) -> None:
    rules, where = course.settings.term, f"{course.root / SETTINGS}: [term]"
    if unknown := [name for name in [*rules.weights, *rules.never_drop] if name not in course.names]:
        raise UserError(f"{where} names '{unknown[0]}', which is no assignment. There are: {', '.join(course.names)}.")
    for graded in term:
        if rules.weights and graded.assignment not in rules.weights:
            raise UserError(f"{where} has no weight for {graded.assignment}. Give it one, or 0 to leave it out.")
        if graded.faults:
            raise UserError(
                f"The grader failed on {some(set(graded.faults))} in {graded.folder}, and that must not count as a "
                "zero. Grade it again, or give them a 'total' row first."
            )


def _line(student: Student, policies: list[Policy]) -> _Line:
    results, notes = [], []
    slip_days: dict[str, float] = {}  # By row, since each assignment finds the same rows.
    for policy in policies:
        name = policy.assignment.name
        if (result := student.results.get(name)) is None:  # Staff may still have excused them, or set a total.
            result = policy.apply(policy.blank(student.id, name=student.name or None, ids=student.ids))
            notes += [] if result.excused or result.total is not None else [f"no record in {name}, which counts as 0"]
        results.append(result)
        notes += _cautions(result)
        notes += [] if policy.is_current(result) else [f"rulings that count only once {name} is graded again"]
        slip_days |= {r.where: r.number for r in policy.rulings_for(result) if r.kind is Kind.SLIP_DAYS and r.value}
    if policies[0].roster and not student.on_roster:
        notes.append("not on the roster")
    settings = policies[0].settings
    more_slip_days = int(sum(slip_days.values()))
    return _Line(student, total_term(results, settings.term, settings.late, more_slip_days), notes)


def _cautions(result: Result) -> list[str]:
    if result.excused or any(adjustment.final for adjustment in result.adjustments):
        return []
    cautions = {
        "unmarked answers": bool(result.unmarked),
        "an unmarked check": result.awaits_check,
        "an unreadable hand-in": result.status == "unreadable",
        "a late hand-in with no time": CANVAS_LATE in result.flags,
    }
    return [f"{text} in {result.assignment}" for text, holds in cautions.items() if holds]


def _table(lines: list[_Line], names: list[str]) -> str:
    table = csv.writer(text := io.StringIO())
    table.writerow(_COLUMNS + names)
    for line in lines:
        total = line.total
        dropped = " ".join(entry.result.assignment for entry in total.entries if entry.dropped)
        table.writerow(
            [
                defuse(line.student.id),
                defuse(line.student.name),
                "" if total.percent is None else show_points(total.percent),
                total.slip_days_used,
                total.slip_days - total.slip_days_used,
                dropped,
                ", ".join(line.notes),
                *("excused" if entry.result.excused else show_points(entry.percent) for entry in total.entries),
            ]
        )
    return text.getvalue()


def _page(course: Course, lines: list[_Line], places: dict[str, Path]) -> str:
    def link(line: _Line, entry: Entry) -> str | None:
        result = entry.result
        if result.assignment not in line.student.results or result.status == "fault":
            return None
        return "./" + quote((places[result.assignment] / result.student / "staff.html").as_posix())

    rules = course.settings.term
    weights = {name: rules.weights.get(name, 1) for name in places}
    percents = [line.total.percent for line in lines if line.total.percent is not None] or [0]
    return templates.get_template(PAGE).render(
        course=course.root.name,
        rules=rules,
        shares={name: 100 * weight / (sum(weights.values()) or 1) for name, weight in weights.items()},
        reports={name: "./" + quote((place / "report.html").as_posix()) for name, place in places.items()},
        lines=lines,
        link=link,
        mean=statistics.mean(percents),
        median=statistics.median(percents),
    )


def _record(term: list[Graded], lines: list[_Line], places: dict[str, Path]) -> TermRecord:
    entries = {
        g.assignment: TermRecord.Entry(folder=places[g.assignment].as_posix(), totals=g.totals, with_slip_days={})
        for g in term
    }
    for entry in (entry for line in lines for entry in line.total.entries if entry.slip_days):
        entries[entry.result.assignment].with_slip_days[entry.result.student] = entry.points
    return TermRecord(assignments=entries)
