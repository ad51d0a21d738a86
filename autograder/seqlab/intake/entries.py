"""The hand-ins of a class, each under an id of its own. Nothing is unpacked to disk."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.text import one_line
from seqlab.core.errors import UserError
from seqlab.course.folder import Assignment
from seqlab.intake.files import DiskNode, Node, open_zip
from seqlab.intake.layouts import HandIn, hand_ins, named_as_it_is
from seqlab.intake.limits import Unreadable
from seqlab.intake.reader import Reader
from seqlab.intake.submission import Submission

_RESERVED = ("grades.csv", "report.html", "record.json", "history")
_ID_BYTES = 200
_FORBIDDEN = r'[/\\:*?"<>|]|[. ]$' if os.name == "nt" else r"[/\\]"


@dataclass(frozen=True, slots=True)
class Entry:
    """A student of a class. Their files stay where they are until `read`, which any thread may call."""

    student: str
    _hand_in: HandIn
    _reader: Reader
    _prefer: str | None = None

    def unread(self) -> Submission:
        """Who this is, and when they handed in, without opening any of their files."""
        found = self._hand_in
        return Submission(
            self.student,
            name=found.name,
            ids=dict(found.ids),
            submitted_at=found.submitted_at,
            notices=list(found.notices),
            flags=list(found.flags),
            problem=found.problem,
            group=found.group,
            due=found.due,
            uploads=list(dict.fromkeys(root.upload.name_in_download for root in found.roots if root.upload.number)),
        )

    def read(self, prefer: str | None = None) -> Submission:
        """`prefer` is this student's file, as for `scan`."""
        submission = self.unread()
        if not submission.problem:
            self._reader.read(submission, self._hand_in.roots, prefer or self._prefer)
        return submission


def scan(path: Path, assignment: Assignment, *, prefer: Mapping[str, str] | None = None) -> list[Entry]:
    """The students of a class folder or an LMS download, in the order of their ids.

    `prefer` gives, by a student's id, the file, folder or zip to grade where there are two. One that the student does
    not have becomes a flag on their submission.
    """
    top: Node = _named(path)
    zipped = top.kind == "file"
    try:
        if top.kind == "special" or (zipped and path.suffix.lower() in (".py", ".ipynb")):
            raise Unreadable("is not a class folder or a zip. To grade one hand-in, add --one")
        found = hand_ins(open_zip(path.stem, path) if zipped else top, assignment, zipped)
    except Unreadable as reason:
        raise UserError(f"{path} {reason}.") from None
    if not found:
        raise UserError(f"There are no hand-ins for {assignment.name} in {path}.")
    return _entries(found, Reader(assignment), prefer or {})


def read_one(
    path: Path, assignment: Assignment, student: str | None = None, *, prefer: Mapping[str, str] | None = None
) -> Submission:
    """Read one hand-in: a folder, a zip, a module or a notebook."""
    hand_in = named_as_it_is(_named(path))
    hand_in.student = student or hand_in.student
    return _entries([hand_in], Reader(assignment), prefer or {})[0].read()


def _entries(found: list[HandIn], reader: Reader, prefer: Mapping[str, str]) -> list[Entry]:
    files = {folded(student): file for student, file in prefer.items()}
    by_id = sorted(_identify(found).items())
    return [Entry(student, hand_in, reader, files.get(folded(student))) for student, hand_in in by_id]


def _named(path: Path) -> Node:
    """What the user named. Unlike anything below it, it may be a link."""
    try:
        return DiskNode.at(path.resolve()).named(Path(os.path.abspath(path)).name)  # noqa: PTH100
    except (OSError, RuntimeError):
        raise UserError(f"There is no file or folder {path}.") from None


def safe_id(name: str) -> str:
    """A name that can be a folder beside the class's reports."""
    name = re.sub(rf"{_FORBIDDEN}|^\.|^\s*$", "_", one_line(name, len(name)))
    name = name.encode()[:_ID_BYTES].decode(errors="ignore")
    return f"{name}_" if folded(name) in _RESERVED else name


def folded(name: str) -> str:
    """A name as a case-blind disk sees it."""
    return unicodedata.normalize("NFKC", name).casefold()


def _identify(found: list[HandIn]) -> dict[str, HandIn]:
    """Give each hand-in an id. Where several want one, a folder keeps it, and the rest get a suffix."""
    claims = defaultdict(list)
    for hand_in in sorted(found, key=lambda h: (h.origin != h.student, h.origin)):
        claims[folded(safe_id(hand_in.student))].append(hand_in)
    taken = set(claims)
    ids = {}
    for rivals in claims.values():
        for hand_in in rivals:
            student = safe_id(hand_in.student)
            while hand_in is not rivals[0] and folded(student) in taken:
                student += "~" + hashlib.sha256(ascii(hand_in.origin).encode()).hexdigest()[:6]
            taken.add(folded(student))
            ids[student] = hand_in
            if len(rivals) > 1:
                names = ", ".join(one_line(rival.origin) for rival in rivals[:5])
                hand_in.flags.append(f"Several hand-ins have this id: {names}. This is {one_line(hand_in.origin)}.")
    return ids
