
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
