"""From an autograded score to a total: the roster, due dates and staff's rulings.

It may import `intake`, `course` and `core`.
"""
