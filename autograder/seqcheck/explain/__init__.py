"""Why work is wrong. `explanation.explain` is the way in, for a local check and for grading alike.

It runs the public `cases` under the one instrument, `trace`, and compares them with the answer `key`. The evidence
comes from `repair`, `suspiciousness`, `checkpoints` and `hints`. It may import `source` and `core`.
"""
