"""The name by which `tests/probes.py` of a format 1 course imports the checks."""

from seqcheck.core.checks import call_and_compare

__all__ = ["call_and_compare"]
