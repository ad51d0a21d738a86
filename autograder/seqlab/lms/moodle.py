"""Moodle. Its download has `NAME_NUMBER_assignsubmission_file`, and its grading worksheet the times."""

import html
import re
from collections.abc import Callable, Mapping
from datetime import datetime

from seqcheck.core.text import one_line
from seqlab.core.errors import UserError
from seqlab.core.result import Result
from seqlab.core.sheets import Row, Sheet, squash
from seqlab.lms.system import FEEDBACK, Column, Download, Ids, Label, Listing, System, headed

# The default group has no number.
_ENTRY = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d*))?_assignsubmission_[a-z]+_?(?P<file>.*)", re.DOTALL)
_PARTICIPANT = re.compile(r"(?P<word>[^\W\d]\D*?) ?(?P<number>\d+)")
_EXTENSION = re.compile(r"extension granted until:? *(.+?)(?: - |$)", re.IGNORECASE)
_IN_GRADEBOOK = re.compile(r"(?is)(?:Assignment: ?)?(?P<title>.*?) ?\(Real\)")  # The course's, and no worksheet.
_FIRST, _LAST = "Total from seqlab:", "(End of the comment from seqlab.)"
_EARLIER_COMMENT = re.compile(rf"(<p>)?{_FIRST}.*{re.escape(_LAST)}(</p>)?", re.DOTALL)


class Moodle(System):
    name = "Moodle"
    ids_for_one_assignment = ("moodle",)
    how_to_excuse = "Tick 'Excluded' on their grade in Moodle's gradebook"
    above_maximum = "Moodle will skip a grade above the maximum. Add --cap, or enter it in Moodle's gradebook"
    own_late_penalty = "Keep the assignment's 'Grade penalties' off in Moodle"
    how_to_upload = (
        "Moodle skips every row of a worksheet that was graded after its download, by an earlier upload too. "
        "So export from a fresh worksheet each time."
    )
    how_to_upload_feedback = "In Moodle, choose 'Upload multiple feedback files in a zip'."
    feedback_needs = "the assignment's grading worksheet"

    def read_download(self, download: Download) -> Mapping[str, Label]:
        labels = {}
        for match in filter(None, map(_ENTRY.fullmatch, [*download.folders, *download.files])):
            name, number = match["name"], match["number"]
            student, ids = (f"{name}_{number}", {"moodle": number}) if number else (name, {})
            labels[match.string] = Label(student, match["file"] or "files", name, ids)
        return labels

    def hides_name(self, result: Result) -> bool:
        return "moodle" in result.ids and squash(result.name or "") == "participant"

    def wrote(self, sheet: Sheet) -> bool:
        if _is_translated(sheet):
            raise UserError(
                f"{sheet.path} is a Moodle grading worksheet in a language other than English, so its times, "
                "extensions and grades cannot be read. Have Moodle in English for the download and the upload."
            )
        is_worksheet = any(_PARTICIPANT.fullmatch(_cell(sheet, row, "identifier")) for row in sheet.rows)
        return is_worksheet or bool(headed(sheet, _IN_GRADEBOOK))

    def student_ids(self, name: str, ids: Ids) -> Ids:
        participant = _PARTICIPANT.fullmatch(ids.get("identifier", ""))
        others = {kind: value for kind, value in ids.items() if kind != "identifier"}
        return others | {"moodle": participant["number"]} if participant else ids

    def listing(self, sheet: Sheet, row: Row, read_time: Callable[[str], datetime | None]) -> Listing | None:
        if sheet.column("identifier") is None:
            return None
        status = _cell(sheet, row, "status")  # As in "Submitted for grading - 2 days 10 hours late".
        extension = _EXTENSION.search(status)
        return Listing(
            submitted=read_time(_cell(sheet, row, "last modified (submission)")),
            due=read_time(_cell(sheet, row, "due date")),
            extension=read_time(extension[1] if extension else ""),
            draft=status.lower().startswith(("draft", "reopened")),
            late=any(part.lower().endswith(" late") for part in status.split(" - ")),
        )

    def columns(self, sheet: Sheet) -> list[Column]:
        if (grade := sheet.column("grade")) is None:
            return headed(sheet, _IN_GRADEBOOK)
        if sheet.column("scale") is not None:
            raise UserError(f"{sheet.path} grades on a scale. Set the assignment's grade type to points in Moodle.")
        return [Column(grade, None, maximum=max(_cell(sheet, row, "maximum grade") for row in sheet.rows))]

    def obstacle(self, sheet: Sheet, row: Row, column: Column) -> str:
        return "locked in Moodle" * (_cell(sheet, row, "grade can be changed").lower() == "no")

    def put_comment(self, sheet: Sheet, row: Row, lines: list[str]) -> str:
        """Moodle stores it as HTML. What staff have written stays, and an earlier comment from here is replaced."""
        if (column := sheet.column("feedback comments")) is None:
            return "No comment, since the worksheet has no column 'Feedback comments'"
        lines = [f"{_FIRST} {lines[0]}", *lines[1:], _LAST]
        comment = f"<p>{'<br>'.join(html.escape(' '.join(line.split())) for line in lines)}</p>"
        sheet.put(row, column, _EARLIER_COMMENT.sub("", row.cells[column]) + comment)
        return ""

    def feedback_file(self, result: Result, name: str, ids: Ids, page: Callable[[], str]) -> tuple[str, bytes] | None:
        """Only the number counts. Releases before 4.1 need the last `_`, and later ones allow it."""
        if "moodle" not in ids:
            return None
        words = " ".join(re.findall(r"[^\W_]+", one_line(name, 50))) or "Participant"
        return f"{words}_{ids['moodle']}_assignsubmission_file_/{FEEDBACK}", page().encode()


def _cell(sheet: Sheet, row: Row, heading: str) -> str:
    column = sheet.column(heading)
    return "" if column is None else row.cells[column].strip("- ")


def _is_translated(sheet: Sheet) -> bool:
    """In any language, each row starts with one word and a number, and has the maximum grade or a `-` for a time."""
    english = {"student", "name", "fullname", "firstname", "lastname", "username", "grade", "scale"}
    if len(sheet.header) < 4 or english & set(map(squash, sheet.header)):
        return False
    words = {match and match["word"] for match in (_PARTICIPANT.fullmatch(row.cells[0]) for row in sheet.rows)}
    cells = (cell for row in sheet.rows for cell in row.cells[1:])
    is_numbered = len(words) == 1 and len(words.pop() or "") > 2
    return is_numbered and any(re.fullmatch(r"-|\d+[.,]00|.*\d{4}.*\d:\d\d.*", cell) for cell in cells)
