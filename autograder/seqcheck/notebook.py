"""What a notebook's cells call. Each prints its result, and neither raises nor writes to stderr."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from seqcheck.core.errors import Broken
from seqcheck.core.text import tame
from seqcheck.handin.export import export as export_modules
from seqcheck.runner.report import BROKEN
from seqcheck.source.folder import read_handout
from seqcheck.source.loader import Loader
from seqcheck.source.program import notebook_source
from seqcheck.views.text import report_lines


def check(name: str, namespace: dict[str, Any] | None = None) -> int | None:
    """Run one exercise's visible tests on the definitions in the caller's globals.

    Returns None, except that under `nbgrader validate` a failure returns 0, which nbgrader reads as no points.
    """
    caller, code = sys._getframe(1).f_globals, BROKEN
    if _being_loaded(caller):
        return None
    with _explained("The check could not be made."):
        from seqcheck.runner.live import check_live  # Not at the top: it needs pytest, which may not be installed.

        report = check_live(Path.cwd().resolve(), name, caller if namespace is None else namespace)
        print("\n".join(text for text, _ in report_lines(report)))
        code = report.exit_code
    return 0 if code and os.environ.get("NBGRADER_EXECUTION") else None


def export() -> None:
    """Write the cells that this kernel has run out as the assignment's modules. It needs no saved notebook."""
    caller, folder = sys._getframe(1).f_globals, Path.cwd().resolve()
    if _being_loaded(caller):
        return
    with _explained("The export could not be made."):
        cells = [{"cell_type": "code", "source": text} for text in caller.get("_ih", [])[1:]]  # IPython's history.
        source = notebook_source("this notebook", json.dumps({"cells": cells}))
        print(tame("\n".join(export_modules(folder, read_handout(folder), source))))


def _being_loaded(namespace: dict[str, Any]) -> bool:
    """Whether the notebook's file is being loaded for a check or for grading, rather than run in a kernel."""
    return isinstance(namespace.get("__loader__"), Loader)


@contextmanager
def _explained(opening: str) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        print(f"{opening} It was interrupted.")
    except Exception as error:
        reason = str(error) if isinstance(error, Broken) else f"{type(error).__name__}: {error}"
        advice = "\nRun this in a cell: %pip install -r requirements.txt" if isinstance(error, ImportError) else ""
        print(tame(f"{opening} {reason}{advice}"))
