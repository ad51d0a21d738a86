from years import is_leap
def days_in(year):
    return 366 if is_leap(year) else 365
