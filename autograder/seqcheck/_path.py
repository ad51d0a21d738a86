"""Imported before anything else, so that a student's `random.py` beside the kit cannot hide the library's."""

# ruff: noqa: PTH100, PTH110, PTH118, PTH120  (pathlib is one of the modules that could be hidden)
import os
import sys

if sys.version_info < (3, 11):  # noqa: UP036
    sys.stderr.write("seqcheck needs Python 3.11 or newer, and this is " + sys.version.split()[0] + ".\n")
    sys.exit(2)

_HANDOUT = os.path.dirname(os.path.dirname(os.path.abspath(sys.modules["seqcheck"].__file__ or "")))
if os.path.exists(os.path.join(_HANDOUT, "assignment.toml")):
    sys.path.sort(key=lambda entry: os.path.abspath(entry) == _HANDOUT)
