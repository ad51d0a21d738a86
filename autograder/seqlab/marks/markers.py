"""The files that markers hand back: a row for each answer, exercise or line of code, and which row counts."""

import hashlib
import hmac
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cached_property, partial
from pathlib import Path

from seqcheck.core.manifest import Written
from seqcheck.source.blocks import with_unix_lines
from seqlab.core.errors import UserError
from seqlab.core.numbers import show_points
from seqlab.core.result import Result, short_digest
from seqlab.core.sheets import NoHeader, Sheet, read_number, read_sheet, read_signed, restore, squash
from seqlab.course.folder import Assignment
from seqlab.course.tailoring import CHECK
from seqlab.marks.adjustments import EVERY, HEADINGS, Kind, Ruling, read_mark, rulings_in
from seqlab.marks.record import path_in
from seqlab.marks.rubric import NOTHING, RUBRIC, Rubric, read_rubrics

MARKS, FORMAT = "marks", 1
MARKING = "marking"  # The folder for the markers' pages.
_DEFINITION = re.compile(r"\s*(async\s+def|def|class)\s")
_ANCHOR = re.compile(r"sha-[0-9a-f]{10}\+\d{1,6}")
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")  # The last two are found so as to be refused.
_HEADINGS = (
    HEADINGS
    | {"item": ["item", "question"], "value": ["value", "mark", "points"]}
    | {name: [name] for name in ("ticked", "adjust", "marker", "answer", "saved", "format")}
)


@dataclass(frozen=True, kw_only=True)
class MarkerRow(Ruling):
    """A row of a marker's file. Its `comment` starts with what the rubric says of the ticked items."""

    marker: str
    own_comment: str
    saved: datetime | None
    answer_key: str = ""  # Of the answer that they saw, if the row says.
    ticked: tuple[str, ...] = ()
    adjust: float = 0
    problem: str = ""  # Why the ticks give no points.

    def is_by(self, marker: str) -> bool:
        return squash(self.marker) == squash(marker)

    def is_current(self, answer_key: str) -> bool:
        return self.answer_key in ("", answer_key)

    def replaces(self, other: "MarkerRow") -> bool:
        return bool(self.saved and other.saved and self.saved > other.saved and self.is_by(other.marker))


def alias(assignment: Assignment, name: str) -> str:
    """What stands for a student where names are hidden. It takes the course's seed to tell whose it is."""
    message = f"{assignment.name} {name}".encode(errors="replace")
    return "anon-" + hmac.new(assignment.course.seed.encode(), message, hashlib.sha256).hexdigest()[:10]


def passages(text: str) -> list[tuple[str, list[str]]]:
    """A file's lines, cut before each definition, with a digest of each passage.

    A comment is anchored at `DIGEST+N`, N lines into a passage. So it follows its code when other code changes.
    """
    found: list[list[str]] = []
    for line in with_unix_lines(text).rstrip("\n").split("\n"):
        if not found or _DEFINITION.match(line):
            found.append([])
        found[-1].append(line)
    return [(short_digest("\n".join(map(str.rstrip, lines)).rstrip().split("\n")), lines) for lines in found]


class MarksReader:
    """Reads the rows about one assignment. The rubric is opened only if a row has ticks."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        exercises = [Written(exercise.name, exercise.points, "") for exercise in assignment.manifest.exercises]
        self.questions = {squash(part.name): part for part in [*exercises, *assignment.marked_by_staff]}
        self.assignments = set(map(squash, assignment.course.all_names))
        self.unread: list[str] = []
        self.remarks: list[str] = []

    @cached_property
    def rubrics(self) -> dict[str, Rubric]:
        rubrics = read_rubrics(self.assignment)
        self.remarks += [line for rubric in rubrics.values() for line in rubric.warnings]
        return {part.name: Rubric(part) for part in self.questions.values()} | rubrics

    def read_folder(self, folder: Path, seen: set[Path], is_staffs: bool) -> dict[Path, list[Ruling]]:
        """Read the tables whose path there starts with `marks`, and name any others that hold marks.

        In a folder that `is_staffs`, where no student can have left a file, `marks` may be anywhere in the path.
        Those in `seen` are passed over, and it gains the rest.
        """
        inner = [path for path in folder.iterdir() if path.name.casefold() in (MARKS, MARKING)]
        near = sorted(filter(_is_table, [*folder.iterdir(), *(path for inside in inner for path in inside.rglob("*"))]))
        found = {}
        for path in near + sorted(filter(_is_table, folder.glob(f"*/{MARKS}-*"))):
            if path.resolve() in seen:
                continue
            seen.add(path.resolve())
            name = path.relative_to(folder).as_posix().casefold()
            if path in near and (name.startswith(MARKS) or (is_staffs and MARKS in name)):
                found[path] = self._read(path, is_meant=name.startswith(MARKS))
            elif self._holds_marks(path):
                self.unread.append(
                    f"{self._name(path)} holds marks, and was not read. To count it, put it in the course's "
                    f"folder, with '{MARKS}' in its name."
                )
        return found

    def _name(self, path: Path) -> str:
        return path_in(self.assignment.course, path)

    def _holds_marks(self, path: Path) -> bool:
        with suppress(UserError):
            rows = _records(_sheet(path)).values()
            ours = [cells for cells in rows if squash(cells["assignment"]) == squash(self.assignment.name)]
            return any(
                squash(cells["item"]) in self.questions and (cells["value"] or cells["ticked"]) for cells in ours
            )
        return False

    def _read(self, path: Path, is_meant: bool) -> list[Ruling]:
        """Raises UserError with every row that is wrong. A name such as `remarks.csv` is not `meant` for marks."""
        try:
            sheet = _sheet(path)
        except UserError as error:
            is_other_table = isinstance(error, NoHeader)
            if is_meant and (not is_other_table or squash(self.assignment.name) in squash(path.stem)):
                raise UserError(f"{error} If it is no marker's file, rename it.") from None
            if is_meant or not is_other_table:
                self.unread.append(f"{error} It was not read as a marker's file. If it is none, rename it.")
            return []
        return rulings_in(self._name(path), _records(sheet), self._row)

    def _row(self, where: str, cells: dict[str, str]) -> Ruling | None:
        if not (cells["assignment"] or cells["item"]):
            raise ValueError("this row names no assignment or question. If it only holds sums, delete it")
        if cells["format"] and read_number(cells["format"]) != FORMAT:
            raise ValueError(f"this seqlab does not know format {cells['format']}; a newer one may")
        if not self._is_about_this_assignment(cells["assignment"], cells["item"]):
            return None
        if cells["student"] in ("", EVERY):
            raise ValueError("a mark needs one student. A row for everyone goes in the adjustments")
        if not any(cells[name] for name in ("value", "ticked", "adjust", "comment", "saved")):
            return None  # A row of a table that nobody has filled in yet.
        comment, key = cells["comment"], cells["answer"]
        row = partial(
            MarkerRow,
            where,
            cells["student"],
            marker=cells["marker"],
            own_comment=comment,
            saved=_moment(cells["saved"]),
        )
        if _ANCHOR.fullmatch(key):
            return row(Kind.LINE, key, None, comment)
        if not (question := self.questions.get(squash(cells["item"]))):
            self._without_points(where, cells["item"])
            return None
        names = [name for name in re.split(r"[\s,;+|]+", cells["ticked"]) if name]
        ticked = tuple(dict.fromkeys(name for name in names if squash(name) != NOTHING))
        adjust = read_signed(cells["adjust"]) if cells["adjust"] else 0.0
        points, problem = None, ""
        if cells["value"] and (names or adjust):
            raise ValueError("give either a value, or ticks with any change under 'adjust'")
        if cells["value"]:
            points = read_mark(cells["value"], question.name, question.points)
        elif names or cells["adjust"]:
            rubric = self.rubrics[question.name]
            if unknown := [name for name in ticked if not rubric.item(name)]:
                problem = f"{where} ticks '{unknown[0]}', which is no item of {question.name} in {RUBRIC}."
            else:
                items = [item for item in rubric.items if item in map(rubric.item, ticked)]
                points, ticked = rubric.points(items, adjust), tuple(item.name for item in items)
                shown = [f"✓ {item.shown} ({show_points(item.points)})" for item in items if item.shown]
                comment = "\n".join(filter(None, [*shown, comment]))
        return row(
            Kind.MARK, question.name, points, comment, answer_key=key, ticked=ticked, adjust=adjust, problem=problem
        )

    def _without_points(self, where: str, item: str) -> None:
        if squash(item) != CHECK:
            known = ", ".join(question.name for question in self.questions.values())
            raise ValueError(f"there is no written question or exercise '{item}'. {self.assignment.name} has: {known}")
        remark = f"The marks in {where.rpartition(',')[0]} add nothing, since the check has no points in seqlab.toml."
        self.remarks += [remark] * (remark not in self.remarks)

    def _is_about_this_assignment(self, name: str, item: str) -> bool:
        """Marks for an assignment or a question that the course has since left out count for nothing."""
        if squash(name) not in self.assignments:
            names = ", ".join(self.assignment.course.names)
            raise ValueError(f"there is no assignment '{name}'. The course has: {names}")
        if squash(name) != squash(self.assignment.name):
            return False
        return squash(item) in self.questions or squash(item) not in self._all_questions

    @cached_property
    def _all_questions(self) -> set[str]:
        whole = self.assignment.plan.selection.whole
        return {squash(question.name) for question in whole.written} | set(map(squash, whole.homes))


def _is_table(path: Path) -> bool:
    return path.suffix.casefold() in _TABLES and not path.name.startswith((".", "~$")) and path.is_file()


def _sheet(path: Path) -> Sheet:
    return read_sheet(path, _is_header, "the columns student, assignment, item, and value or ticked")


def _records(sheet: Sheet) -> dict[int, dict[str, str]]:
    """As they were before the marking page defused them."""
    return {
        line: {key: restore(text) for key, text in cells.items()} for line, cells in sheet.records(_HEADINGS).items()
    }


def _is_header(cells: set[str]) -> bool:
    needed = [_HEADINGS["student"], ("assignment",), _HEADINGS["item"], (*_HEADINGS["value"], "ticked")]
    return all(cells & set(map(squash, headings)) for headings in needed)


def _moment(text: str) -> datetime | None:
    """When a page saved a mark. A time that a spreadsheet has rewritten is none, so that row replaces no other."""
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return moment
    return None


def weigh(rows: list[Ruling], result: Result) -> tuple[list[Ruling], dict[str, str]]:
    """The rulings that count, with at most one marker's row for each question; and by question, why none can.

    A mark in the adjustments comes before the markers', and so settles their disputes.
    """
    rulings, disputes = [row for row in rows if not isinstance(row, MarkerRow)], {}
    ruled = {ruling.item for ruling in rulings if ruling.kind is Kind.MARK and ruling.value is not None}
    for question in dict.fromkeys(row.item for row in rows if isinstance(row, MarkerRow) and row.item not in ruled):
        last_words = standing(rows, question, result)
        marks = [row for row in last_words if row.value is not None]
        if problems := [row.problem for row in last_words if row.problem]:
            disputes[question] = problems[0]
        elif len({row.value for row in marks}) > 1:
            disputes[question] = f"Marks conflict: {'; '.join(map(_describe, marks))}."
        elif last_words:
            comment = "\n".join(dict.fromkeys(row.comment for row in last_words if row.comment))
            rulings.append(replace((marks or last_words)[0], comment=comment))
    return rulings, disputes


def standing(rows: list[Ruling], item: str, result: Result) -> list[MarkerRow]:
    """Each marker's last word on an item.

    A mark for other code has lapsed. One for an earlier answer stands until the answer as it is now has a mark.
    """
    about = [row for row in rows if isinstance(row, MarkerRow) and row.item == item]
    latest = [row for row in about if not any(other.replaces(row) for other in about)]
    current = [row for row in latest if row.is_current(result.answer_key(item))]
    is_code = any(exercise.name == item for exercise in result.exercises)
    return current if is_code or any(row.value is not None for row in current) else latest


def _describe(row: MarkerRow) -> str:
    by = f" from {row.marker}" if row.marker else ""
    return f"{row.number:g}{by} ({row.where})"
