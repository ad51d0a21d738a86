"""The name by which a course's `nbgrader_config.py` finds seqlab."""

from seqlab.platforms.nbgrader import connect

__all__ = ["connect"]
