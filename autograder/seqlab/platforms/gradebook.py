"""Filling one column of the instructor's own Canvas gradebook export or Moodle grading worksheet."""

import re
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.files import write_atomically
from seqlab.core.result import RESULT, Result, read_result
from seqlab.core.sheets import Sheet, read_number, show_number, squash
from seqlab.marks.roster import Person, Roster, points_possible
from seqlab.reports.summary import listed_students, unmarked

_CANVAS_ASSIGNMENT = re.compile(r"(.*) \((\d+)\)", re.DOTALL)


@dataclass(frozen=True)
class _Grade:
    student: str
    total: float | None
    status: str
    unmarked: bool


def fill(results: Path, gradebook: Path, out: Path, column: str | None = None) -> list[str]:
    """Write `out`: the gradebook with the totals in `results`. Returns what the instructor should be told."""
    if out.is_dir() or (out.exists() and gradebook.exists() and out.samefile(gradebook)):
        raise UserError(f"--out must name a new file, so that {gradebook} stays as it was.")
    statuses = listed_students(results)
    roster = Roster(gradebook, for_upload=True)
    grades: dict[Person, list[_Grade]] = defaultdict(list)
    notes: dict[str, list[str]] = defaultdict(list)
    sample, any_marks = None, False
    for student, status in statuses.items():
        if status == "fault":
            notes["Not graded, because the grader failed"].append(student)
            continue
        sample = result = read_result(results / student / RESULT)
        any_marks |= any(item.kind == "written" and item.points is not None for item in result.adjustments)
        total = result.score if result.total is None and result.status != "absent" else result.total
        if person := roster.match(result):
            grades[person].append(_Grade(student, total, result.status, bool(unmarked(result))))
        elif members := roster.group_of(result):
            for member in members:
                grades[member].append(_Grade(student, total, "group", bool(unmarked(result))))
        elif total is not None:
            notes["Graded, but matched to no one row of the gradebook"].append(f"{student} ({show_number(total)})")
    if sample is None or not grades:
        raise UserError(
            f"Nobody graded in {results} matches a row of {gradebook}. Check that it is for this course and "
            "assignment, or grade again with a roster that links the students' ids to it."
        )
    sheet = roster.sheet
    index = _column(roster, sample, column)
    maximum = _maximum(roster, index)
    most = sample.max_total or sample.max_score
    scale = _scale(sheet, maximum, most, None if any_marks else sample.max_score)
    mark = "," if "," in maximum or (sheet.separator == ";" and "." not in maximum) else "."
    filled = 0
    for person in roster.people:
        if (total := _total(roster, person, index, grades[person], notes)) is not None:
            sheet.put(person.row, index, show_number(round(total * scale, 2)).replace(".", mark))
            filled += 1
    write_atomically(out, sheet.text())
    lines = [f"Filled '{sheet.header[index]}' for {filled} of {len(roster.people)} students in {out}."]
    if scale != 1:
        lines.append(f"Totals out of {most:g} were scaled to the gradebook's maximum of {maximum}.")
    if risky := [str(row.line) for row in sheet.rows if any(re.match(r"[=@]|[+-].*[(|]", cell) for cell in row.cells)]:
        notes["Upload the file without opening it: the export already held text like a formula, on line"] = risky
    return lines + [f"{reason}: {', '.join(names)}." for reason, names in notes.items()]


def _total(
    roster: Roster, person: Person, index: int, grades: list[_Grade], notes: dict[str, list[str]]
) -> float | None:
    """What goes in a person's cell, or None to leave it."""
    grades = [grade for grade in grades if grade.total is not None]
    grades = [grade for grade in grades if grade.status != "group"] or grades  # Their own copy has their own rulings.
    old, locked = person.row.cells[index], roster.sheet.column("grade can be changed")
    if not grades:
        reason = "with no grade here"
    elif len(grades) > 1:
        reason = "with more than one hand-in"
    elif old.upper() in ("EX", "N/A"):
        reason = "excused or not assigned"
    elif locked is not None and squash(person.row.cells[locked]) == "no":
        reason = "locked in Moodle"
    else:
        if grades[0].status == "unreadable":
            notes["Filled in, but the hand-in could not be read"].append(str(person))
        if grades[0].unmarked:
            notes["Filled in, but with written answers not yet marked"].append(str(person))
        return grades[0].total
    notes[f"Left as they were, {reason}"].append(str(person))
    return None


def _column(roster: Roster, result: Result, wanted: str | None) -> int:
    sheet = roster.sheet
    if not wanted and "moodle" in roster.kinds and (grade := sheet.column("grade")) is not None:
        return grade
    tasks = {i: match for i, text in enumerate(sheet.header) if (match := _CANVAS_ASSIGNMENT.fullmatch(text))}
    titles = {i: match[1] for i, match in tasks.items()} or dict(enumerate(sheet.header))
    if wanted:
        exact = [i for i, text in enumerate(sheet.header) if text.casefold() == wanted.strip().casefold()]
        named = [i for i, match in tasks.items() if squash(wanted) in (squash(match[1]), match[2])]
        tries = [exact, named, [i for i, title in titles.items() if _mentions(title, wanted)]]
    else:
        names = (result.assignment, result.title, result.assignment.partition("_")[0])
        tries = [[i for i, title in titles.items() if name and _mentions(title, name)] for name in names]
        if len(tasks) == 1:
            tries.append([i for i in tasks if not any(person.row.cells[i] for person in roster.people)])
    found = next(filter(None, tries), [])
    if len(found) != 1:
        choices = ", ".join(f"'{sheet.header[i]}'" for i in found or titles)
        count = "More than one column" if found else "No column"
        raise UserError(
            f"{count} of {sheet.path} fits '{wanted or result.assignment}'. Give --column one of: {choices}."
        )
    return found[0]


def _mentions(title: str, name: str) -> bool:
    """Whether the words and numbers of a name stand together in a title: hw1 is in "HW 1: Spans", but not in "HW10"."""
    words = [
        " ".join(re.findall(r"[^\W\d_]+|\d+", text.casefold().replace("homework", "hw"))) for text in (title, name)
    ]
    return f" {words[1]} " in f" {words[0]} "


def _maximum(roster: Roster, index: int) -> str:
    sheet = roster.sheet
    if (column := sheet.column("maximum grade")) is not None:
        return roster.people[0].row.cells[column]
    if "moodle" in roster.kinds and sheet.column("scale") is not None:
        raise UserError(f"{sheet.path} grades on a scale. Set the assignment's grade type to points in Moodle.")
    return row.cells[index] if (row := points_possible(sheet)) else ""


def _scale(sheet: Sheet, maximum: str, most: float, autograded: float | None) -> float:
    """A column that is worth just the autograded points takes them as they are, until there are written marks."""
    try:
        number = read_number(maximum) if maximum else 0
    except ValueError:
        raise UserError(f"{sheet.path}: that column takes no points. Its maximum is '{maximum}'.") from None
    return 1 if number in (0, autograded) else number / most
