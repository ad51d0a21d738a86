"""Results as pages and tables: each student's feedback, and the class report.

It may import `marks`, `intake`, `course` and `core`.
"""
