"""Finding the faulty line: edit a student's function until it gives the right results.

`rules`, `statements` and `borrowing` list the edits, `workbench` applies them, `running` tries them, and `search`
decides what to try next. `crashes` covers code that no edit mends. None of it knows the subject of an exercise.
"""
