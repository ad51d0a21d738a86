"""A course on disk: its settings, assignments, stubs and catalogue of mistakes.

It may import `core`.
"""
