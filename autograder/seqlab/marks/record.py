"""What seqlab remembers beside the results: `record.json` in a graded folder, and `.term.json` in the course."""

from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from seqlab.core.exercise_result import Level
from seqlab.core.files import read_json, write_if_changed
from seqlab.course.folder import Course

RECORD, TERM_MEMORY = "record.json", ".term.json"
GRADED = "graded"  # The folder of the course in which each assignment has its own, unless it is given another.


class RecordedSource(BaseModel):
    """A class folder, a download, or with a `student`, a single hand-in."""

    student: str | None = None
    key: str = ""  # A digest of it as it was last read.


class RecordedHandIn(BaseModel):
    """Whose a hand-in is as its source has it, before any roster or ruling."""

    source: str = ""  # Empty where an earlier seqlab did not record it.
    name: str | None = None
    ids: dict[str, str] = {}
    group: str | None = None
    due: datetime | None = None
    flags: list[str] = []
    replaces: str = ""  # Another source, in which the same student has other work.
    file: str | None = None  # What a `file` ruling chose when it was read. None where that was not recorded.
    key: str = ""  # A digest of all that reading it depends on, so that it is not read again for nothing.
    fault: str = ""  # Why the grader gave it no score.


class Withdrawal(BaseModel):
    """A mark or a ruling that counted once, and no longer does."""

    student: str
    item: str | None
    text: str
    is_missing: bool  # Whether its row left the markers' files, which are more often mislaid than withdrawn.


class Sent(BaseModel):
    """One export or post."""

    to: str
    at: datetime
    totals: dict[str, float | None]  # The whole class's at that time, by student.
    excused: list[str] = []
    with_slip_days: bool = False
    cells: dict[str, str] = {}  # What was written, by the id of the gradebook's row.


class Record(BaseModel):
    """Paths are as `path_in` gives them, but for the course's own."""

    format: Literal[1] = 1
    assignment: str
    course: str = ""  # From the graded folder.
    sources: dict[str, RecordedSource] = {}  # In the order in which they were first given.
    roster: str | None = None  # None stands for the course's own.
    adjustments: str | None = None
    feedback: Level | None = None
    sample: bool = False  # A made-up class, which the course's roster, rulings and marks are not about.
    finished: bool = True
    hand_ins: dict[str, RecordedHandIn] = {}  # By student. They are the class, with those on the roster.
    voids: list[str] = []  # The `void` rulings that the class was graded with.
    aliases: dict[str, str] = {}  # By student, so that anonymous marks count where there is no seed.
    withdrawn: list[Withdrawal] = []
    column: str | None = None  # The title of the gradebook's column for this assignment.
    column_number: str = ""
    sent: list[Sent] = []

    def save(self, folder: Path) -> None:
        write_if_changed(folder / RECORD, self.model_dump_json(indent=1))


class TermMemory(BaseModel):
    """Where a course's work has gone. It names no student."""

    format: Literal[1] = 1
    released: dict[str, str] = {}  # By assignment.
    graded: dict[str, str] = {}
    term: str | None = None

    @staticmethod
    def of(course: Course) -> "TermMemory":
        path = course.root / TERM_MEMORY
        return read_json(path, TermMemory, "Delete it, and name the folders again.") if path.exists() else TermMemory()

    @staticmethod
    def note(course: Course, what: Literal["released", "graded", "term"], path: Path, assignment: str = "") -> None:
        memory = TermMemory.of(course)
        if what == "term":
            memory.term = path_in(course, path)
        else:
            getattr(memory, what)[assignment] = path_in(course, path)
        with suppress(PermissionError):  # A course that others own can still be graded with.
            write_if_changed(course.root / TERM_MEMORY, memory.model_dump_json(indent=1))


def path_in(course: Course, path: Path) -> str:
    """A path as it is stored. One inside the course still holds when the course is moved."""
    whole, root = path.resolve(), course.root.resolve()
    return (whole.relative_to(root) if whole.is_relative_to(root) else whole).as_posix()
