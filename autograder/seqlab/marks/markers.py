"""The files that markers hand back: one row for each answer, with the rubric's ticked items or a number of points."""

import hashlib
import hmac
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from functools import cached_property
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.numbers import show_points
from seqlab.core.sheets import NoHeader, read_number, read_sheet, read_signed, restore, squash
from seqlab.course.folder import Assignment
from seqlab.marks.adjustments import EVERY, Kind, Marking, Ruling, read_mark, refuse_rows
from seqlab.marks.roster import ANY_ID_HEADING
from seqlab.marks.rubric import NOTHING, RUBRIC, Rubric, read_rubrics

MARKS, FORMAT = "marks", 1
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


def find_marks(folders: Iterable[Path], but: Iterable[Path | None]) -> list[Path]:
    """The tables whose names start with `marks`, and all those in a folder of that name."""
    found = []
    for folder in folders:
        named = [path for path in folder.iterdir() if path.name.casefold().startswith(MARKS)]
        found += [*named, *(path for inner in named if inner.name.casefold() == MARKS for path in inner.rglob("*"))]
    tables = {
        path.resolve(): path
        for path in sorted(found)
        if path.suffix.casefold() in _TABLES and not path.name.startswith((".", "~$")) and path.is_file()
    }
    others = {path.resolve() for path in but if path}
    return [path for real, path in tables.items() if real not in others]


class MarksReader:
    """Reads the rows about one assignment. The rubric is opened only if a row has ticks."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.questions = {squash(question.name): question for question in assignment.manifest.written}
        self.warnings: list[str] = []

    @cached_property
    def rubrics(self) -> dict[str, Rubric]:
        rubrics = read_rubrics(self.assignment)
        self.warnings += [line for rubric in rubrics.values() for line in rubric.warnings]
        return rubrics

    def read(self, path: Path) -> list[Ruling]:
        """Raises UserError with every row that is wrong."""
        try:
            sheet = read_sheet(path, _is_header, "the columns student, assignment, item, and value or ticked")
        except NoHeader as error:
            if squash(self.assignment.name) in squash(path.stem):
                raise UserError(f"{error} If it is no marker's file, rename it.") from None
            self.warnings.append(f"{error} It was not read as a marker's file.")
            return []
        columns = {name: sheet.column(*headings) for name, headings in _HEADINGS.items()}
        rulings, errors = [], []
        for row in sheet.rows:
            where = f"{path}, line {row.line}"
            cells = {name: "" if column is None else restore(row.cells[column]) for name, column in columns.items()}
            try:
                if ruling := self._row(where, cells):
                    rulings.append(ruling)
            except ValueError as error:
                errors.append(f"{where}: {error}.")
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
        if not (question := self.questions.get(squash(cells["item"]))):
            known = ", ".join(question.name for question in self.questions.values()) or "none"
            raise ValueError(f"there is no written question '{cells['item']}'. {self.assignment.name} has: {known}")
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

    def _is_about_this_assignment(self, name: str, item: str) -> bool:
        """Marks for an assignment or a question that the course has since left out count for nothing."""
        course = self.assignment.course
        if squash(name) not in map(squash, course.all_names):
            raise ValueError(f"there is no assignment '{name}'. The course has: {', '.join(course.names)}")
        if squash(name) != squash(self.assignment.name):
            return False
        return squash(item) in self.questions or squash(item) not in self._all_questions

    @cached_property
    def _all_questions(self) -> set[str]:
        return {squash(question.name) for question in self.assignment.plan.selection.whole.written}


def _is_header(cells: set[str]) -> bool:
    needed = [_HEADINGS["student"], ("assignment",), _HEADINGS["item"], (*_HEADINGS["value"], "ticked")]
    return all(cells & set(map(squash, headings)) for headings in needed)


def _moment(text: str) -> datetime | None:
    """When a page saved a mark. A time that a spreadsheet has rewritten is none, so that row replaces no other."""
    with suppress(ValueError):
        if (moment := datetime.fromisoformat(text)).tzinfo:
            return moment
    return None
