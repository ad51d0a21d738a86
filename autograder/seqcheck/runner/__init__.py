"""Running the visible tests on the student's own machine, and the report of that run.

It may import `explain`, `source` and `core`.
"""
