"""A report as text for a terminal, and as JUnit XML and annotations for CI.

It may import `runner` and all that `runner` may.
"""
