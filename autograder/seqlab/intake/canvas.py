"""Reading the names in a Canvas download: `name[_LATE]_USER_UPLOAD_file`.

Both a group's name and a file's may hold numbers too, as in `group_101_4821_99310_2027_bio.py`. Then the rest of the
download decides which two are Canvas's.
"""

import re
import statistics
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from seqlab.intake.files import Node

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
    def has_long_numbers(self) -> bool:
        return len(self.user) >= 3 and len(self.upload or self.user) >= 3


def canvas_names(nodes: list[Node], is_work: Callable[[str], bool]) -> dict[str, CanvasName]:
    """The entries that Canvas named, if this is its download. There each user and upload has a number of its own."""
    readings = {node.name: found for node in nodes if (found := possible_readings(node.name))}
    chosen = _settle(readings)
    files = [chosen[node.name] for node in nodes if node.kind == "file" and node.name in chosen]
    students = {file.student for file in files}
    if not files or len(chosen) * 2 < len(nodes) or len(students) != len({file.user for file in files}):
        return {}
    uploads = [(file.user, file.upload) for file in files if file.upload]
    rereads = any(chosen[name] != found[0] for name, found in readings.items())
    # Such as cs_101_2027_1001.py and cs_101_2027_1002.py, which are two students' files.
    merged_by_chance = rereads and len(students) == 1 < len(files) and not any(is_work(file.file) for file in files)
    return {} if merged_by_chance or len(set(uploads)) != len(uploads) else chosen


def possible_readings(entry: str) -> list[CanvasName]:
    """From the shortest name to the longest. Short numbers, as in team_7, are Canvas's only if there are no others."""
    if match := _ANONYMOUS.fullmatch(entry):
        return [_reading(match["name"], match, anonymous=True)]
    found = list(_every_reading(entry))
    if late := [reading for reading in found if reading.late]:
        return late[:1]
    pages = [reading for reading in found if not reading.upload]
    return [reading for reading in found if reading.has_long_numbers] or pages or found[:1]


def name_of_upload(entry: str, ids: dict[str, str]) -> CanvasName | None:
    """The parts of an uploaded file's name, if it is of the student with these ids."""
    if match := _ANONYMOUS.fullmatch(entry):
        readings = [_reading(match["name"], match, anonymous=True)]
    else:
        readings = list(_every_reading(entry))
    mine = [name for name in readings if name.user in (ids.get("canvas"), ids.get("canvas_anonymous")) and name.upload]
    return next((name for name in mine if name.late), mine[0] if mine else None)


def _every_reading(entry: str) -> Iterator[CanvasName]:
    for joint in re.finditer("_", re.split(r"\s", entry[:_LONGEST_NAME])[0]):
        if match := _AFTER_NAME.fullmatch(entry, joint.start()):
            yield _reading(entry[: joint.start()], match, anonymous=False)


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
