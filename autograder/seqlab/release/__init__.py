"""From a course to a handout that leaks nothing.

It may import `grading` and all below it.
"""
