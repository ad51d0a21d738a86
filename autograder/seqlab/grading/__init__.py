"""From a `Submission` to a `Result`: the scoring rule, the judge and the confined worker.

It may import `intake`, `course` and `core`.
"""
