"""The two ways in which a command fails, and the lists in what it says."""

import importlib.util
from collections.abc import Collection


class UserError(Exception):
    """Something that the user can put right. The text says what and where. Exit code 2."""


class GraderFault(Exception):
    """The grader or a suite broke. It is never recorded as a student's score. Exit code 3."""


def require_extra(module: str, extra: str, requirement: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UserError(f"This needs the optional '{extra}' extra. Install it with: pip install '{requirement}'")


def some(students: Collection[str]) -> str:
    """A few names, for one line of a message."""
    return ", ".join(sorted(students)[:5]) + (f" and {len(students) - 5:,} more" if len(students) > 5 else "")


def first_few(lines: list[str], most: int = 20) -> list[str]:
    return lines[:most] + [f"And {len(lines) - most} more."] * (len(lines) > most)
