def is_leap(year: int) -> bool:
    """Say whether a Gregorian year, from 1 on, has 366 days. `is_leap(2024)` is True."""
    ### BEGIN SOLUTION
    return year % 4 == 0 and (year % 100 != 0 or year % 400 == 0)
    ### END SOLUTION
