"""Telling whose files are whose in a class folder or an LMS download."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import suppress
from copy import deepcopy
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from itertools import takewhile
from pathlib import Path
from typing import Any, Literal

import yaml
from pydantic import AwareDatetime, BaseModel, ValidationError

from seqcheck.core.manifest import MANIFEST
from seqcheck.core.text import one_line
from seqcheck.source.program import text_of
from seqlab.core.errors import UserError
from seqlab.core.files import Model, explain_invalid, read_json
from seqlab.core.times import read_stamp
from seqlab.course.folder import Assignment
from seqlab.intake import limits
from seqlab.intake.files import Node, Upload, original, visible
from seqlab.intake.limits import Unreadable
from seqlab.intake.reader import Reader
from seqlab.intake.submission import Submission
from seqlab.lms import SYSTEMS
from seqlab.lms.canvas import name_of_upload
from seqlab.lms.system import Download, Label

GATHERED, FETCHED = ".submitted.json", ".canvas.json"
_METADATA = "submission_metadata.yml"  # Gradescope's.
_METADATA_DEPTH = 4  # That of a submitter's fields.
_RECEIPT_BYTES = 4096
_STAFF_FILE = re.compile(r".*\.(csv|tsv|xlsx?|ods)|readme(\.\w+)?", re.IGNORECASE)
_SUFFIX = re.compile(r"(?<=.)\.(zip|py|ipynb)$", re.IGNORECASE)


@dataclass
class HandIn:
    """One student's part of a class. Their files stay where they are until `read`, which any thread may call."""

    who: Submission  # What is known without opening them. `scan` makes its id safe and unique.
    origin: str  # What it is called in the class.
    roots: list[Node]
    reader: Reader = field(init=False)

    def read(self, prefer: str = "") -> Submission:
        """`prefer` is the file, folder or zip to grade where there are two. One that is not there becomes a flag."""
        submission = deepcopy(self.who)
        if not submission.problem:
            self.reader.read(submission, self.roots, prefer)
        return submission


class GatheredStudent(BaseModel):
    submitted_at: AwareDatetime | None = None
    commit: str | None = None
    problem: str | None = None
    flag: str | None = None


class Gathered(BaseModel):
    """What `seqlab gather` leaves in a class folder."""

    format: Literal[1] = 1
    students: dict[str, GatheredStudent]


class FetchedStudent(BaseModel):
    name: str
    ids: dict[str, str]
    files: list[str]  # In the class folder, named as in a download.
    submitted_at: AwareDatetime
    due: AwareDatetime | None = None
    group: str | None = None
    notices: list[str] = []
    flags: list[str] = []


class Fetched(BaseModel):
    """What `seqlab canvas fetch` leaves in a class folder, of what a download's names cannot say."""

    format: Literal[1] = 1
    address: str  # Of the assignment.
    complete: bool = False
    students: dict[str, FetchedStudent]

    @property
    def files(self) -> set[str]:
        return {file for student in self.students.values() for file in student.files}


def earlier_run(out: Path, name: str, shape: type[Model], command: str) -> Model | None:
    """The record that a command left in its class folder. Any other folder that holds something is refused."""
    if not out.exists() or (out.is_dir() and not any(out.iterdir())):
        return None
    if not (out / name).is_file():
        raise UserError(f"{out} holds files that 'seqlab {command}' did not write. Choose another folder for --out.")
    return read_json(out / name, shape, "Choose another folder for --out.")


def _read_record(file: Node, shape: type[Model]) -> Model:
    try:
        return shape.model_validate_json(file.read(limits.TEXT_BYTES))
    except ValidationError as error:
        raise UserError(f"{file.name}: {explain_invalid(error)[0]}") from None


def named_as_it_is(node: Node) -> HandIn:
    return HandIn(Submission(node.name if node.kind == "folder" else _SUFFIX.sub("", node.name)), node.name, [node])


def hand_ins(top: Node, assignment: Assignment, zipped: bool) -> list[HandIn]:
    """Recognise the kind of class that a folder holds, and cut it into hand-ins."""
    children, modules = top.children(), assignment.manifest.modules
    files = {node.name: node for node in children if node.kind == "file"}
    nodes = [node for node in visible(children) if node.kind != "file" or not _STAFF_FILE.fullmatch(node.name)]
    if GATHERED in files:
        return _gathered(files[GATHERED], nodes)
    if FETCHED in files:
        return _fetched(files, nodes, assignment)
    if _METADATA in files:
        return list(_gradescope(files[_METADATA], nodes))
    if _is_one_students_work(nodes, modules):
        raise UserError(f"{one_line(top.name)} looks like one student's work, not a class. To grade it, add --one.")
    if len(nodes) == 1 and nodes[0].kind == "folder" and _is_wrapper(nodes[0], zipped, assignment):
        return hand_ins(nodes[0], assignment, zipped=False)
    if _is_nbgrader(top, nodes):
        return [found for node in nodes if (found := _nbgrader(node, assignment))]
    nodes += [node for name, node in files.items() if re.match(r"\.[^_]", name) and _SUFFIX.search(name)]
    spreadsheets = [node for node in visible(files.values()) if _STAFF_FILE.fullmatch(node.name)]
    return _from_download(nodes, spreadsheets, assignment)


def _is_one_students_work(nodes: list[Node], modules: list[str]) -> bool:
    """Whether the assignment's modules lie here with its manifest, or with nothing but helper packages."""
    wanted, names = {f"{module}.py" for module in modules}, {node.name for node in nodes}
    if not names & wanted:
        return False
    others = (node for node in nodes if node.name not in wanted and _could_be_a_hand_in(node))
    return MANIFEST in names or all("__init__.py" in (file.name for file in _inside(node)) for node in others)


def _could_be_a_hand_in(node: Node) -> bool:
    return node.kind == "folder" or bool(_SUFFIX.search(node.name))


def _is_wrapper(folder: Node, zipped: bool, assignment: Assignment) -> bool:
    """Whether a class's only folder holds the class, and is not the work of its only student."""
    inside = _inside(folder)
    names = {node.name for node in inside}
    if _labels([folder], assignment) or any(f"{module}.py" in names for module in assignment.manifest.modules):
        return False
    if _labels(inside, assignment) or _METADATA in names:
        return True
    return zipped and sum(map(_could_be_a_hand_in, inside)) > 1


def _gathered(record: Node, nodes: list[Node]) -> list[HandIn]:
    students = _read_record(record, Gathered).students
    found = [named_as_it_is(node) for node in nodes]
    gone = sorted(students.keys() - {hand_in.who.student for hand_in in found})
    found += [HandIn(Submission(student), student, []) for student in gone]
    for who in (hand_in.who for hand_in in found):
        if known := students.get(who.student):
            who.submitted_at, who.problem = known.submitted_at, known.problem
            who.notices = [f"Your files were taken from commit {one_line(known.commit)}."] if known.commit else []
            who.flags = [known.flag] if known.flag else []
    return found


def _fetched(files: dict[str, Node], nodes: list[Node], assignment: Assignment) -> list[HandIn]:
    """Any entry that the record does not list was added by staff, and is one more student."""
    record = _read_record(files[FETCHED], Fetched)
    if not record.complete:
        raise UserError("This class was only partly fetched. Run 'seqlab canvas fetch' again.")
    sizes = Counter(known.group for known in record.students.values())
    found = []
    for student, known in record.students.items():
        who = Submission(student, **known.model_dump(exclude={"files", "group"}))
        names = {file: name_of_upload(file, known.ids) for file in known.files if file in files}
        found.append(HandIn(who, student, _roots([(name.label, files[file]) for file, name in names.items() if name])))
        if known.group and sizes[known.group] > 1:
            _share(who, known.group, sizes[known.group])
    listed = record.files
    return found + _from_download([node for node in nodes if node.name not in listed], [], assignment)


def _gradescope(metadata: Node, nodes: list[Node]) -> Iterator[HandIn]:
    records = _read_metadata(metadata)
    by_name = {node.name: node for node in nodes if node.name != metadata.name}
    for folder in sorted(by_name.keys() | records.keys()):
        roots, record = [by_name[folder]] if folder in by_name else [], records.get(folder, {})
        listed, time = record.get("submitters"), record.get("created_at")
        people = [person for person in listed if isinstance(person, dict)] if isinstance(listed, list) else []
        if not people:
            yield HandIn(Submission(folder, flags=[f"{_METADATA} names nobody for this hand-in."]), folder, roots)
        for person in people:
            name, ids = _text(person.get("name")), {key: _text(person.get(key)) for key in ("sid", "email")}
            ids = {key: value for key, value in ids.items() if value}
            who = Submission(next(iter(ids.values()), f"{name}_{folder}"), name=name, ids=ids)
            if len(people) > 1:
                _share(who, folder, len(people))
            _set_time(who, _text(time.get("utc") if isinstance(time, dict) else time))
            yield HandIn(who, f"{folder} ({name})", roots)


def _read_metadata(metadata: Node) -> dict[str, dict[str, Any]]:
    """Gradescope's record of each submission, by its folder."""
    try:
        with metadata.open() as file:
            events = yaml.parse(file, yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader)
            first = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
            records = first and _yaml_value(first, events, {}, _METADATA_DEPTH)
    except yaml.YAMLError as error:
        raise UserError(f"{_METADATA} cannot be read: {' '.join(str(error).split())}") from None
    if not isinstance(records, dict):
        raise UserError(f"{_METADATA} does not list the submissions. Export them from Gradescope again.")
    return {folder: record for folder, record in records.items() if isinstance(record, dict)}


def _yaml_value(start: Any, events: Iterator[Any], anchors: dict[str, Any], depth: int) -> Any:
    """Only strings, lists and dicts, so Ruby's tags do no harm and an id keeps its leading zeros.

    Results can be most of a very large file, and nested to any depth, so nothing below `depth` is built.
    """
    if isinstance(start, yaml.AliasEvent):
        return anchors.get(start.anchor or "", "")
    value: Any = ""
    if isinstance(start, yaml.ScalarEvent):
        value = "" if not start.style and start.value in ("~", "null") else start.value
    elif depth:
        inside = takewhile(lambda event: not isinstance(event, yaml.CollectionEndEvent), events)
        value = [_yaml_value(event, events, anchors, depth - 1) for event in inside]
        if isinstance(start, yaml.MappingStartEvent):  # Ruby writes its keys as `:name`.
            value = {key.lstrip(":"): item for key, item in zip(value[::2], value[1::2]) if isinstance(key, str)}
    else:
        still_open = 1
        while still_open:
            event = next(events)
            still_open += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
            if isinstance(event, yaml.ScalarEvent):  # A time is often first written inside the results.
                _yaml_value(event, events, anchors, 0)
    if start.anchor:
        anchors[start.anchor] = value
    return value


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _share(who: Submission, group: str, members: int) -> None:
    who.group = one_line(group)
    who.notices.append(f"This hand-in counts for each of the {members} members of your group.")


def _set_time(who: Submission, text: str, zone: tzinfo | None = None) -> None:
    try:
        who.submitted_at = read_stamp(text, zone)
    except ValueError as error:
        who.flags.append(str(error))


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
    found = HandIn(Submission(student.name), student.name, [folder])
    if stamp := _timestamp(folder):
        try:
            _set_time(found.who, text_of(stamp.read(limits.CODE_BYTES)), assignment.course.settings.timezone)
        except Unreadable as reason:
            found.who.flags.append(f"timestamp.txt {reason}.")
    return found


def _labels(nodes: list[Node], assignment: Assignment) -> dict[str, Label | None]:
    """What the systems' names say of each entry that one of them named. None stands for a file of the system's own."""
    files = {node.name: node for node in nodes if node.kind == "file"}
    modules = {module.casefold() for module in assignment.manifest.modules}

    def read(name: str) -> str:
        with suppress(Unreadable), files[name].open() as file:
            return text_of(file.read(_RECEIPT_BYTES))
        return ""

    def is_work(file: str) -> bool:
        return original(file)[0].casefold() in modules

    labels: dict[str, Label | None] = {}
    for system in SYSTEMS:
        unnamed_files = [name for name in files if name not in labels]
        unnamed_folders = [node.name for node in nodes if node.kind != "file" and node.name not in labels]
        download = Download(unnamed_files, unnamed_folders, read, is_work, assignment.course.settings.timezone)
        if found := system.read_download(download):
            labels |= dict.fromkeys(system.own_files) | dict(found)
    return labels


def _from_download(nodes: list[Node], spreadsheets: list[Node], assignment: Assignment) -> list[HandIn]:
    """An entry that no system named is a student's, unless it is a spreadsheet, which is then the staff's."""
    labels = _labels(nodes, assignment)
    if labels and spreadsheets:
        labels = _labels([*nodes, *spreadsheets], assignment) | labels
    entries: dict[str, list[tuple[Label, Node]]] = defaultdict(list)
    holders: dict[int, set[str]] = defaultdict(set)  # Of each numbered file.
    for node in [*nodes, *spreadsheets]:
        if label := labels.get(node.name):
            entries[label.student].append((label, node))
            holders[label.upload] |= {label.student} if label.upload else set()
    found = []
    for own in entries.values():
        found.append(hand_in := _labelled(own, assignment))
        if shared := [label.upload for label, _ in own if len(holders[label.upload]) > 1]:
            _share(hand_in.who, f"Group with file {min(shared)}", len(holders[min(shared)]))
    return found + [named_as_it_is(node) for node in nodes if node.name not in labels]


def _labelled(entries: list[tuple[Label, Node]], assignment: Assignment) -> HandIn:
    """One student's entries. Their time is that of the latest attempt with any files."""
    work = [(label, node) for label, node in entries if label.file is not None]
    latest = max((label for label, _ in work or entries), key=lambda label: label.attempt)
    who = Submission(latest.student, name=latest.name, ids=latest.ids, submitted_at=latest.time)
    who.flags = list(dict.fromkeys(label.flag for label, _ in entries if label.flag))
    settings = assignment.course.settings
    if latest.attempt and not latest.time and not settings.timezone and assignment.name in settings.due:
        who.flags.append("The download's times name no time zone. Set timezone in seqlab.toml.")
    return HandIn(who, latest.student, _roots(work))


def _roots(entries: list[tuple[Label, Node]]) -> list[Node]:
    """The latest first. An earlier attempt, or the earlier of two uploads with one name, has a folder of its own."""
    attempts = sorted({label.attempt for label, _ in entries})
    roots, seen = [], set()
    for label, entry in sorted(entries, key=lambda pair: (pair[0].attempt, pair[0].upload), reverse=True):
        is_earlier = label.attempt != attempts[-1]
        number = attempts.index(label.attempt) + 1 if label.attempt else label.upload
        for node in [entry.named(label.file)] if label.file else _inside(entry) or [entry]:
            folder = f"attempt {number}/" * is_earlier or f"upload {number}/" * bool(number and node.name in seen)
            seen.add(node.name)
            upload = Upload(number, node.name, entry.name, is_earlier)
            roots.append(replace(node, name=folder + node.name, upload=upload))
    return roots
