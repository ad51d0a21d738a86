"""Telling whose files are whose in a class folder or an LMS download."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, tzinfo
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from seqcheck.core.manifest import MANIFEST
from seqcheck.core.text import one_line
from seqcheck.source.program import text_of
from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid
from seqlab.core.times import read_stamp
from seqlab.course.folder import Assignment
from seqlab.intake import gradescope, limits
from seqlab.intake.canvas import CanvasName, canvas_names, name_of_upload, possible_readings
from seqlab.intake.fetched import FETCHED, read_fetched
from seqlab.intake.files import Node, Upload, original, visible
from seqlab.intake.limits import Unreadable

GATHERED = ".submitted.json"
CANVAS_LATE = "Canvas marks this hand-in as late."
# The default group has no number.
_MOODLE = re.compile(r"(?P<name>.*?)(?:_(?P<number>\d*))?_assignsubmission_[a-z]+_?(?P<file>.*)", re.DOTALL)
_STAFF_FILE = re.compile(r".*\.(csv|tsv|xlsx?|ods)|readme(\.\w+)?", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=.)\.(zip|py|ipynb)$", re.IGNORECASE)


@dataclass(slots=True)
class HandIn:
    """One student's part of a class, not yet read."""

    student: str  # As the download has it: not yet safe or unique.
    origin: str  # What it is called there.
    roots: list[Node]
    name: str | None = None
    ids: dict[str, str] = field(default_factory=dict)
    submitted_at: datetime | None = None
    notices: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    problem: str | None = None
    group_name: str | None = None
    group: str | None = None
    due: datetime | None = None


class _Gathered(BaseModel):
    class Student(BaseModel):
        submitted_at: AwareDatetime | None = None
        commit: str | None = None
        problem: str | None = None

    format: Literal[1]
    students: dict[str, Student]


def named_as_it_is(node: Node) -> HandIn:
    return HandIn(node.name if node.kind == "folder" else _SUFFIX.sub("", node.name), node.name, [node])


def hand_ins(top: Node, assignment: Assignment, zipped: bool) -> list[HandIn]:
    """Recognise the kind of class that a folder holds, and cut it into hand-ins."""
    children, modules = top.children(), assignment.manifest.modules
    files = {node.name: node for node in children if node.kind == "file"}
    nodes = [node for node in visible(children) if node.kind != "file" or not _STAFF_FILE.fullmatch(node.name)]
    if GATHERED in files:
        return _gathered(files[GATHERED], nodes)
    if FETCHED in files:
        return _fetched(files, nodes, modules)
    if gradescope.METADATA in files:
        return list(_gradescope(files[gradescope.METADATA], nodes))
    if _is_one_students_work(nodes, modules):
        raise UserError(f"{one_line(top.name)} looks like one student's work, not a class. To grade it, add --one.")
    if len(nodes) == 1 and nodes[0].kind == "folder" and _is_wrapper(nodes[0], zipped, modules):
        return hand_ins(nodes[0], assignment, zipped=False)
    if _is_nbgrader(top, nodes):
        return [found for node in nodes if (found := _nbgrader(node, assignment))]
    nodes += [node for name, node in files.items() if re.match(r"\.[^_]", name) and _SUFFIX.search(name)]
    nodes += _students_spreadsheets(visible(files.values()), canvas=bool(_canvas_names(nodes, modules)))
    return _moodle_or_canvas(nodes, modules)


def _is_one_students_work(nodes: list[Node], modules: list[str]) -> bool:
    """Whether the assignment's modules lie here with its manifest, or with nothing but helper packages."""
    wanted, names = {f"{module}.py" for module in modules}, {node.name for node in nodes}
    if not names & wanted:
        return False
    others = (node for node in nodes if node.name not in wanted and _could_be_a_hand_in(node))
    return MANIFEST in names or all("__init__.py" in (file.name for file in _inside(node)) for node in others)


def _could_be_a_hand_in(node: Node) -> bool:
    return node.kind == "folder" or bool(_SUFFIX.search(node.name))


def _is_wrapper(folder: Node, zipped: bool, modules: list[str]) -> bool:
    """Whether a class's only folder holds the class, and is not the work of its only student."""
    inside = _inside(folder)
    names = {node.name for node in inside}
    if _MOODLE.fullmatch(folder.name) or any(f"{module}.py" in names for module in modules):
        return False
    if _canvas_names(inside, modules) or gradescope.METADATA in names or any(map(_MOODLE.fullmatch, names)):
        return True
    return zipped and sum(map(_could_be_a_hand_in, inside)) > 1


def _students_spreadsheets(files: list[Node], canvas: bool) -> list[Node]:
    """An LMS's prefix shows that what looks like a file of the staff's is a student's."""

    def has_prefix(name: str) -> bool:
        by_canvas = canvas and any(reading.has_long_numbers for reading in possible_readings(name))
        return by_canvas or bool(_MOODLE.fullmatch(name))

    return [node for node in files if _STAFF_FILE.fullmatch(node.name) and has_prefix(node.name)]


def _gathered(record: Node, nodes: list[Node]) -> list[HandIn]:
    try:
        students = _Gathered.model_validate_json(record.read(limits.TEXT_BYTES)).students
    except ValidationError as error:
        raise UserError(f"{GATHERED}: {explain_invalid(error)[0]}") from None
    found = [named_as_it_is(node) for node in nodes]
    gone = sorted(students.keys() - {hand_in.student for hand_in in found})
    found += [HandIn(student, student, []) for student in gone]
    for hand_in in found:
        if known := students.get(hand_in.student):
            hand_in.submitted_at, hand_in.problem = known.submitted_at, known.problem
            hand_in.notices = [f"Your files were taken from commit {one_line(known.commit)}."] if known.commit else []
    return found


def _fetched(files: dict[str, Node], nodes: list[Node], modules: list[str]) -> list[HandIn]:
    """Any entry that the record does not list was added by staff, and is one more student."""
    record = read_fetched(files[FETCHED].read(limits.TEXT_BYTES))
    if not record.complete:
        raise UserError("This class was only partly fetched. Run 'seqlab canvas fetch' again.")
    sizes = Counter(known.group for known in record.students.values())
    found = []
    for student, known in record.students.items():
        ids = {kind: one_line(value) for kind, value in known.ids.items()}
        uploads = [(name, files[file]) for file in known.files if file in files and (name := name_of_upload(file, ids))]
        hand_in = HandIn(
            student, student, _canvas_roots(uploads), one_line(known.name) or None, ids, known.submitted_at
        )
        hand_in.due, hand_in.flags = known.due, list(known.flags)
        if known.group and sizes[known.group] > 1:
            _share(hand_in, known.group, sizes[known.group])
        found.append(hand_in)
    listed = record.files
    return found + _moodle_or_canvas([node for node in nodes if node.name not in listed], modules)


def _gradescope(metadata: Node, nodes: list[Node]) -> Iterator[HandIn]:
    records = gradescope.read_records(metadata)
    by_name = {node.name: node for node in nodes if node.name != metadata.name}
    for folder in sorted(by_name.keys() | records.keys()):
        roots = [by_name[folder]] if folder in by_name else []
        people, time = records.get(folder, ([], ""))
        if not people:
            yield HandIn(folder, folder, roots, flags=[f"{gradescope.METADATA} names nobody for this hand-in."])
        for person in people:
            ids = {key: one_line(person[key]) for key in ("sid", "email") if person.get(key)}
            name = one_line(person.get("name", ""))
            found = HandIn(next(iter(ids.values()), f"{name}_{folder}"), f"{folder} ({name})", roots, name or None, ids)
            if len(people) > 1:
                _share(found, folder, len(people))
            _set_time(found, time)
            yield found


def _share(hand_in: HandIn, group: str, members: int) -> None:
    hand_in.group = one_line(group)
    hand_in.notices.append(f"This hand-in counts for each of the {members} members of your group.")


def _set_time(hand_in: HandIn, text: str, zone: tzinfo | None = None) -> None:
    try:
        hand_in.submitted_at = read_stamp(text, zone)
    except ValueError as error:
        hand_in.flags.append(str(error))


def _inside(folder: Node) -> list[Node]:
    try:
        return visible(folder.children(limits.NAMES)) if folder.kind == "folder" else []
    except Unreadable:
        return []  # Reading the hand-in will say why.


def _timestamp(folder: Node) -> Node | None:
    return next((node for node in _inside(folder) if node.name == "timestamp.txt" and node.kind == "file"), None)


def _is_nbgrader(top: Node, nodes: list[Node]) -> bool:
    """Anyone can put a timestamp.txt among their own files, so the shape of the whole class has to agree."""

    def collected(student: Node) -> bool:
        inside = _inside(student)
        return all(node.kind == "folder" for node in inside) and any(map(_timestamp, inside))

    if top.name == "submitted":
        return sum(map(collected, nodes)) * 2 > sum(node.kind != "folder" or bool(_inside(node)) for node in nodes)
    return len(nodes) > 1 and all(map(collected, nodes))


def _nbgrader(student: Node, assignment: Assignment) -> HandIn | None:
    inside = _inside(student)
    folder = next((node for node in inside if node.name == assignment.name), None)
    if folder is None:
        others = all(_timestamp(node) or node.name in assignment.course.names for node in inside)
        return None if student.kind == "folder" and others else named_as_it_is(student)
    found = HandIn(student.name, student.name, [folder])
    if stamp := _timestamp(folder):
        try:
            _set_time(found, text_of(stamp.read(limits.CODE_BYTES)), assignment.course.settings.timezone)
        except Unreadable as reason:
            found.flags.append(f"timestamp.txt {reason}.")
    return found


def _canvas_names(nodes: list[Node], modules: list[str]) -> dict[str, CanvasName]:
    return canvas_names(nodes, is_work=lambda file: original(file)[0].casefold() in map(str.casefold, modules))


def _moodle_or_canvas(nodes: list[Node], modules: list[str]) -> list[HandIn]:
    """Entries that neither of them named are each a student's."""
    canvas = _canvas_names(nodes, modules)
    moodle: dict[str, HandIn] = {}
    uploads: dict[str, list[tuple[CanvasName, Node]]] = defaultdict(list)
    others = []
    for node in nodes:
        if match := _MOODLE.fullmatch(node.name):
            found = _moodle_hand_in(match["name"], match["number"])
            moodle.setdefault(found.student, found).roots.append(node.named(match["file"] or "files"))
        elif name := canvas.get(node.name):
            uploads[name.student].append((name, node))
        else:
            others.append(named_as_it_is(node))
    return [*moodle.values(), *map(_canvas_hand_in, uploads.values()), *others]


def _moodle_hand_in(name: str, number: str | None) -> HandIn:
    student = f"{name}_{number}" if number else name
    return HandIn(student, student, [], one_line(name), {"moodle": number} if number else {}, group_name=one_line(name))


def _canvas_hand_in(uploads: list[tuple[CanvasName, Node]]) -> HandIn:
    first = uploads[0][0]
    ids = {"canvas_anonymous" if first.anonymous else "canvas": first.user}
    found = HandIn(first.student, first.student, _canvas_roots(uploads), ids=ids)
    found.flags = [CANVAS_LATE] if any(name.late for name, _ in uploads) else []
    return found


def _canvas_roots(uploads: list[tuple[CanvasName, Node]]) -> list[Node]:
    """Of two uploads with one name, the earlier is shown in a folder of its own."""
    roots, seen = [], set()
    for name, node in sorted(uploads, key=lambda pair: -int(pair[0].upload or 0)):
        shown = f"upload {name.upload}/{name.file}" if name.file in seen else name.file
        seen.add(name.file)
        roots.append(replace(node, name=shown, upload=Upload(int(name.upload or 0), name.file, node.name)))
    return roots
