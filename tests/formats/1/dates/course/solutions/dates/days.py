"""Lengths of years."""

from units import COMMON
from years import (
    is_leap,
)


def days_in(year):
    """Count the days of a year."""
    ### BEGIN SOLUTION
    secret_extra = int(is_leap(year))
    return COMMON + secret_extra
    ### END SOLUTION
