"""Digests that say whether a stored result is still the one that grading would give."""

import functools
import hashlib
import importlib.metadata
from contextlib import suppress

from seqcheck.core.manifest import MANIFEST, package_names
from seqlab.core.package import tool_files
from seqlab.course.folder import Assignment
from seqlab.course.settings import SETTINGS


def digest(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()


@functools.cache
def tool_key() -> str:
    return digest({name: content for name, content in tool_files().items() if name.endswith(".py")})


def setting_key(assignment: Assignment, isolation: str) -> str:
    """Everything but the submission: the suite, its tailoring, the seed, the tool and the libraries.

    Not prose, nor the policy.
    """
    suite = {
        name: data
        for name, data in assignment.course_files().items()
        if not name.endswith((SETTINGS, MANIFEST, ".md")) and "/alternatives/" not in name
    }
    tailored = assignment.manifest, assignment.given, assignment.stubs
    versions = []
    for name in package_names(assignment.manifest.requires):
        with suppress(importlib.metadata.PackageNotFoundError):
            versions.append(importlib.metadata.version(name))
    return digest(
        suite, tailored, assignment.course.settings.near_miss, assignment.course.seed, isolation, tool_key(), versions
    )
