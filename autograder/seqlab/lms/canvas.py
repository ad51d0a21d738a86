"""Canvas. Its download is flat: `name[_LATE]_USER_UPLOAD_file`. Its API is in `platforms.canvas`.

Both a group's name and a file's may hold numbers too, as in `group_101_4821_99310_2027_bio.py`. Then the rest of the
download decides which two are Canvas's.
"""

import json
import re
import statistics
import textwrap
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from itertools import takewhile
from typing import ClassVar, NamedTuple

from seqcheck.core.text import tame
from seqlab.core.files import zip_bytes
from seqlab.core.result import Result
from seqlab.core.sheets import Row, Sheet, squash
from seqlab.lms.system import FEEDBACK, Column, Download, Ids, Label, System, headed

CANVAS_LATE = "Canvas marks this hand-in as late."
_HEADING = re.compile(r"(?P<title>.*) \((?P<number>\d+)\)", re.DOTALL)
_INTRODUCTION = "This is your feedback. Canvas has given it the name of the file that you handed in."
_NUMBERS = r"(?P<upload>\d{1,18})_(?P<file>.+)|(?P<page>(?:text|link)\.html)"
_ANONYMOUS = re.compile(
    rf"(?P<late>late_)?(?P<name>anon)_(?P<user>[a-z0-9]+)_(?:{_NUMBERS})", re.IGNORECASE | re.DOTALL
)
_AFTER_NAME = re.compile(rf"(?P<late>_late)?_(?P<user>\d{{1,18}})_(?:{_NUMBERS})", re.IGNORECASE | re.DOTALL)
_TAKE_A_NUMBER = ("group", "team", "pair", "lab", "project", "section")
_LONGEST_NAME = 200
_SPREAD = 3  # The uploads to one assignment are taken to have numbers within this factor of their median.


class CanvasName(NamedTuple):
    name: str
    user: str
    upload: str  # Empty for a text or a link.
    file: str
    late: bool
    anonymous: bool

    @property
    def student(self) -> str:
        return f"{self.name}_{self.user}"

    @property
    def label(self) -> Label:
        ids = {"canvas_anonymous" if self.anonymous else "canvas": self.user}
        return Label(self.student, self.file, ids=ids, upload=int(self.upload or 0), flag=CANVAS_LATE * self.late)

    @property
    def has_long_numbers(self) -> bool:
        return len(self.user) >= 3 and len(self.upload or self.user) >= 3


class Canvas(System):
    name = "Canvas"
    id_headings: ClassVar = {"student": (), "canvas": ("id",)}
    name_headings = ("student", *System.name_headings)
    ids_for_one_assignment = ("canvas_anonymous",)
    excused = "EX"
    own_late_penalty = "Keep the late policy of Canvas's gradebook off"
    how_to_upload_feedback = "In Canvas, choose 'Re-Upload Submissions', once: each upload adds a comment."
    feedback_needs = "a zip, a notebook or text in Canvas's download. 'seqlab canvas post' reaches everyone"
    feedback_goes_to_hand_in = True

    def read_download(self, download: Download) -> Mapping[str, Label]:
        """It is Canvas's only if most entries fit, and each user and upload has a number of its own."""
        entries = [*download.files, *download.folders]
        readings = {entry: found for entry in entries if (found := _possible_readings(entry))}
        chosen = _settle(readings)
        files = [chosen[entry] for entry in download.files if entry in chosen]
        students = {file.student for file in files}
        if not files or len(chosen) * 2 < len(entries) or len(students) != len({file.user for file in files}):
            return {}
        uploads = [(file.user, file.upload) for file in files if file.upload]
        rereads = any(chosen[entry] != found[0] for entry, found in readings.items())
        has_work = any(download.is_work(file.file) for file in files)
        # Such as cs_101_2027_1001.py and cs_101_2027_1002.py, which are two students' files.
        merged_by_chance = rereads and len(students) == 1 < len(files) and not has_work
        if merged_by_chance or len(set(uploads)) != len(uploads):
            return {}
        return {entry: name.label for entry, name in chosen.items()}

    def hides_name(self, result: Result) -> bool:
        return "canvas_anonymous" in result.ids

    def wrote(self, sheet: Sheet) -> bool:
        has_sis_ids = sheet.column("sis login id", "sis user id") is not None
        return sheet.column("id") is not None and (has_sis_ids or bool(_points_possible(sheet)))

    def student_ids(self, name: str, ids: Ids) -> Ids | None:
        return ids if "canvas" in ids and not is_test_student(name, ids) else None

    def columns(self, sheet: Sheet) -> list[Column]:
        """The row of maximums stands above the students, whatever language its label is in."""
        above = list(takewhile(lambda row: not row.cells[sheet.column("id") or 0], sheet.rows))
        numeric = (row for row in above if any(cell[:1].isdecimal() for cell in row.cells))
        row = _points_possible(sheet) or next(numeric, None)
        maximums = row.cells if row else [""] * len(sheet.header)
        return [each._replace(maximum=maximums[each.place]) for each in headed(sheet, _HEADING) or headed(sheet)]

    def obstacle(self, sheet: Sheet, row: Row, column: Column) -> str:
        return "excused or not assigned" * (row.cells[column.place].upper() in (self.excused, "N/A"))

    def feedback_file(self, result: Result, name: str, ids: Ids, page: Callable[[], str]) -> tuple[str, bytes] | None:
        """Canvas gives it the name of the student's own upload, so it takes a form that opens under that name."""
        usable = (upload for ending in _FORMS for upload in _uploads(result) if _ending(upload) == ending)
        return next(((_entry_name(upload), _FORMS[_ending(upload)](page())) for upload in usable), None)

    def files_of(self, result: Result) -> set[str]:
        return {upload.upload for upload in _uploads(result)}

    def name_on_files(self, result: Result) -> Result:
        student = next((upload.student for upload in _uploads(result)), result.student)
        return result.model_copy(update={"name": None, "student": student})


def is_test_student(name: str, ids: Ids) -> bool:
    """The one of Student View. Its name may be translated, but its login is a long random one."""
    is_named_so = squash(name) in ("studenttest", "teststudent")
    return "sid" not in ids and (is_named_so or bool(re.fullmatch("[0-9a-f]{40}", ids.get("login", ""))))


def _points_possible(sheet: Sheet) -> Row | None:
    """The row that gives each column's maximum."""
    return next((row for row in sheet.rows[:5] if "pointspossible" in map(squash, row.cells)), None)


def _uploads(result: Result) -> list[CanvasName]:
    return [name for upload in result.uploads if (name := name_of_upload(upload, result.ids))]


def _possible_readings(entry: str) -> list[CanvasName]:
    """From the shortest name to the longest. Short numbers, as in team_7, are Canvas's only if there are no others."""
    found = _every_reading(entry)
    if late := [reading for reading in found if reading.late]:
        return late[:1]
    pages = [reading for reading in found if not reading.upload]
    return [reading for reading in found if reading.has_long_numbers] or pages or found[:1]


def name_of_upload(entry: str, ids: dict[str, str]) -> CanvasName | None:
    """The parts of an uploaded file's name, if it is of the student with these ids."""
    users = ids.get("canvas"), ids.get("canvas_anonymous")
    mine = [name for name in _every_reading(entry) if name.user in users and name.upload]
    return next((name for name in mine if name.late), mine[0] if mine else None)


def _every_reading(entry: str) -> list[CanvasName]:
    if match := _ANONYMOUS.fullmatch(entry):
        return [_reading(match["name"], match, anonymous=True)]
    joints = re.finditer("_", re.split(r"\s", entry[:_LONGEST_NAME])[0])
    matches = (_AFTER_NAME.fullmatch(entry, joint.start()) for joint in joints)
    return [_reading(entry[: match.start()], match, anonymous=False) for match in matches if match]


def _reading(name: str, match: re.Match[str], anonymous: bool) -> CanvasName:
    file = match["file"] or match["page"]
    return CanvasName(name, match["user"], match["upload"] or "", file, bool(match["late"]), anonymous)


def _settle(readings: dict[str, list[CanvasName]]) -> dict[str, CanvasName]:
    """Entries that begin alike are read alike, in the way that fits the rest of the download best."""
    sure = [int(found[0].upload) for found in readings.values() if len(found) == 1 and found[0].upload]
    usual = statistics.median(sure) if sure else 0
    alike: dict[str, dict[str, list[CanvasName]]] = defaultdict(dict)
    for entry, found in readings.items():
        alike[found[0].student][entry] = found
    namesakes = Counter(name for name, _ in {(found[0].name, found[0].user) for found in readings.values()})

    def doubts(names: list[CanvasName]) -> tuple[bool, ...]:
        """The gravest first."""
        uploads = [int(name.upload) for name in names if name.upload]
        repeats_an_upload = len(set(uploads)) < len(uploads)
        out_of_range = bool(usual) and not all(usual / _SPREAD <= upload <= usual * _SPREAD for upload in uploads)
        uploads_a_page = any(name.upload and name.file in ("text.html", "link.html") for name in names)
        name_lacks_its_number = namesakes[names[0].name] > 1 or names[0].name.casefold() in _TAKE_A_NUMBER
        return repeats_an_upload, out_of_range, uploads_a_page, name_lacks_its_number

    chosen: dict[str, CanvasName] = {}
    for entries in alike.values():
        ways = [list(names) for names in zip(*entries.values())]
        chosen |= zip(entries, min(ways, key=doubts))
    return chosen


def _as_text(page: str) -> str:
    from inscriptis import get_text
    from inscriptis.css_profiles import CSS_PROFILES
    from inscriptis.model.config import ParserConfig

    styles = CSS_PROFILES["strict"]
    config = ParserConfig(css=styles | dict.fromkeys(("summary", "table", "section"), styles["p"]))
    lines = [line.rstrip() for line in tame(get_text(page, config)).split("\n")]
    return re.sub(r"\n{3,}", "\n\n", "\n".join([_INTRODUCTION, "", *lines])).strip() + "\n"


def _as_module(page: str) -> bytes:
    """Nothing but comments, so that nothing in it can run."""
    return "".join(f"# {line}".rstrip() + "\n" for line in _as_text(page).splitlines()).encode()


def _as_markdown(page: str) -> str:
    """Indented text reads the same in every viewer, and none takes it for markup."""
    return textwrap.indent(_as_text(page), "    ")


def _as_notebook(page: str) -> bytes:
    cell = {"cell_type": "markdown", "metadata": {}, "source": _as_markdown(page)}
    return json.dumps({"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}, indent=1).encode()


_FORMS: dict[str, Callable[[str], bytes]] = {  # By the upload's ending, the best first.
    "zip": lambda page: zip_bytes({FEEDBACK: page.encode()}),
    "html": str.encode,
    "ipynb": _as_notebook,
    "py": _as_module,
    "txt": lambda page: _as_text(page).encode(),
    "md": lambda page: _as_markdown(page).encode(),
}


def _ending(name: CanvasName) -> str:
    return name.file.rpartition(".")[2].lower()


def _entry_name(name: CanvasName) -> str:
    """Canvas takes the first two numbers for the user and the file, and skips a name whose last part is link..."""
    owner = name.name.replace("_", "") if re.search(r"(^|_)\d+(_|$)", name.name) else name.name
    owner = f"group{owner}" if owner.isdigit() or owner.startswith(".") else owner
    confusing = re.search(r"(^|_)(\d+_|link[^_]*$)", name.file)
    return f"{owner}_{name.user}_{name.upload}_{f'feedback.{_ending(name)}' if confusing else name.file}"
