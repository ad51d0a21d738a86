"""Digests that say whether a stored result is still the one that grading would give, and if not, why."""

import functools
import hashlib
import os
import stat
from dataclasses import replace
from pathlib import Path

from seqcheck.core.manifest import MANIFEST
from seqlab.core.package import tool_files
from seqlab.course.explanations import EXPLANATIONS
from seqlab.course.folder import Assignment
from seqlab.course.settings import SETTINGS

Key = dict[str, str]  # A digest of each thing that a score depends on.
REASONS = {
    "tool": "seqlab has changed",
    "suite": "the tests, solutions, points or near_miss shares have changed",
    "seed": "the seed has changed",
    "voids": "the voided tests have changed",
    "work": "the hand-in has changed",
}
_NOT_GRADED_WITH = (SETTINGS, MANIFEST, EXPLANATIONS, "by_hand.py", ".md")
_LARGEST_READ = 2**26  # In bytes. A larger file is known by its size and its time.


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:20]


@functools.cache
def tool_key() -> str:
    return digest(
        [(name, hashlib.sha256(data).digest()) for name, data in tool_files().items() if name.endswith(".py")]
    )


def suite_key(assignment: Assignment) -> str:
    """The tests, solutions, alternatives and catalogue, as the course has tailored them. Not prose, nor the policy."""
    files = {name: data for name, data in assignment.course_files().items() if not name.endswith(_NOT_GRADED_WITH)}
    manifest = replace(assignment.manifest, written=[])
    return digest(files, manifest, assignment.given, assignment.course.settings.near_miss)


def setting_key(assignment: Assignment, voids: list[str]) -> Key:
    """All but the hand-in. Nothing about the machine is in it, so staff on different systems share their results."""
    seed = digest(assignment.course.seed)
    return {"tool": tool_key(), "suite": suite_key(assignment), "seed": seed, "voids": digest(voids)}


def show_key(key: Key) -> str:
    return " ".join(f"{part}:{value}" for part, value in key.items())


def read_key(text: str) -> Key:
    """That of an earlier seqlab has no parts, and so differs in all of them."""
    return {part: value for part, _, value in (word.partition(":") for word in text.split()) if value}


def why_outdated(stored: str, key: Key) -> str:
    """The first of the parts of `key` in which a stored key differs, in words. Empty if there is none."""
    known = read_key(stored)
    return next((REASONS[part] for part, value in key.items() if known.get(part) != value), "")


def source_key(source: Path) -> str:
    """A digest of a class folder or a download, which tells whether there is new work in it."""
    if source.is_file():
        return digest(_file_key(str(source)))
    found = []
    for folder, inner, names in os.walk(source):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__pycache__")))
        place = os.path.relpath(folder, source)
        found.append((place, [(name, _file_key(f"{folder}/{name}")) for name in sorted(names) if name != ".DS_Store"]))
    return digest(found)


def _file_key(path: str) -> object:
    try:
        about = os.stat(path)  # noqa: PTH116 - A class has thousands of files, and making a Path is most of the cost.
        if about.st_size > _LARGEST_READ or not stat.S_ISREG(about.st_mode):
            return about.st_size, about.st_mtime_ns
        with open(path, "rb") as file:  # noqa: PTH123
            return hashlib.sha256(file.read()).hexdigest()
    except OSError:
        return None
