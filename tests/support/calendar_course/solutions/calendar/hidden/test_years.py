import datetime

from seqcheck import exercise, expect


def check(student, year):
    expect(student.is_leap(year), datetime.date(year, 12, 31).timetuple().tm_yday == 366)


@exercise("is_leap", weight=3)
def test_any_year(student, rng):
    """Ordinary years"""
    for year in 4 * rng.integers(1, 2000, 20) + 1:
        check(student, int(year))
    check(student, 1996)


@exercise("is_leap")
def test_centuries(student):
    """Years that end in 00"""
    for year in range(100, 3000, 100):
        check(student, year)
