"""Why work is wrong: public cases, the diagnosis of a mistake, and the words for a failure.

It may import `source` and `core`.
"""
