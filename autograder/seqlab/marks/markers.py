"""The files that markers hand back: a row for each answer, exercise or line of code, and which row counts."""

import hashlib
import hmac
import re
from collections import defaultdict
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from seqcheck.core.manifest import Written
from seqcheck.source.blocks import with_unix_lines
from seqlab.core.errors import UserError
from seqlab.core.numbers import show_points
from seqlab.core.result import Result, short_digest
from seqlab.core.sheets import NoHeader, Sheet, read_number, read_sheet, read_signed, restore, squash
from seqlab.course.folder import Assignment
from seqlab.course.tailoring import CHECK
from seqlab.marks.adjustments import EVERY, Kind, Marking, Ruling, read_mark, refuse_rows
from seqlab.marks.record import path_in
from seqlab.marks.roster import ANY_ID_HEADING
from seqlab.marks.rubric import NOTHING, RUBRIC, Rubric, read_rubrics

MARKS, FORMAT = "marks", 1
MARKING = "marking"  # The folder for the markers' pages.
_DEFINITION = re.compile(r"\s*(async\s+def|def|class)\s")
_ANCHOR = re.compile(r"sha-[0-9a-f]{10}\+\d{1,6}")
_TABLES = (".csv", ".tsv", ".xlsx", ".xls", ".ods")  # The last two are found so as to be refused.
_HEADINGS = {
    "student": ANY_ID_HEADING,
    "item": ("item", "question"),
    "value": ("value", "mark", "points"),
    "comment": ("comment", "comments"),
} | {name: (name,) for name in ("assignment", "ticked", "adjust", "marker", "answer", "saved", "format")}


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
            rows = _cells(_sheet(path)).values()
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
        name, rulings, errors = self._name(path), [], []
        for line, cells in _cells(sheet).items():
            try:
                if ruling := self._row(f"{name}, line {line}", cells):
                    rulings.append(ruling)
            except ValueError as error:
                errors.append(f"{name}, line {line}: {error}.")
        refuse_rows(errors)
        return rulings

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
        if _ANCHOR.fullmatch(cells["answer"]):
            marking = Marking(cells["marker"], (), 0, cells["comment"], "", _moment(cells["saved"]))
            return Ruling(where, cells["student"], Kind.LINE, cells["answer"], None, cells["comment"], marking=marking)
        if not (question := self.questions.get(squash(cells["item"]))):
            self._without_points(where, cells["item"])
            return None
        names = [name for name in re.split(r"[\s,;+|]+", cells["ticked"]) if name]
        ticked = tuple(dict.fromkeys(name for name in names if squash(name) != NOTHING))
        adjust = read_signed(cells["adjust"]) if cells["adjust"] else 0.0
        points, comment, problem = None, cells["comment"], ""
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
        marking = Marking(
            cells["marker"], ticked, adjust, cells["comment"], cells["answer"], _moment(cells["saved"]), problem
        )
        return Ruling(where, cells["student"], Kind.MARK, question.name, points, comment, marking=marking)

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


def _cells(sheet: Sheet) -> dict[int, dict[str, str]]:
    """Each row by its line, with a cell for every heading that a marker's file may have."""
    columns = {name: sheet.column(*headings) for name, headings in _HEADINGS.items()}
    return {
        row.line: {name: "" if column is None else restore(row.cells[column]) for name, column in columns.items()}
        for row in sheet.rows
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


@dataclass
class Weighed:
    rulings: list[Ruling] = field(default_factory=list)  # With at most one marker's row for each question.
    disputes: dict[str, str] = field(default_factory=dict)  # By question, why no marker's row counts.


def weigh(rulings: list[Ruling], result: Result) -> Weighed:
    """A mark in the adjustments comes before the markers', and so settles their disputes."""
    weighed = Weighed([ruling for ruling in rulings if not ruling.marking])
    ruled = {ruling.item for ruling in weighed.rulings if ruling.kind is Kind.MARK and ruling.value is not None}
    by_question = defaultdict(list)
    for ruling in rulings:
        if ruling.marking and ruling.item not in ruled:
            by_question[ruling.item].append(ruling)
    for question, rows in by_question.items():
        rows = standing(rows, key := result.answer_key(question))
        if any(exercise.name == question for exercise in result.exercises):  # A mark for other code has lapsed.
            rows = [row for row in rows if row.marking and row.marking.answer_key in ("", key)]
        marks = [row for row in rows if row.value is not None]
        if problems := [row.marking.problem for row in rows if row.marking and row.marking.problem]:
            weighed.disputes[question] = problems[0]
        elif len({row.value for row in marks}) > 1:
            weighed.disputes[question] = f"Marks conflict: {'; '.join(map(_describe, marks))}."
        elif rows:
            comment = "\n".join(dict.fromkeys(row.comment for row in rows if row.comment))
            weighed.rulings.append(replace((marks or rows)[0], comment=comment))
    return weighed


def standing(rows: list[Ruling], answer_key: str) -> list[Ruling]:
    """Each marker's last word. Marks of the answer as it is now take the place of marks of an earlier one."""
    rows = [row for row in rows if not any(_replaces(other, row) for other in rows)]
    current = [row for row in rows if row.marking and row.marking.answer_key in ("", answer_key)]
    return current if any(row.value is not None for row in current) else rows


def _replaces(later: Ruling, earlier: Ruling) -> bool:
    new, old = later.marking, earlier.marking
    if not (new and old and new.saved and old.saved):
        return False
    return squash(new.marker) == squash(old.marker) and new.saved > old.saved


def _describe(row: Ruling) -> str:
    by = f" from {row.marking.marker}" if row.marking and row.marking.marker else ""
    return f"{row.number:g}{by} ({row.where})"
