"""Leap years."""

### BEGIN SOLUTION
def _secret_divides(divisor, year):
    return year % divisor == 0
### END SOLUTION


def is_leap(year):
    """Say whether a year has 366 days."""
    ### BEGIN SOLUTION
    return _secret_divides(4, year) and (not _secret_divides(100, year) or _secret_divides(400, year))
    ### END SOLUTION
