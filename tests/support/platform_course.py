"""A small course for the tests of nbgrader and Gradescope: two modules, a secret helper and a written question."""

from seqlab.core.files import write_tree
from seqlab.course.folder import Course

YEARS = '''"""Leap years."""

### BEGIN SOLUTION
def _secret_divides(divisor, year):
    return year % divisor == 0
### END SOLUTION


def is_leap(year):
    """Say whether a year has 366 days."""
    ### BEGIN SOLUTION
    return _secret_divides(4, year) and (not _secret_divides(100, year) or _secret_divides(400, year))
    ### END SOLUTION
'''
DAYS = '''"""Lengths of years."""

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
'''
FILES = {
    "seqlab.toml": "format = 1\nnear_miss = false\n",
    "solutions/seed.txt": "secret_seed\n",
    "solutions/dates/years.py": YEARS,
    "solutions/dates/days.py": DAYS,
    "assignments/dates/README.md": "# Dates\n\nCount the days.\n",
    "assignments/dates/units.py": "COMMON = 365\n",
    "assignments/dates/experiment.py": "from days import days_in\n\nprint('A leap year has', days_in(2024))\n",
    "assignments/dates/assignment.toml": """
format = 1
title = "Dates"
limits = { search_work = 100_000 }
exercises = [
    { name = "is_leap", module = "years", points = 10 },
    { name = "days_in", module = "days", points = 5, needs = ["is_leap"] },
]
written = [{ name = "why", points = 3, prompt = "Why are there leap years?" }]
""",
    "assignments/dates/tests/test_dates.py": '''
from seqcheck import exercise, expect

@exercise("is_leap")
def test_leap(student):
    """2024 and 2025"""
    expect([student.is_leap(2024), student.is_leap(2025)], [True, False])

@exercise("days_in")
def test_days(student):
    """The days of 2024"""
    expect(student.days_in(2024), 366)
''',
    "solutions/dates/hidden/test_dates.py": '''
from calendar import isleap as secret_oracle

from seqcheck import exercise, expect

@exercise("is_leap", weight=3)
def test_ordinary(student):
    """Ordinary years"""
    expect([student.is_leap(1996), student.is_leap(1997)], [True, False])

@exercise("is_leap")
def test_centuries(student):
    """Centuries"""
    for year in (987600, 987700):
        expect(student.is_leap(year), secret_oracle(year))

@exercise("days_in")
def test_days(student):
    """Other years"""
    expect([student.days_in(1996), student.days_in(1997)], [366, 365])
''',
}
SECRETS = ("secret_divides", "secret_extra", "secret_oracle", "secret_seed", "987700")
RIGHT = {
    "is_leap": "def is_leap(year):\n    return year % 400 == 0 if year % 100 == 0 else year % 4 == 0\n",
    "days_in": "def days_in(year):\n    return 366 if is_leap(year) else 365\n",
}
NO_CENTURIES = "def is_leap(year):\n    return year % 4 == 0\n"  # It loses 2 of the 15 points.


def make_course(root):
    write_tree(root, {name: text.encode() for name, text in FILES.items()})
    return Course(root)


def modules(is_leap=RIGHT["is_leap"], days_in=RIGHT["days_in"]):
    return {"years.py": is_leap.encode(), "days.py": f"from years import is_leap\n{days_in}".encode()}
