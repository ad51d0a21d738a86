"""The five-minute check: a sheet for each student, and a key for staff.

An assignment's `by_hand.py` imports the names below. `sheets` puts the sheets together, and `pages` writes them.
"""

from seqlab.integrity.check.problems import Problem, Table, problem, tiny_call

__all__ = ["Problem", "Table", "problem", "tiny_call"]
