from years import is_leap
def days_in(year):
    raise NotImplementedError
