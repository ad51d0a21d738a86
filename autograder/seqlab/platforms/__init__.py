"""Other people's systems: nbgrader, Gradescope, and the gradebooks and feedback of Canvas and Moodle.

It may import every package but `cli` and `authoring`.
"""
