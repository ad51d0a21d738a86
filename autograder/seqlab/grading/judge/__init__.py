"""The judge: it runs the suites with pytest, and reaches student code only through a worker.

It may import `sandbox`, the scoring rule, `course` and `core`.
"""
