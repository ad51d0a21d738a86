"""A student's work as text and as loaded code: statements, the program, the loader and written answers.

It may import `core`.
"""
