"""Digests that say whether a stored result is still the one that grading would give."""

import functools
import hashlib
import importlib.metadata
from contextlib import suppress
from pathlib import Path

from seqcheck.manifest import package_names
from seqlab.course import Assignment
from seqlab.settings import SETTINGS


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


def tool_files() -> dict[str, bytes]:
    """Both packages as they are running now, without the bundled course."""
    root = Path(__file__).resolve().parent.parent
    paths = [path.relative_to(root) for name in ("seqcheck", "seqlab") for path in sorted((root / name).rglob("*"))]
    kept = [path for path in paths if (root / path).is_file() and not {"bundled", "__pycache__"} & set(path.parts)]
    return {path.as_posix(): (root / path).read_bytes() for path in kept}


@functools.cache
def tool_key() -> str:
    return digest({name: content for name, content in tool_files().items() if name.endswith(".py")})


def setting_key(assignment: Assignment, isolation: str) -> str:
    """Everything but the submission: the suite, the seed, the tool and the libraries. Not prose, nor the policy."""
    files = assignment.course_files().items()
    suite = {
        name: data
        for name, data in files
        if name != SETTINGS and not name.endswith(".md") and "/alternatives/" not in name
    }
    versions = []
    for name in package_names(assignment.manifest.requires):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions.append(importlib.metadata.version(name))
    return digest(suite, assignment.course.seed, isolation, tool_key(), versions)
