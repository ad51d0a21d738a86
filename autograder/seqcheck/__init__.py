"""The student's kit, and the vocabulary in which tests are written."""

from seqcheck import _path  # noqa: F401 - First, so that a student's random.py shadows nothing below.
from seqcheck.core.checks import expect, expect_error, expect_unchanged, fail, inside, plain
from seqcheck.core.suite import exercise, smallest
from seqcheck.explain.cases import case, scenario
from seqcheck.explain.probes import call

__all__ = [
    "call",
    "case",
    "exercise",
    "expect",
    "expect_error",
    "expect_unchanged",
    "fail",
    "inside",
    "plain",
    "scenario",
    "smallest",
]
