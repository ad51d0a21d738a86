"""The student's kit, and the vocabulary in which tests are written."""

from seqcheck import _path  # noqa: F401 - First, so that a student's random.py shadows nothing below.
from seqcheck.checks import expect, expect_error, expect_unchanged, fail, inside, plain
from seqcheck.probes import call
from seqcheck.suite import exercise, smallest

__all__ = ["call", "exercise", "expect", "expect_error", "expect_unchanged", "fail", "inside", "plain", "smallest"]
