"""Why work is wrong: public cases, hints, checkpoints, the search for a faulty line, and the words for a failure.

It may import `source` and `core`.
"""
