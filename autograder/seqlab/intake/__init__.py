"""From downloads and repositories to `Submission`s. No student code is run.

It may import `course` and `core`.
"""
