"""A pytest plugin that leaves out the tests of optional exercises, so that pytest alone runs what seqlab grades."""

import pytest

from seqcheck.core.suite import exercise_of
from seqcheck.runner.session import RUN


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    optional = {exercise.name for exercise in config.stash[RUN].manifest.exercises if exercise.optional}
    items[:] = [item for item in items if exercise_of(item) not in optional]
