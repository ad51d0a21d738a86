"""From an autograded score to a total: the roster, due dates, staff's rulings, and the term.

It may import `intake`, `course` and `core`.
"""
