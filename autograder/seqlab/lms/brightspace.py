"""Brightspace. Its download has `USER-FOLDER - NAME - TIME` for each attempt, as a folder or before each file."""

import re
from collections.abc import Callable, Mapping
from datetime import UTC, tzinfo

from seqlab.core.result import Result
from seqlab.core.sheets import Sheet, csv_text
from seqlab.core.times import read_time
from seqlab.lms.system import FEEDBACK, Column, Download, Ids, Label, System, headed

_ENTRY = re.compile(
    r"(?P<attempt>(?P<user>\d+)-\d+ - (?P<name>.{1,200}?) ?- (?P<time>(?:(?! - ).){0,30}\d{4}(?:(?! - ).){1,30}))"
    r"(?: - (?P<file>.+))?",
    re.DOTALL,
)
_CLOCK = re.compile(r"(?i)\b(\d\d?)[_.:]?(\d\d)(\s?[ap]m)?$")  # A file's name can have no colon, so 9:26 is 926.
_HEADING = re.compile(r"(?i)(?P<title>.*) Points Grade(?: <.*?MaxPoints:(?P<maximum>[\d.,]+).*>)?", re.DOTALL)
_LAST_HEADING = "End-of-Line Indicator"


class Brightspace(System):
    name = "Brightspace"
    own_files = ("index.html",)
    how_to_excuse = "Exempt their grade in Brightspace"
    above_maximum = "Brightspace will cap a grade above the maximum, unless the item has 'Can Exceed'"
    how_to_upload = "In Brightspace's grades, choose 'Import'. That publishes a linked assignment's grades at once."
    how_to_upload_feedback = "In Brightspace, choose the assignment's 'Add Feedback Files'."
    feedback_needs = "a hand-in from Brightspace's own download"
    feedback_goes_to_hand_in = True

    def read_download(self, download: Download) -> Mapping[str, Label]:
        found = (_ENTRY.fullmatch(entry) for entry in [*download.folders, *download.files])
        return {match.string: _label(match, download.zone) for match in found if match}

    def wrote(self, sheet: Sheet) -> bool:
        return sheet.column(_LAST_HEADING) is not None

    def student_ids(self, name: str, ids: Ids) -> Ids:
        return {kind: value.removeprefix("#") for kind, value in ids.items() if value != "#"}

    def columns(self, sheet: Sheet) -> list[Column]:
        return headed(sheet, _HEADING)

    def upload(self, sheet: Sheet, filled: list[Column]) -> bytes:
        """The import wants no names, and would publish any other assignment's grades that it was given."""
        wanted = {sheet.column("orgdefinedid"), sheet.column("username"), *(column.place for column in filled)}
        places = sorted(place for place in wanted if place is not None)
        header = [*(sheet.header[place] for place in places), _LAST_HEADING]
        return csv_text([header, *([*(row.cells[place] for place in places), "#"] for row in sheet.rows)]).encode()

    def feedback_file(self, result: Result, name: str, ids: Ids, page: Callable[[], str]) -> tuple[str, bytes] | None:
        """It is named as the download named the latest attempt."""
        if not (latest := next(filter(None, map(_ENTRY.fullmatch, result.uploads)), None)):
            return None
        return latest["attempt"] + (" - " if latest["file"] else "/") + FEEDBACK, page().encode()


def _label(entry: re.Match[str], zone: tzinfo | None) -> Label:
    student, ids = f"{entry['name']}_{entry['user']}", {"brightspace": entry["user"]}
    try:
        time = read_time(_CLOCK.sub(r"\1:\2\3", entry["time"]), zone or UTC, whole_day=False).astimezone(UTC)
    except ValueError:
        flag = f"The time '{entry['time']}' cannot be read, nor which attempt is the latest. Download in English."
        return Label(student, entry["file"] or "", entry["name"], ids, attempt=entry["time"], flag=flag)
    attempt = f"{time.astimezone(zone or UTC):%Y-%m-%d-%H-%M}"
    return Label(student, entry["file"] or "", entry["name"], ids, attempt=attempt, time=time if zone else None)
