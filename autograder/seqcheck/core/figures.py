"""Figures that tests record beside their verdicts, by which a class can be ranked."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple, SupportsFloat


class Measured(NamedTuple):
    value: float
    lowest_first: bool


_collectors: list[dict[str, Measured]] = []


def measure(name: str, value: SupportsFloat, *, lowest_first: bool = False) -> None:
    """Record a figure for this test's exercise. It changes no score, and stays even if the test then fails.

    The highest value ranks first, unless `lowest_first`. NaN and infinities are left out. Only grading keeps figures.
    """
    number = float(value)
    if _collectors and math.isfinite(number):
        _collectors[-1][str(name)] = Measured(number, bool(lowest_first))


@contextmanager
def collecting_figures() -> Iterator[dict[str, Measured]]:
    """What is measured meanwhile, by name. Of two values with one name, the later stands."""
    _collectors.append({})
    try:
        yield _collectors[-1]
    finally:
        _collectors.pop()
