"""Digests that say whether a stored result is still the one that grading would give, and if not, why."""

import functools
import hashlib
import os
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
_READ_BYTES = 2**22  # Of each file of a class folder. No hand-in's code is longer.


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
    """A digest of a class folder or a download, by which `status` tells that there is new work in it."""
    if source.is_file():
        with source.open("rb") as file:
            return digest(hashlib.file_digest(file, "sha256").digest())
    found = []
    for folder, inner, names in os.walk(source):
        inner[:] = sorted(name for name in inner if not name.startswith((".", "__pycache__")))
        for path in (Path(folder, name) for name in sorted(names) if name != ".DS_Store"):
            if path.is_file() and not path.is_symlink() and os.access(path, os.R_OK):
                with path.open("rb") as file:
                    start = hashlib.sha256(file.read(_READ_BYTES)).digest()
                found.append((path.relative_to(source).as_posix(), path.stat().st_size, start))
    return digest(found)
