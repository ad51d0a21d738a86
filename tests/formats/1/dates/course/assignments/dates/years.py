"""Leap years."""


def is_leap(year):
    """Say whether a year has 366 days."""
    raise NotImplementedError
