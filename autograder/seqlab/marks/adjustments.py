"""The table in which staff give marks, extensions, overrides and comments. seqlab only ever reads it."""

import difflib
import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum
from pathlib import Path

from seqlab.core.errors import UserError, first_few
from seqlab.core.sheets import read_change, read_number, read_sheet, read_signed, squash
from seqlab.course.folder import Assignment
from seqlab.marks.record import path_in
from seqlab.marks.roster import ANY_ID_HEADING

EVERY = "*"  # As a student or an assignment.
HEADINGS = {
    "student": ANY_ID_HEADING,
    "assignment": ["assignment"],
    "item": ["item"],
    "value": ["value"],
    "comment": ["comment", "comments"],
}
_YES, _NO = ("", "yes", "y", "true", "1", "x", "ex", "excused"), ("no", "n", "false", "0")
Value = float | datetime | str | bool
TestName = tuple[str, str]  # The exercise, and the test's title.


class Kind(StrEnum):
    MARK = "mark"  # The points for a written question or an exercise.
    CHANGE = "change"  # Points added to an exercise, or taken from it.
    TOTAL = "total"
    BONUS = "bonus"
    EXCUSED = "excused"
    EXTENSION = "extension"
    SUBMITTED = "submitted"
    GROUP = "group"
    FILE = "file"
    VOID = "void"
    SLIP_DAYS = "slip days"
    COMMENT = "comment"
    CLOSE = "close"  # A flag that a person has dealt with.
    LINE = "line"  # A marker's comment on a line of code.


_WORDS = {kind.value: kind for kind in Kind if kind not in (Kind.MARK, Kind.CHANGE, Kind.LINE)}
_WORDS["deduction"] = Kind.BONUS
CUMULATIVE = (Kind.CHANGE, Kind.BONUS, Kind.VOID, Kind.SLIP_DAYS, Kind.CLOSE)  # Of other kinds, one row counts.


@dataclass(frozen=True)
class Ruling:
    """One row, of the adjustments or of a marker's file."""

    where: str
    student: str
    kind: Kind
    item: str  # The name of a written question or an exercise, or else the word for the kind.
    value: Value | None  # None where the row holds only a comment.
    comment: str = ""
    all_term: bool = False  # Its assignment is `*`.

    @property
    def number(self) -> float:
        assert isinstance(self.value, float)
        return self.value

    @property
    def moment(self) -> datetime:
        assert isinstance(self.value, datetime)
        return self.value


def read_rulings(path: Path, assignment: Assignment) -> list[Ruling]:
    """The rows that bear on one assignment. Raises UserError with every row that is wrong."""
    wanted = "the columns student, assignment, item, value and comment"
    sheet = read_sheet(path, lambda cells: {"assignment", "item", "value"} <= cells, wanted)
    if sheet.column(*ANY_ID_HEADING) is None:
        raise UserError(f"{path} needs a header row with {wanted}.")
    return rulings_in(path_in(assignment.course, path), sheet.records(HEADINGS), _RowReader(assignment).read)


def rulings_in(
    file: str, records: dict[int, dict[str, str]], read: Callable[[str, dict[str, str]], Ruling | None]
) -> list[Ruling]:
    """What `read` makes of each row and its place. Raises UserError with every row for which it raises ValueError."""
    rulings, errors = [], []
    for line, cells in records.items():
        try:
            rulings.append(read(f"{file}, line {line}", cells))
        except ValueError as error:
            errors.append(f"{file}, line {line}: {error}.")
    if errors:
        raise UserError("\n".join(first_few(errors)))
    return [ruling for ruling in rulings if ruling]


def read_mark(text: str, item: str, most: float) -> float:
    if re.fullmatch(r"\d{4}-\d\d-\d\d", text):
        raise ValueError(f"'{text}' is a date. A spreadsheet makes one of a mark such as 4/5, so write just 4")
    mark, slash, out_of = (part.strip() for part in text.partition("/"))
    if read_number(mark) > most or (slash and read_number(out_of) != most):
        raise ValueError(f"'{text}' does not fit {item}, which is worth {most:g}")
    return read_number(mark)


def _points(assignment: Assignment) -> dict[str, float]:
    by_staff = {part.name: part.points for part in assignment.marked_by_staff}
    return by_staff | {exercise.name: exercise.points for exercise in assignment.manifest.exercises}


class _RowReader:
    """Its methods raise ValueError with what is wrong."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment, self.settings, self.names = assignment, assignment.course.settings, assignment.course.names
        self.points = _points(assignment)
        self.exercises = {exercise.name for exercise in assignment.manifest.exercises}
        self.items = {squash(item): item for item in [*_WORDS, *self.points]}

    def read(self, where: str, cells: dict[str, str]) -> Ruling | None:
        student, name, typed, text, comment = cells.values()
        all_term = name == EVERY
        if not all_term and squash(name) not in map(squash, self.names):
            raise ValueError(f"there is no assignment '{name}'. The course has: {', '.join(self.names)}")
        if not all_term and squash(name) != squash(self.assignment.name):
            return None
        if not student:
            raise ValueError(f"the student is missing. For everyone, write {EVERY}")
        if not (typed or text):
            return Ruling(where, student, Kind.COMMENT, "comment", None, comment, all_term) if comment else None
        item = typed if typed in self.points else self.items.get(squash(typed))
        if item is None and all_term and self._is_elsewhere(typed):
            return None
        if item is None:
            raise ValueError(f"there is no item '{typed}'. Use one of: {', '.join([*_WORDS, *self.points])}")
        kind = self._kind(item, text)
        _check_reach(kind, student == EVERY, all_term)
        if kind is Kind.COMMENT:
            text, comment = "", f"{text} {comment}".strip()
        if kind is Kind.EXTENSION and all_term and self.assignment.name not in self.settings.due:
            return None
        value = self._value(kind, item, text) if text or kind in (Kind.EXCUSED, Kind.VOID, Kind.CLOSE) else None
        return Ruling(where, student, kind, item, value, comment, all_term) if value is not None or comment else None

    def _is_elsewhere(self, item: str) -> bool:
        others = map(self.assignment.course.assignment, self.names)
        return any(squash(item) in map(squash, _points(other)) for other in others)

    def _kind(self, item: str, text: str) -> Kind:
        if item not in self.points:
            return _WORDS[item]
        return Kind.CHANGE if item in self.exercises and read_change(text) is not None else Kind.MARK

    def _value(self, kind: Kind, item: str, text: str) -> Value:
        match kind:
            case Kind.MARK:
                return read_mark(text, item, self.points[item])
            case Kind.CHANGE if abs(read_signed(text)) > self.points[item]:
                raise ValueError(f"'{text}' does not fit {item}, which is worth {self.points[item]:g}")
            case Kind.CHANGE | Kind.BONUS:
                return -abs(read_signed(text)) if item == "deduction" else read_signed(text)
            case Kind.TOTAL if read_change(text) is not None:
                raise ValueError(f"a total has no sign. To change it by {text}, use the item 'bonus'")
            case Kind.TOTAL:
                return read_number(text)
            case Kind.EXCUSED if squash(text) not in (*_YES, *_NO):
                raise ValueError(f"'excused' takes yes, no or nothing, and not '{text}'. A reason goes in the comment")
            case Kind.EXCUSED:
                return squash(text) in _YES
            case Kind.SLIP_DAYS if not re.fullmatch(r"[+-]\d{1,3}", text) and not text.isdecimal():
                raise ValueError(f"'{text}' is not a whole number of days to add to the course's slip days")
            case Kind.SLIP_DAYS:
                return read_signed(text)
            case Kind.EXTENSION:
                return self._extension(text)
            case Kind.SUBMITTED:
                return self.settings.read_time(text, whole_day=False)
            case Kind.CLOSE if not re.fullmatch(r"flag-[0-9a-f]{6}", text.casefold()):
                raise ValueError(f"'{text}' names no flag. Copy the row that stands beside the flag in the report")
            case Kind.CLOSE:
                return text.casefold()
            case Kind.VOID if not text:
                raise ValueError("the value must name the test, as in 'EXERCISE: its title'")
        return text

    def _extension(self, text: str) -> datetime:
        span = re.fullmatch(r"(\+?\d{1,3}(?:[.,]\d+)?) ?(?:d|days?|(h|hrs?|hours?))?", text, re.IGNORECASE)
        if not span:
            return self.settings.read_time(text)
        if (due := self.settings.due.get(self.assignment.name)) is None:
            raise ValueError(f"{self.assignment.name} has no due date to extend. Add one under [due] in seqlab.toml")
        if span[2]:
            return datetime.fromtimestamp(due.timestamp() + 3600 * read_number(span[1]), due.tzinfo)
        return due.astimezone(self.settings.timezone or due.tzinfo) + timedelta(days=read_number(span[1]))


def _check_reach(kind: Kind, everyone: bool, all_term: bool) -> None:
    if kind is Kind.VOID and (all_term or not everyone):
        raise ValueError(f"a test is voided for the whole class. Write {EVERY} as the student, and name the assignment")
    if kind is Kind.GROUP and everyone:
        raise ValueError("a 'group' row needs one student")
    if kind is Kind.SLIP_DAYS and not all_term:
        raise ValueError(f"slip days are for the whole term. Write {EVERY} as the assignment")


def voided_tests(rulings: Iterable[Ruling], known: set[TestName]) -> frozenset[TestName]:
    """What `void` rulings mean. Raises UserError for one that means no test, or tests of several exercises."""
    return frozenset(test for ruling in rulings for test in _meant_by(ruling, known))


def _meant_by(ruling: Ruling, known: set[TestName]) -> set[TestName]:
    text = _plain(str(ruling.value))

    def is_named(exercise: str, title: str) -> bool:
        return text in (_plain(title), _plain(f"{exercise}: {title}"))

    found = {test for test in known if is_named(*test)}
    # A title without its case in brackets stands for all the cases.
    found = found or {
        (e, title) for e, title in known if title.endswith(")") and is_named(e, title.rpartition(" (")[0])
    }
    if len({exercise for exercise, _ in found}) == 1:
        return found
    if found:
        raise UserError(
            f"{ruling.where}: several exercises have a test '{ruling.value}'. Write one of:{_list(sorted(found))}"
        )
    nearest = sorted(sorted(known), key=lambda test: -_likeness(text, test))[:3]
    raise UserError(f"{ruling.where}: there is no test '{ruling.value}'. The nearest are:{_list(nearest)}")


def _plain(text: str) -> str:
    """Without what copying a title from a page changes."""
    return " ".join(text.replace("`", "").replace("’", "'").replace(":", " : ").casefold().split()).rstrip(".")


def _likeness(text: str, test: TestName) -> float:
    return max(difflib.SequenceMatcher(None, text, _plain(name)).ratio() for name in (test[1], ": ".join(test)))


def _list(tests: Iterable[TestName]) -> str:
    return "".join(f"\n  {exercise}: {title}" for exercise, title in tests)
