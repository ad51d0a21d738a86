from seqcheck import exercise, expect


@exercise("is_leap")
def test_example(student):
    """2024 is a leap year and 2025 is not"""
    expect(student.is_leap(2024), True)
    expect(student.is_leap(2025), False)
