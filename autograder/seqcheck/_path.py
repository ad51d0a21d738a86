"""Imported before anything else, so that a student's `random.py` beside the kit cannot hide the library's."""

# ruff: noqa: PTH100, PTH110, PTH118, PTH120  (pathlib is one of the modules that could be hidden)
import os
import sys

_HANDOUT = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
if os.path.exists(os.path.join(_HANDOUT, "assignment.toml")):
    sys.path.sort(key=lambda entry: os.path.abspath(entry) == _HANDOUT)
