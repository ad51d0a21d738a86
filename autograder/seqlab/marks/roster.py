"""Reading who is in the class. An LMS's gradebook is read as a roster too."""

import re
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.sheets import Row, Sheet, read_sheet, squash
from seqlab.marks.people import People, Person

ID_HEADINGS = {  # By kind of id, the most telling first.
    "student": ("student", "student id", "id", "user id"),
    "login": ("login", "sis login id", "username", "netid"),
    "sid": ("sid", "sis user id", "id number", "student number"),
    "email": ("email", "email address"),
    "github": ("github", "github username"),
    "canvas": ("canvas", "canvas id"),
    "moodle": ("identifier",),
}
ANY_ID_HEADING = [heading for headings in ID_HEADINGS.values() for heading in headings]
_SUMS = ("total", "totals", "grandtotal", "average", "median")  # They start a row of figures below the class.


class Roster(People):
    def __init__(self, path: Path) -> None:
        super().__init__()
        wanted = "a column such as student, id, username or email"
        self.sheet = read_sheet(path, lambda cells: any(squash(name) in cells for name in ANY_ID_HEADING), wanted)
        self.rows: dict[Person, Row] = {}
        first_with: dict[tuple[str, str], Person] = {}
        for row, person in _people(self.sheet):
            first = first_with.setdefault((next(iter(person.ids)), person.id.casefold()), person)
            if first is person:
                self.add(person)
                self.rows[person] = row
            elif (first.name, first.ids) != (person.name, person.ids):
                raise UserError(f"{path}, line {row.line}: '{person.id}' is also on line {self.rows[first].line}.")
        self.kinds = {kind for person in self.people for kind in person.ids}


def _people(sheet: Sheet) -> list[tuple[Row, Person]]:
    columns = {kind: sheet.column(*headings) for kind, headings in ID_HEADINGS.items()}
    names = [sheet.column("name", "full name", "student name")]
    parts = [sheet.column("first name", "given name"), sheet.column("last name", "surname", "family name")]
    student, number = sheet.column("student"), sheet.column(*ID_HEADINGS["student"][1:])
    canvas = sheet.column("id") is not None and bool(
        sheet.column("sis login id", "sis user id") is not None or points_possible(sheet)
    )
    if canvas:
        columns |= {"student": None, "canvas": sheet.column("id")}
        names = names if student is None else [student]
    elif student is not None and {number, *columns.values()} - {None, student}:
        if sum(" " in row.cells[student] for row in sheet.rows) * 2 > len(sheet.rows):  # It holds names.
            columns["student"], names = number, [student]
        elif number is not None:
            columns["sid" if columns["sid"] is None else "login"] = number
    people: list[tuple[Row, Person]] = []
    for row in sheet.rows:
        ids = {kind: value for kind, column in columns.items() if (value := _cell(row, column))}
        name = " ".join(filter(None, (_cell(row, column) for column in (parts if names == [None] else names))))
        if canvas and ("canvas" not in ids or squash(name) in ("studenttest", "teststudent")):
            continue  # Points Possible, and Canvas's own test student.
        if people and squash(row.cells[0]) in _SUMS and not (name and ids):
            continue
        if not ids:
            raise UserError(f"{sheet.path}, line {row.line}: this row has no id. Give it one, or delete it.")
        person = Person(name, ids, on_roster=True)
        if "moodle" in ids and (match := re.fullmatch(r"[^\W\d]+ ?(\d+)", ids["moodle"])):
            ids["moodle"] = match[1]
            person.group = _cell(row, sheet.column("group"))
        elif "moodle" in ids:
            ids["sid"] = ids.pop("moodle")
        people.append((row, person))
    return people


def points_possible(sheet: Sheet) -> Row | None:
    """The row in which Canvas gives each column's maximum."""
    return next((row for row in sheet.rows[:5] if "pointspossible" in map(squash, row.cells)), None)


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None else row.cells[column]
