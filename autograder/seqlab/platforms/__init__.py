"""Other people's systems: nbgrader, Gradescope, and the gradebooks of Canvas and Moodle.

It may import every package but `cli` and `authoring`.
"""
