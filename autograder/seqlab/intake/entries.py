"""The hand-ins of a class, each under an id of its own. Nothing is unpacked to disk."""

import hashlib
import os
import re
import unicodedata
from collections import defaultdict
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


def scan(path: Path, assignment: Assignment) -> list[HandIn]:
    """The students of a class folder or an LMS download, in the order of their ids."""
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
    return _ready(found, Reader(assignment))


def read_one(path: Path, assignment: Assignment, student: str | None = None, prefer: str = "") -> Submission:
    """Read one hand-in: a folder, a zip, a module or a notebook."""
    hand_in = named_as_it_is(_named(path))
    hand_in.who.student = student or hand_in.who.student
    return _ready([hand_in], Reader(assignment))[0].read(prefer)


def _ready(found: list[HandIn], reader: Reader) -> list[HandIn]:
    """What every kind of class needs: an id for each hand-in, and names that are fit to show."""
    _identify(found)
    for hand_in in found:
        who, hand_in.reader = hand_in.who, reader
        who.name, who.ids = one_line(who.name or "") or None, {kind: one_line(id) for kind, id in who.ids.items()}
        who.uploads = list(dict.fromkeys(root.upload.name_in_download for root in hand_in.roots if root.upload.number))
    return sorted(found, key=lambda hand_in: hand_in.who.student)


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


def _identify(found: list[HandIn]) -> None:
    """Give each hand-in an id. Where several want one, a folder keeps it, and the rest get a suffix."""
    claims = defaultdict(list)
    for hand_in in sorted(found, key=lambda h: (h.origin != h.who.student, h.origin)):
        claims[folded(safe_id(hand_in.who.student))].append(hand_in)
    taken = set(claims)
    for rivals in claims.values():
        for hand_in in rivals:
            student = safe_id(hand_in.who.student)
            while hand_in is not rivals[0] and folded(student) in taken:
                student += "~" + hashlib.sha256(ascii(hand_in.origin).encode()).hexdigest()[:6]
            taken.add(folded(student))
            hand_in.who.student = student
            if len(rivals) > 1:
                names = ", ".join(one_line(rival.origin) for rival in rivals[:5])
                hand_in.who.flags.append(f"Several hand-ins have this id: {names}. This is {one_line(hand_in.origin)}.")
