"""Telling whose files are whose in a class folder or an LMS download."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Literal

from pydantic import AwareDatetime, BaseModel, ValidationError

from seqcheck.core.manifest import MANIFEST
from seqcheck.core.text import one_line
from seqcheck.source.program import text_of
from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid
from seqlab.course.folder import Assignment
from seqlab.intake import gradescope, limits
from seqlab.intake.limits import Unreadable
from seqlab.intake.nodes import Node, visible

GATHERED = ".submitted.json"
CANVAS_LATE = "Canvas marks this hand-in as late."
_MOODLE = re.compile(r"(.*?)(?:_(\d+))?_assignsubmission_[a-z]+_?(.*)", re.DOTALL)
_CANVAS = [  # A name may end in digits, as in team_7, so long numbers are tried first.
    re.compile(pattern, re.IGNORECASE | re.DOTALL)
    for pattern in (
        r"(?P<late>late_)?(?P<name>anon)_(?P<id>[a-z0-9]+)_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)",
        r"(?P<name>\S*?)(?P<late>_late)?_(?P<id>\d{3,})_(?P<upload>\d{3,})_(?P<file>.+)",
        r"(?P<name>\S*?)(?P<late>_late)?_(?P<id>\d+)_(?:(?P<upload>\d+)_|(?=(?:text|link)\.html$))(?P<file>.+)",
    )
]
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
    children = top.children()
    files = {node.name: node for node in children if node.kind == "file"}
    nodes = [node for node in visible(children) if node.kind != "file" or not _STAFF_FILE.fullmatch(node.name)]
    if GATHERED in files:
        return _gathered(files[GATHERED], nodes)
    if gradescope.METADATA in files:
        return list(_gradescope(files[gradescope.METADATA], nodes))
    modules = {f"{module}.py" for module in assignment.manifest.modules}
    code = {node.name for node in nodes if node.kind == "folder" or _SUFFIX.search(node.name)}
    if code & modules and (MANIFEST in files or code <= modules):
        raise UserError(f"{one_line(top.name)} looks like one student's work, not a class. To grade it, add --one.")
    if len(nodes) == 1 and nodes[0].kind == "folder" and _is_wrapper(nodes[0], zipped, modules):
        return hand_ins(nodes[0], assignment, zipped=False)
    if _is_nbgrader(top, nodes):
        return [found for node in nodes if (found := _nbgrader(node, assignment))]
    nodes += [node for name, node in files.items() if re.match(r"\.[^_]", name) and _SUFFIX.search(name)]
    canvas = bool(_canvas_names(nodes))
    for name, node in files.items():  # An LMS's prefix shows that a spreadsheet is a student's.
        if _STAFF_FILE.fullmatch(name) and (_MOODLE.fullmatch(name) or (canvas and _CANVAS[1].fullmatch(name))):
            nodes += visible([node])
    return _moodle_or_canvas(nodes)


def _is_wrapper(folder: Node, zipped: bool, modules: set[str]) -> bool:
    """Whether a class's only folder holds the class, and is not the work of its only student."""
    inside = _inside(folder)
    if _MOODLE.fullmatch(folder.name) or any(node.name in modules for node in inside):
        return False
    if _canvas_names(inside) or any(_MOODLE.fullmatch(n.name) or n.name == gradescope.METADATA for n in inside):
        return True
    return zipped and sum(node.kind == "folder" or bool(_SUFFIX.search(node.name)) for node in inside) > 1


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
                found.notices.append(f"This hand-in counts for each of the {len(people)} members of your group.")
            _set_time(found, time)
            yield found


def _set_time(hand_in: HandIn, text: str) -> None:
    """nbgrader and Gradescope both write UTC, or an offset."""
    try:
        time = datetime.fromisoformat(re.sub(r" (?=[+-])", "", re.sub(r" ?(UTC|GMT|Z)$", "Z", text.strip()[:100])))
        hand_in.submitted_at = (time if time.tzinfo else time.replace(tzinfo=UTC)).astimezone(UTC)
    except (ValueError, OverflowError):
        hand_in.flags.append(f"The time of this hand-in cannot be read: '{one_line(text.strip(), 60)}'.")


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
            _set_time(found, text_of(stamp.read(limits.CODE_BYTES)))
        except Unreadable as reason:
            found.flags.append(f"timestamp.txt {reason}.")
    return found


def _canvas_names(nodes: list[Node]) -> dict[str, re.Match[str]]:
    """The entries that Canvas named, if this is its download. There each user and upload has a number of its own."""
    matches = {node.name: next(filter(None, (p.fullmatch(node.name) for p in _CANVAS)), None) for node in nodes}
    found = {name: match for name, match in matches.items() if match}
    files = [found[node.name] for node in nodes if node.kind == "file" and node.name in found]
    uploads = [(match["id"], match["upload"]) for match in files if match["upload"]]
    most = bool(files) and len(found) * 2 >= len(nodes)
    most &= len({match["id"] for match in files}) == len({(match["id"], match["name"]) for match in files})
    return found if most and len(set(uploads)) == len(uploads) else {}


def _moodle_or_canvas(nodes: list[Node]) -> list[HandIn]:
    canvas = _canvas_names(nodes)
    people: dict[str, HandIn] = {}
    others = []
    for node in nodes:
        if match := _MOODLE.fullmatch(node.name):
            student, name = "_".join(filter(None, match.group(1, 2))), one_line(match[1])
            new = HandIn(student, student, [], name, {"moodle": match[2]} if match[2] else {}, group_name=name)
            people.setdefault(student, new).roots.append(node.named(match[3] or "files"))
        elif match := canvas.get(node.name):
            student = f"{match['name']}_{match['id']}"
            key = "canvas_anonymous" if match.re is _CANVAS[0] else "canvas"
            found = people.setdefault(student, HandIn(student, student, [], ids={key: match["id"]}))
            found.roots.append(node.named(match["file"]))
            if match["late"]:
                found.flags = [CANVAS_LATE]
        else:
            others.append(named_as_it_is(node))
    return [*people.values(), *others]
