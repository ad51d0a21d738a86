"""What seqlab needs to know of a learning management system: its download, its gradebook and its way back."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import ClassVar, NamedTuple

from seqlab.core.result import Result
from seqlab.core.sheets import Row, Sheet

FEEDBACK = "feedback.html"  # What a student's page is called where they get it.
Ids = dict[str, str]
_ANY_HEADING = re.compile(r"(?s)(?P<title>.*)")


class Download(NamedTuple):
    """The top of a class folder, as an adapter sees it."""

    files: list[str]
    folders: list[str]
    read: Callable[[str], str]  # The start of a file's text.
    is_work: Callable[[str], bool]  # Whether a file's name is that of one of the assignment's modules.
    zone: tzinfo | None  # The course's.


@dataclass(frozen=True)
class Label:
    """What the name of one entry of a download says."""

    student: str
    file: str | None  # The name that the student gave it. Empty for a folder of files, and None for the system's own.
    name: str | None = None
    ids: Ids = field(default_factory=dict)
    upload: int = 0  # The system's number for this one file, which is higher for a later one.
    attempt: str = ""  # What the files of one attempt share, where the download has them all. The latest sorts last.
    time: datetime | None = None
    flag: str = ""


@dataclass(frozen=True)
class Listing:
    """What a gradebook's row says about the student's hand-in."""

    submitted: datetime | None = None
    due: datetime | None = None  # Their own due date.
    extension: datetime | None = None
    draft: bool = False
    late: bool = False

    @property
    def deadline(self) -> datetime | None:
        return self.extension or self.due


class Column(NamedTuple):
    """One that holds an assignment's grades."""

    place: int
    title: str | None  # None where the whole file is for one assignment.
    number: str = ""  # The system's own, which stays when the title changes.
    maximum: str = ""  # As the file has it, if it does.


def plain(text: str) -> str:
    """With ordinary brackets, colons and digits in place of full-width ones."""
    return unicodedata.normalize("NFKC", text)


def headed(sheet: Sheet, heading: re.Pattern[str] = _ANY_HEADING) -> list[Column]:
    """The columns whose headings fit a pattern, the groups of which are named as a column's fields."""
    matches = (heading.fullmatch(plain(text)) for text in sheet.header)
    return [Column(place, **match.groupdict("")) for place, match in enumerate(matches) if match]


class System:
    """The defaults are those of a plain table. An adapter overrides what its system does otherwise."""

    name = "the gradebook"
    id_headings: ClassVar[dict[str, tuple[str, ...]]] = {}  # By kind of id, where they are not a roster's usual ones.
    name_headings: tuple[str, ...] = ("name", "full name", "student name")
    ids_for_one_assignment: tuple[str, ...] = ()  # The kinds that it deals out afresh each time.
    own_files: tuple[str, ...] = ()  # That it adds to a download.
    excused: str | None = None  # What it takes in a cell to excuse a student.
    how_to_excuse = "Excuse them there by hand"
    above_maximum = ""  # What it does with a grade above the maximum, if it does not just take it.
    own_late_penalty = ""  # How to turn it off, where it has one.
    how_to_upload = ""
    how_to_upload_feedback = ""  # Empty if it takes no zip of feedback.
    feedback_needs = ""  # What must have been used, for a page to reach a student.
    feedback_goes_to_hand_in = False  # And so to all who share it. Otherwise each row of the gradebook gets its own.

    def read_download(self, download: Download) -> Mapping[str, Label]:
        """The entries that this system named."""
        return {}

    def hides_name(self, result: Result) -> bool:
        """Whether this is one of its hand-ins, downloaded during anonymous grading."""
        return False

    def wrote(self, sheet: Sheet) -> bool:
        """Whether a table is its gradebook. Raises UserError for one of its own that cannot be used."""
        return False

    def student_ids(self, name: str, ids: Ids) -> Ids | None:
        """A row's ids as they are known elsewhere, or None if the row is no student's."""
        return ids

    def listing(self, sheet: Sheet, row: Row, read_time: Callable[[str], datetime | None]) -> Listing | None:
        return None

    def columns(self, sheet: Sheet) -> list[Column]:
        return headed(sheet)

    def grade_in(self, cell: str) -> str:
        """The grade that a cell holds, or nothing if it only says that there is none yet."""
        return cell.strip("-")

    def obstacle(self, sheet: Sheet, row: Row, column: Column) -> str:
        """Why a cell must stay as it is, if it must."""
        return ""

    def upload(self, sheet: Sheet, filled: list[Column]) -> bytes:
        """The file to upload, once the cells are filled in."""
        return sheet.content()

    def put_comment(self, sheet: Sheet, row: Row, lines: list[str]) -> str:
        """Put a summary of the feedback in a student's row, where the file has room for one. Returns any remark."""
        return ""

    def feedback_file(self, result: Result, name: str, ids: Ids, page: Callable[[], str]) -> tuple[str, bytes] | None:
        """The name and content that bring a page to the row with this name and these ids, if any can."""
        return None

    def files_of(self, result: Result) -> set[str]:
        """What identifies each of a hand-in's files in the system. Those who share one are a group."""
        return set()

    def name_on_files(self, result: Result) -> Result:
        """The hand-in with only the name that the download gave it, which may be a group's."""
        return result
