"""Evidence for staff of whose work a hand-in is. Nothing here changes a score or reaches a student.

It may import `grading` and all below it.
"""
