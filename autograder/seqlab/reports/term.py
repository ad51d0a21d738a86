"""The term at a glance: term.csv and term.html."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal
from urllib.parse import quote

from pydantic import BaseModel

from seqlab.core.errors import UserError, some
from seqlab.core.files import read_json, relative, write_if_changed
from seqlab.core.numbers import show_points
from seqlab.core.sheets import csv_text, defuse
from seqlab.core.templates import page_script, templates
from seqlab.course.folder import Course
from seqlab.course.settings import SETTINGS
from seqlab.marks.graded import Graded, is_graded
from seqlab.marks.people import StudentTerm, students_of
from seqlab.marks.roster import Roster
from seqlab.marks.term import TermEntry, TermTotal, total_term
from seqlab.reports.summary import REPORT, not_final

TERM, TABLE, PAGE, TERM_RECORD = "term", "term.csv", "term.html", "term.json"
_COLUMNS = ["student", "name", "percent", "slip_days_used", "slip_days_left", "dropped", "notes"]


class _Place(BaseModel):
    folder: str


class _TermRecord(BaseModel):
    """`term.json`: what the term is made of. Paths are from its folder. Format 1 also held totals."""

    format: Literal[1, 2] = 2
    assignments: dict[str, _Place]
    roster: str | None = None

    @staticmethod
    def of(folder: Path) -> "_TermRecord":
        return read_json(folder / TERM_RECORD, _TermRecord, "Delete it, and run 'seqlab term' again.")


@dataclass(frozen=True)
class _Line:
    student: StudentTerm
    total: TermTotal
    notes: list[str]  # Why the total may not be final.

    @property
    def cells(self) -> list[object]:
        """Its row of term.csv."""
        total = self.total
        return [
            defuse(self.student.id),
            defuse(self.student.name),
            "" if total.percent is None else show_points(total.percent),
            total.slip_days_used,
            total.slip_days - total.slip_days_used,
            " ".join(entry.result.assignment for entry in total.entries if entry.dropped),
            ", ".join(self.notes),
            *("excused" if entry.result.excused else show_points(entry.percent) for entry in total.entries),
        ]

    @property
    def tags(self) -> list[str]:
        """By which the page filters."""
        entries = self.total.entries
        tags = {
            "not final": bool(self.notes),
            "late": any(entry.days_late for entry in entries),
            "no hand-in": any(entry.is_missing for entry in entries),
        }
        return [*self.notes, *(tag for tag, holds in tags.items() if holds)]


@dataclass(frozen=True)
class Totalled:
    term: Sequence[Graded]
    lines: list[_Line]
    said: list[str]  # What the instructor should be told.

    def give_back_slip_days(self) -> None:
        """Turn each assignment's totals into those that the term counts, for sending."""
        for entry in (entry for line in self.lines for entry in line.total.entries):
            entry.result.total = entry.points if entry.slip_days else entry.result.total
            for adjustment in entry.result.adjustments:
                adjustment.provisional = False
        for graded in self.term:
            graded.with_slip_days = True


def folders_of_term(folder: Path) -> list[Path]:
    return [(folder / place.folder).resolve() for place in _TermRecord.of(folder).assignments.values()]


def write_term(term: Sequence[Graded], out: Path, roster: Path | None = None) -> Totalled:
    """`term` is in the order of the due dates. Students are followed by the `roster` last named, or the last one's."""
    if is_graded(out):
        raise UserError(f"{out} holds one assignment's results. Choose another --out.")
    course = term[0].rules.assignment.course
    _check(course, term)
    if not roster and (out / TERM_RECORD).exists() and (remembered := _TermRecord.of(out).roster):
        roster = out / remembered
    people = Roster(roster) if roster else term[-1].rules.roster
    students = students_of((graded.results for graded in term), people)
    lines = [_line(student, term, has_roster=people is not None) for student in students]
    places = {graded.assignment: relative(graded.folder, out) for graded in term}
    entries = {name: _Place(folder=place) for name, place in places.items()}
    record = _TermRecord(assignments=entries, roster=relative(roster, out) if roster else None)
    write_if_changed(out / TABLE, csv_text([[*_COLUMNS, *places], *(line.cells for line in lines)]))
    write_if_changed(out / PAGE, _page(course, lines, places))
    write_if_changed(out / TERM_RECORD, record.model_dump_json(indent=1))
    said = [f"Totalled {', '.join(places)} for {len(lines)} students."]
    if waiting := [name for name, weight in course.settings.term.weights.items() if weight and name not in places]:
        said.append(f"Not counted, since no folder holds them: {', '.join(waiting)}.")
    for note in dict.fromkeys(note for line in lines for note in line.notes):
        said.append(f"{note[0].upper()}{note[1:]}: {some({line.student.id for line in lines if note in line.notes})}.")
    return Totalled(term, lines, said)


def _check(course: Course, term: Sequence[Graded]) -> None:
    rules, where = course.settings.term, f"{course.root / SETTINGS}: [term]"
    if unknown := [name for name in [*rules.weights, *rules.never_drop] if name not in course.names]:
        raise UserError(f"{where} names '{unknown[0]}', which is no assignment. There are: {', '.join(course.names)}.")
    for graded in term:
        if rules.weights and graded.assignment not in rules.weights:
            raise UserError(f"{where} has no weight for {graded.assignment}. Give it one, or 0 to leave it out.")
        if graded.faults:
            raise UserError(
                f"The grader failed on {some(graded.faults)} in {graded.folder}, and that must not count as a "
                "zero. Grade it again, or give them a 'total' row first."
            )


def _line(student: StudentTerm, term: Sequence[Graded], has_roster: bool) -> _Line:
    results, notes = [], []
    for graded in term:
        name = graded.assignment
        if (result := student.results.get(name)) is None:
            result = graded.rules.outside_the_class(student)
            notes += [] if result.is_final else [f"no record in {name}, which counts as 0"]
        results.append(result)
        notes += [f"{reason} in {name}" for reason in not_final(result)]
    if has_roster and not student.on_roster:
        notes.append("not on the roster")
    settings = term[0].rules.settings
    return _Line(student, total_term(results, settings.term, settings.late), notes)


def _page(course: Course, lines: list[_Line], places: dict[str, str]) -> str:
    def link(line: _Line, entry: TermEntry) -> str | None:
        result = entry.result
        if result.assignment not in line.student.results or result.status == "fault":
            return None
        return quote(f"./{places[result.assignment]}/{result.student}/staff.html")

    rules = course.settings.term
    weights = {name: rules.weights.get(name, 1) for name in places}
    percents = [line.total.percent for line in lines if line.total.percent is not None] or [0]
    return templates.get_template(PAGE).render(
        page_script("tables.js"),
        course=course.root.name,
        rules=rules,
        shares={name: 100 * weight / (sum(weights.values()) or 1) for name, weight in weights.items()},
        reports={name: quote(f"./{place}/{REPORT}") for name, place in places.items()},
        lines=lines,
        link=link,
        mean=statistics.mean(percents),
        median=statistics.median(percents),
    )
