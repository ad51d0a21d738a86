"""Grading a whole class: in parallel, only what changed, here or on a cluster.

It may import `reports`, `marks`, `grading` and all below them.
"""
