"""What a notebook's cells call. Each prints its result, and none raises."""

import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from seqcheck.core.errors import Broken
from seqcheck.core.text import tame
from seqcheck.explain.nudges import nudge
from seqcheck.handin.export import export as export_modules
from seqcheck.runner.report import BROKEN, Report
from seqcheck.source.folder import read_handout
from seqcheck.source.loader import Loader
from seqcheck.source.program import notebook_source
from seqcheck.views.svg import figures
from seqcheck.views.text import StyledLine, more_on_request, pictures_of, report_lines, search_lines, write_pictures


def check(name: str, namespace: dict[str, Any] | None = None, everything: bool = False) -> int | None:
    """Run one exercise's visible tests on the definitions in the caller's globals. `everything` shows more.

    Returns None, except that under nbgrader a failure returns 0, which it reads as no points. Validation calls every
    such cell "partial credit" unless it has an error to quote, so there the report goes to stderr.
    """
    caller, code = sys._getframe(1).f_globals, BROKEN
    if _being_loaded(caller):
        return None
    nbgrader, shown = os.environ.get("NBGRADER_EXECUTION"), list[Report]()
    output, errors = sys.stdout, sys.stderr if nbgrader == "validate" else sys.stdout  # A check redirects both.
    with _explained("The check could not be made."):
        from seqcheck.runner.live import check_live  # Not at the top: it needs pytest, which may not be installed.

        def show_results(report: Report) -> None:
            shown.append(report)
            _print(report_lines(report), errors if report.exit_code else output)

        folder = Path.cwd().resolve()
        report = Report(read_handout(folder), name, everything=everything)
        check_live(folder, report, caller if namespace is None else namespace, show_results)
        more = more_on_request(report, 'check("{}", everything=True)', 'hint("{}")', 'show("{}")')
        _print(search_lines(report) + more if shown else report_lines(report), errors if report.exit_code else output)
        code = report.exit_code
    return 0 if code and nbgrader else None


def hint(name: str) -> None:
    """Print one more nudge for an exercise each time."""
    if not _being_loaded(sys._getframe(1).f_globals):
        with _explained("There is no hint."):
            print(tame(nudge(Path.cwd().resolve(), name)))


def show(name: str, namespace: dict[str, Any] | None = None) -> None:
    """Draw what the caller's definition of an exercise does on a small input."""
    caller, folder = sys._getframe(1).f_globals, Path.cwd().resolve()
    if _being_loaded(caller):
        return
    with _explained("Nothing was drawn."):
        from seqcheck.runner.live import check_live

        report = Report(read_handout(folder), name, to_draw=True)
        check_live(folder, report, caller if namespace is None else namespace, lambda report: None)
        pictures, problem = pictures_of(report)
        if pictures and "IPython" in sys.modules:
            from IPython.display import HTML, display

            display(HTML(figures(pictures)))
            _print([(problem, "")] * bool(problem), sys.stdout)
        else:
            _print(write_pictures(report, folder), sys.stdout)


def _print(lines: list[StyledLine], stream: TextIO) -> None:
    if lines:
        print(tame("\n".join(text for text, _ in lines)), file=stream, flush=True)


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
