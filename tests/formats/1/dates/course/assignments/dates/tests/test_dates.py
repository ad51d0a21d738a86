
from seqcheck import exercise, expect

@exercise("is_leap")
def test_leap(student):
    """2024 and 2025"""
    expect([student.is_leap(2024), student.is_leap(2025)], [True, False])

@exercise("days_in")
def test_days(student):
    """The days of 2024"""
    expect(student.days_in(2024), 366)
