"""Reading who is in the class. An LMS's gradebook is read as a roster too."""

from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.sheets import NoHeader, Row, Sheet, read_sheet, squash
from seqlab.course.settings import Settings
from seqlab.lms import system_of
from seqlab.lms.system import Listing, System
from seqlab.marks.people import People, Person, for_one_assignment

_ID_HEADINGS = {  # By kind of id, the most telling first.
    "student": ("student", "student id", "id", "user id"),
    "login": ("login", "sis login id", "username", "netid"),
    "sid": ("sid", "sis user id", "id number", "student number", "orgdefinedid"),
    "email": ("email", "email address"),
    "github": ("github", "github username"),
    "canvas": ("canvas", "canvas id"),
    "brightspace": ("brightspace id",),
    "identifier": ("identifier",),
}
ANY_ID_HEADING = [heading for headings in _ID_HEADINGS.values() for heading in headings]
_SUMS = ("total", "totals", "grandtotal", "average", "median")  # They start a row of figures below the class.


class Roster(People):
    """The people in a table, each with their row."""

    def __init__(self, path: Path) -> None:
        super().__init__()
        self.sheet = _read_table(path)
        self.system = system_of(self.sheet)
        self.rows: dict[Person, Row] = {}
        first_with: dict[tuple[str, str], Person] = {}
        for row, person in _people(self.sheet, self.system):
            first = first_with.setdefault((next(iter(person.ids)), person.id.casefold()), person)
            if first is person:
                self.add(person)
                self.rows[person] = row
            elif (first.name, first.ids) != (person.name, person.ids):
                raise UserError(f"{path}, line {row.line}: '{person.id}' is also on line {self.rows[first].line}.")

    def listings(self, settings: Settings | None) -> dict[Person, Listing]:
        """What the table says about each hand-in. Its times are read only with `settings`, for their time zone."""

        def moment(text: str) -> datetime | None:
            return settings.read_time(text, whole_day=False) if settings and text else None

        found = {}
        for person, row in self.rows.items():
            try:
                if listing := self.system.listing(self.sheet, row, moment):
                    found[person] = listing
            except ValueError as error:
                raise UserError(f"{self.sheet.path}, line {row.line}: {error}.") from None
        return found


def group_listing(members: list[Listing]) -> Listing:
    """A group hands in once, and has until its last member's deadline."""
    return Listing(
        submitted=max((member.submitted for member in members if member.submitted), default=None),
        due=max((member.deadline for member in members if member.deadline), default=None),
        draft=any(member.draft for member in members),
    )


def _read_table(path: Path) -> Sheet:
    wanted = "a column such as student, id, username or email"
    try:
        return read_sheet(path, lambda cells: any(squash(name) in cells for name in ANY_ID_HEADING), wanted)
    except NoHeader:
        with suppress(NoHeader):  # A system that knows the table for its own says better what is wrong with it.
            system_of(read_sheet(path, lambda cells: len(cells) > 3, wanted))
        raise


def _people(sheet: Sheet, system: System) -> Iterator[tuple[Row, Person]]:
    columns, name_columns = _columns(sheet, system)
    for row in sheet.rows:
        name = " ".join(filter(None, (row.cells[column] for column in name_columns)))
        ids = system.student_ids(name, {kind: row.cells[at] for kind, at in columns.items() if row.cells[at]})
        is_sum = (
            row is not sheet.rows[0] and squash(row.cells[0]) in _SUMS and (not ids or squash(name) in ("", *_SUMS))
        )
        if ids is None or is_sum:
            continue
        if not ids:
            raise UserError(f"{sheet.path}, line {row.line}: this row has no id. Give it one, or delete it.")
        ids = {"sid" if kind == "identifier" else kind: value for kind, value in ids.items()}
        # On a list for one assignment, a group is that assignment's. Elsewhere it may be a tutorial's.
        group = sheet.column("group") if for_one_assignment(ids) else None
        yield row, Person(name, ids, on_roster=True, group="" if group is None else row.cells[group])


def _columns(sheet: Sheet, system: System) -> tuple[dict[str, int], list[int]]:
    """Where each kind of id is, and where the name is. A column headed "student" may hold either."""
    ids = {kind: sheet.column(*headings) for kind, headings in (_ID_HEADINGS | system.id_headings).items()}
    names = [sheet.column(*system.name_headings)]
    student, number = sheet.column("student"), sheet.column(*_ID_HEADINGS["student"][1:])
    if student is not None and student == ids["student"] and {number, *ids.values()} - {None, student}:
        if sum(" " in row.cells[student] for row in sheet.rows) * 2 > len(sheet.rows):
            ids["student"], names = number, [student]
        elif number is not None:
            ids["sid" if ids["sid"] is None else "login"] = number
    if names == [None]:
        names = [sheet.column("first name", "given name"), sheet.column("last name", "surname", "family name")]
    return {kind: at for kind, at in ids.items() if at is not None}, [at for at in names if at is not None]
