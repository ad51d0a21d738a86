"""From an autograded score to a total: the roster, due dates, rulings, rubrics, markers' files and the term.

It may import `intake`, `course` and `core`.
"""
