"""The table in which staff give marks, extensions, overrides and comments. seqlab only ever reads it."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.sheets import read_number, read_sheet, squash
from seqlab.core.times import read_time
from seqlab.course.folder import Assignment
from seqlab.marks.roster import ANY_ID_HEADING

_WORDS = ("total", "extension", "submitted", "group", "comment")
_ERRORS = 20


@dataclass(frozen=True)
class Ruling:
    """One row."""

    where: str
    student: str
    item: str  # A written question, an exercise, or one of the words above.
    value: float | datetime | str | None
    comment: str


def read_rulings(path: Path, assignment: Assignment) -> list[Ruling]:
    """The rows about one assignment. Raises UserError with every row that is wrong."""
    wanted = "the columns student, assignment, item, value and comment"
    sheet = read_sheet(path, lambda cells: {"assignment", "item", "value"} <= cells, wanted)
    columns = [sheet.column(*ANY_ID_HEADING), *map(sheet.column, ("assignment", "item", "value"))]
    columns.append(sheet.column("comment", "comments"))
    if columns[0] is None:
        raise UserError(f"{path} needs a header row with {wanted}.")
    manifest = assignment.manifest
    points = {q.name: q.points for q in manifest.written} | {e.name: e.points for e in manifest.exercises}
    items = {squash(item): item for item in [*points, *_WORDS]} | {item: item for item in points}
    names = assignment.course.names
    rulings, errors = [], []
    for row in sheet.rows:
        student, name, item, text, comment = ("" if column is None else row.cells[column] for column in columns)
        where = f"{path}, line {row.line}"
        try:
            if squash(name) not in map(squash, names):
                raise ValueError(f"there is no assignment '{name}'. The course has: {', '.join(names)}")
            if squash(name) != squash(assignment.name):
                continue
            if not student:
                raise ValueError("the student is missing")
            known = items.get(item) or items.get(squash(item)) if item or text else "comment"
            if known is None:
                raise ValueError(f"there is no item '{item}'. Use one of: {', '.join([*_WORDS, *points])}")
            if known == "comment":
                text, comment = "", f"{text} {comment}".strip()
            value = _value(known, text, points.get(known), assignment) if text else None
            if value is not None or comment:
                rulings.append(Ruling(where, student, known, value, comment))
        except ValueError as error:
            errors.append(f"{where}: {error}.")
    if errors:
        more = [f"And {len(errors) - _ERRORS} more."] if len(errors) > _ERRORS else []
        raise UserError("\n".join(errors[:_ERRORS] + more))
    return rulings


def _value(item: str, text: str, most: float | None, assignment: Assignment) -> float | datetime | str:
    settings = assignment.course.settings
    if most is not None:
        mark, slash, out_of = (part.strip() for part in text.partition("/"))
        if read_number(mark) > most or (slash and read_number(out_of) != most):
            raise ValueError(f"'{text}' does not fit {item}, which is worth {most:g}")
        return read_number(mark)
    if item == "total":
        return read_number(text)
    if item == "group":
        return text
    span = re.fullmatch(r"(\+?\d{1,3}(?:[.,]\d+)?) ?(?:d|days?|(h|hrs?|hours?))?", text, re.IGNORECASE)
    if item == "submitted" or not span:
        return read_time(text, settings.timezone, whole_day=item == "extension")
    if assignment.name not in settings.due:
        raise ValueError(f"{assignment.name} has no due date to extend. Add one under [due] in seqlab.toml")
    due = settings.due[assignment.name]
    if span[2]:
        return datetime.fromtimestamp(due.timestamp() + 3600 * read_number(span[1]), due.tzinfo)
    return due.astimezone(settings.timezone or due.tzinfo) + timedelta(days=read_number(span[1]))
