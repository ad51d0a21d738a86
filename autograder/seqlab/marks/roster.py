"""Who is in the class, and which of them a result belongs to. An LMS's gradebook is read as a roster too."""

import functools
import re
import unicodedata
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import Row, Sheet, read_sheet, squash

ID_HEADINGS = {  # By kind of id, the most telling first.
    "student": ("student", "student id", "id", "user id"),
    "login": ("login", "sis login id", "username", "netid", "github", "github username"),
    "sid": ("sid", "sis user id", "id number", "student number"),
    "email": ("email", "email address"),
    "canvas": ("canvas", "canvas id"),
    "moodle": ("identifier",),
}
ANY_ID_HEADING = [heading for headings in ID_HEADINGS.values() for heading in headings]
_SUMS = ("total", "totals", "grandtotal", "average", "median")  # They start a row of figures below the class.
_LMS = ("canvas", "moodle")  # Numbers that mean nothing outside that system.


@dataclass(eq=False)
class Person:
    row: Row
    name: str
    ids: dict[str, str]
    group: str = ""  # In a Moodle worksheet for group work.

    @property
    def id(self) -> str:
        return next(iter(self.ids.values()))

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.name else self.id


def id_key(text: str) -> str:
    """An id as it compares. Spreadsheets drop leading zeros, and people change case."""
    text = unicodedata.normalize("NFKC", text).casefold().strip()
    return match[1] if (match := re.fullmatch(r"0*(\d+)(\.0)?", text[:300])) else text


def _spellings(name: str) -> set[str]:
    """A name run together, from each of its words on: "Doe, Jane", "Jane Doe" and Canvas's "doejane" share one."""
    words = name.replace(",", " ").split()[:10]
    return {squash("".join(words[index:] + words[:index])) for index in range(len(words))} - {""}


@functools.cache
def _as_folder(group: str) -> str:
    """A group's name as Moodle puts it on a folder."""
    kept = re.sub(r"""[&<>"`|':\\/]""", "", unicodedata.normalize("NFKC", group))
    return " ".join(kept.replace("_", " ").split())


@functools.cache
def _words(group: str) -> tuple[str, ...]:
    """What is left of it once case, accents and punctuation have changed. "1.11" and "11.1" stay apart."""
    return tuple(filter(None, map(squash, re.split(r"\W+", _as_folder(group)))))


def _own_name(result: Result) -> str:
    return squash(result.name or result.student.removesuffix(f"_{result.ids.get('canvas')}"))


class Roster:
    def __init__(self, path: Path, for_upload: bool = False) -> None:
        self.for_upload = for_upload  # Then a Moodle worksheet must be the one for this assignment.
        wanted = "a column such as student, id, username or email"
        self.sheet = read_sheet(path, lambda cells: any(squash(name) in cells for name in ANY_ID_HEADING), wanted)
        self.people: list[Person] = []
        self._by_id: dict[tuple[str, str], list[Person]] = defaultdict(list)
        self._by_name: dict[str, list[Person]] = defaultdict(list)
        self._by_group: dict[str, list[Person]] = defaultdict(list)
        for person in _people(self.sheet):
            if twins := self._by_id.get((next(iter(person.ids)), id_key(person.id))):
                if (twins[0].name, twins[0].ids) == (person.name, person.ids):
                    continue
                raise UserError(f"{path}, line {person.row.line}: '{person.id}' is also on line {twins[0].row.line}.")
            self.people.append(person)
            for kind, value in person.ids.items():
                self._by_id[kind, id_key(value)].append(person)
            if "email" in person.ids:
                self._by_id["mailbox", id_key(person.ids["email"].partition("@")[0])].append(person)
            for spelling in _spellings(person.name):
                self._by_name[spelling].append(person)
            if person.group:
                self._by_group[person.group].append(person)
        self.kinds = {kind for person in self.people for kind in person.ids}

    def called(self, text: str) -> list[Person]:
        """Everyone whom staff could mean by an id or a name."""
        return self._with_id(text) or self._with_id(text, *_LMS) or self._by_name.get(squash(text), [])

    def _with_id(self, text: str, *kinds: str) -> list[Person]:
        kinds = kinds or ("student", "login", "sid", "email")
        return list(dict.fromkeys(person for kind in kinds for person in self._by_id.get((kind, id_key(text)), [])))

    def group_of(self, result: Result) -> list[Person]:
        """The members, if this is a group's hand-in from Moodle. Its number is the group's, and no person's."""
        from_moodle = "moodle" in result.ids or not result.ids  # The default group has no number.
        is_members_copy = result.group not in (None, result.student)
        if not (result.name and from_moodle) or is_members_copy:
            return []
        for key in (str, _as_folder, _words):
            if groups := [group for group in self._by_group if key(group) == key(result.name)]:
                return self._by_group[groups[0]] if len(groups) == 1 else []
        return []

    def match(self, result: Result) -> Person | None:
        """The one person whom a result belongs to. A name decides only where no id could."""
        found = [] if self.group_of(result) else self._candidates(result)
        return found[0] if len(found) == 1 else None

    def _candidates(self, result: Result) -> list[Person]:
        name, ids = _own_name(result), result.ids
        if "canvas" in ids.keys() & self.kinds:
            return self._with_id(ids["canvas"], "canvas")
        if "moodle" in ids.keys() & self.kinds:  # Moodle numbers people afresh for each assignment.
            found = self._with_id(ids["moodle"], "moodle")
            found = [p for p in found if name == "participant" or not p.name or self._agrees(p, name)]
            if found or self.for_upload:
                return found
        for value in [result.student, *(value for kind, value in ids.items() if not kind.startswith(_LMS))]:
            if found := self._with_id(value) or self._with_id(value, "mailbox"):
                return found
        if found := self._with_id(result.student, "canvas"):
            return found
        if found := [p for p in self._with_id(ids.get("canvas", "")) if not p.name or self._agrees(p, name)]:
            return found
        compared = ids.keys() - {"student", "moodle"}
        return [person for person in self._by_name.get(name, []) if not compared & person.ids.keys()]

    def _agrees(self, person: Person, name: str) -> bool:
        return any(spelling in name or name in spelling for spelling in _spellings(person.name))


def _people(sheet: Sheet) -> list[Person]:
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
    people: list[Person] = []
    for row in sheet.rows:
        ids = {kind: value for kind, column in columns.items() if (value := _cell(row, column))}
        name = " ".join(filter(None, (_cell(row, column) for column in (parts if names == [None] else names))))
        if canvas and ("canvas" not in ids or "studenttest" in _spellings(name)):
            continue  # Points Possible, and Canvas's own test student.
        if people and squash(row.cells[0]) in _SUMS and not (name and ids):
            continue
        if not ids:
            raise UserError(f"{sheet.path}, line {row.line}: this row has no id. Give it one, or delete it.")
        person = Person(row, name, ids)
        if "moodle" in ids and (match := re.fullmatch(r"[^\W\d]+ ?(\d+)", ids["moodle"])):
            ids["moodle"] = match[1]
            person.group = _cell(row, sheet.column("group"))
        elif "moodle" in ids:
            ids["sid"] = ids.pop("moodle")
        people.append(person)
    return people


def is_anonymous(result: Result) -> bool:
    """Whether the LMS hid who handed this in."""
    return "canvas_anonymous" in result.ids or ("moodle" in result.ids and _own_name(result) == "participant")


def points_possible(sheet: Sheet) -> Row | None:
    """The row in which Canvas gives each column's maximum."""
    return next((row for row in sheet.rows[:5] if "pointspossible" in map(squash, row.cells)), None)


def _cell(row: Row, column: int | None) -> str:
    return "" if column is None else row.cells[column]
