"""Blackboard. Its download is flat: `TITLE_USERNAME_attempt_TIME_FILE`, and a receipt for each attempt."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, tzinfo
from typing import ClassVar

from dateutil import parser

from seqlab.core.sheets import Row, Sheet
from seqlab.core.times import read_stamp
from seqlab.lms.system import Column, Download, Label, System, headed

_ENTRY = re.compile(r"(?P<owner>.+?_.+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_(?P<file>.+)|\.txt)", re.DOTALL)
_NAME = re.compile(r"[^:\n]*: *(?P<name>.*?)(?: \((?P<login>[^()]+)\))?\s*$", re.MULTILINE)  # A receipt's first line.
_SUBMITTED = re.compile(r"^Date Submitted: *(.{10,80}?)(?: o'clock)? ([A-Z]{3,5})\s*$", re.MULTILINE)
_HEADING = re.compile(r"(?i)(?P<title>.*) \[Total Pts: (?P<maximum>.*?)(?: Score)?\] ?\|(?P<number>\d+)", re.DOTALL)


class Blackboard(System):
    name = "Blackboard"
    id_headings: ClassVar = {"student": (), "sid": ("student id",)}
    how_to_excuse = "Exempt their grade in Blackboard"
    own_late_penalty = "Leave any automatic late penalty off in Blackboard"
    how_to_upload = "In Blackboard's gradebook, choose 'Upload', and tick only the columns that were filled."

    def read_download(self, download: Download) -> Mapping[str, Label]:
        entries = {name: match for name in download.files if (match := _ENTRY.fullmatch(name))}
        receipts = {(m["owner"], m["time"]): _tidy(download.read(name)) for name, m in entries.items() if not m["file"]}
        named = {owner: match for (owner, _), text in receipts.items() if (match := _NAME.match(text))}
        title = _title([match["owner"] for match in entries.values()], named)
        labels = {}
        for entry, match in entries.items():
            owner, attempt = match["owner"], match["time"]
            login = owner.removeprefix(title)
            name = named[owner]["name"] if owner in named else None
            ids = {} if name == login and not named[owner]["login"] else {"login": login}  # A group has no username.
            time = _time(attempt, receipts.get((owner, attempt), ""), download.zone)
            labels[entry] = Label(login, match["file"], name, ids, attempt=attempt, time=time)
        return labels

    def wrote(self, sheet: Sheet) -> bool:
        return bool(self.columns(sheet))

    def columns(self, sheet: Sheet) -> list[Column]:
        return [each._replace(maximum=re.sub(r",(?=\d{3})", "", each.maximum)) for each in headed(sheet, _HEADING)]

    def grade_in(self, cell: str) -> str:
        """A new attempt puts the earlier grade in brackets, as in `Needs Grading(4.00)`."""
        return re.sub(r"(?i)^(needs (grading|marking)|in progress|-+) ?", "", cell).strip("()")

    def obstacle(self, sheet: Sheet, row: Row, column: Column) -> str:
        return "exempt in Blackboard" * row.cells[column.place].casefold().startswith("exempt")


def _tidy(receipt: str) -> str:
    """With plain spaces and line ends. Newer servers put a narrow space before PM."""
    return "\n".join(" ".join(line.split()) for line in receipt.splitlines())


def _title(owners: list[str], named: Mapping[str, re.Match[str]]) -> str:
    """What stands before the usernames. Both may hold `_`, so a receipt tells best where it ends."""
    for owner, match in named.items():
        if owner.endswith("_" + (login := match["login"] or match["name"])):
            return owner.removesuffix(login)
    shared = os.path.commonprefix(owners)  # noqa: RUF071 - These are no paths.
    return shared[: shared.rfind("_") + 1]


def _time(attempt: str, receipt: str, zone: tzinfo | None) -> datetime | None:
    """The receipt names its time zone. The entry's name does not, and is taken to be in the course's."""
    with suppress(ValueError, OverflowError):
        if submitted := _SUBMITTED.search(receipt):
            return read_stamp(f"{parser.parse(submitted[1], ignoretz=True)} {submitted[2]}", zone)
    with suppress(ValueError, OverflowError):
        return datetime.strptime(attempt, "%Y-%m-%d-%H-%M-%S").replace(tzinfo=zone).astimezone(UTC) if zone else None
    return None
