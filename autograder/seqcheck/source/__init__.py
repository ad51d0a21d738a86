"""A student's work as text and as loaded code: statements, outlines, the loader and written answers.

It may import `core`.
"""
