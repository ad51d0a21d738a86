"""The two ways in which a command fails."""

import importlib.util


class UserError(Exception):
    """Something that the user can put right. The text says what and where. Exit code 2."""


class GraderFault(Exception):
    """The grader or a suite broke. It is never recorded as a student's score. Exit code 3."""


def require_extra(module: str, extra: str, requirement: str) -> None:
    if importlib.util.find_spec(module) is None:
        raise UserError(f"This needs the optional '{extra}' extra. Install it with: pip install '{requirement}'")
