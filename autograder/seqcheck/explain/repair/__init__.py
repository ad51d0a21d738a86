"""Finding the faulty line: edit a student's function until it gives the right results.

`rules`, `statements` and `borrowing` list the edits, `workbench` applies them, `running` tries them, and `search`
decides what to try next. `kinds` rules out senseless edits, from the values that `reporting` lets it see. `crashes`
covers code that no edit mends. None of it knows the subject of an exercise.
"""
