"""The command group, and the arguments that several commands share."""

from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Argument, Option
from typer.core import TyperGroup

from seqlab import __version__
from seqlab.cli.terminal import say
from seqlab.core.errors import UserError
from seqlab.course.folder import Course

STAGES = {
    "See what is left": ["status"],
    "Set up the course": ["demo", "init", "list", "new", "verify", "upgrade"],
    "Hand out and collect": ["release", "gather", "canvas"],
    "Grade and mark": ["grade", "mark", "compare", "check"],
    "Send the grades": ["export", "term"],
    "Study on your own": ["learn"],
}


class _ByStage(TyperGroup):
    """Lists the commands in the order of a term, under a heading for each stage."""

    def list_commands(self, ctx: Any) -> list[str]:
        staged = {name: stage for stage, names in STAGES.items() for name in names if name in self.commands}
        for name, stage in staged.items():
            vars(self.commands[name])["rich_help_panel"] = stage
        return list(dict.fromkeys([*staged, *self.commands]))


app = typer.Typer(cls=_ByStage, add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False)
Homework = Annotated[str, Argument(metavar="HW", help="The assignment, such as hw1_spans.")]
CourseFolder = Annotated[
    Path | None, Option("--course", metavar="DIR", help="The course. Default: the nearest at or above here.")
]
Jobs = Annotated[int | None, Option(min=1, max=256, metavar="N", help="How many at once. Default: one per core.")]


def course_or_bundled(chosen: Path | None) -> Course:
    """For a command that can be tried before there is a course."""
    try:
        return Course.find(chosen)
    except UserError:
        if chosen:
            raise
        say("There is no course here, so this is the one that 'seqlab init DIR' copies.", "")
        return Course.bundled()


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

    Exit codes: 0 done, 1 the work or the proof failed or something is left, 2 bad input, 3 a fault of the grader.
    """
