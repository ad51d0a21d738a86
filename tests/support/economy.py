"""Ways to keep the default run short."""

import pytest

from seqlab.course.settings import NO_LADDER


def without_search(grader):
    """For a test that is not about faulty lines. The search for them costs seconds for each failed exercise."""
    grader.search, grader.near_miss = False, NO_LADDER
    return grader


def slow(*values):
    """A case of `parametrize` that is left to `make test-slow`."""
    return pytest.param(*values, marks=pytest.mark.slow)
