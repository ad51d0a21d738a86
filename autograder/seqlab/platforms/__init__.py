"""Other people's systems: nbgrader, Gradescope, Canvas's API, and `export` for the gradebooks that `lms` knows.

It may import every package but `cli` and `authoring`.
"""
