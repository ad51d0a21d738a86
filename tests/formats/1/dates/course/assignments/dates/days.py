"""Lengths of years."""

from units import COMMON
from years import (
    is_leap,
)


def days_in(year):
    """Count the days of a year."""
    raise NotImplementedError
