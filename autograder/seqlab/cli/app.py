"""The command group, and the arguments that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from seqlab import __version__

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
Homework = Annotated[str, Argument(metavar="HW", help="The assignment, such as hw1_spans.")]
CourseFolder = Annotated[
    Path | None, Option("--course", metavar="DIR", help="The course. Default: the nearest at or above here.")
]
Jobs = Annotated[int | None, Option(min=1, max=256, metavar="N", help="How many at once. Default: one per core.")]
Feedback = StrEnum("Feedback", ["points", "hints", "full"])
Isolation = StrEnum("Isolation", ["auto", "landlock", "uid", "none"])
IsolationOption = Annotated[Isolation, Option(help="How student code is confined. 'none' is for code that you trust.")]


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"seqlab {__version__}")
        raise typer.Exit


@app.callback()
def _seqlab(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Release and grade autograded homework.

    Exit codes: 0 done, 1 the work or the proof failed, 2 bad input, 3 a fault of the grader.
    """
