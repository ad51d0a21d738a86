"""Finding a patch: changing a student's code a little until it gives the right results.

`typos` mends the text as a reader would. `rules`, `expressions` and `statements` list the mutations of a function, and
`search` decides which to try next. None of it knows the subject of an exercise.
"""
