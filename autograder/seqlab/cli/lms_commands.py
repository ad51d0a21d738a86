"""The commands that fetch from an LMS, and send grades to one."""

import importlib.util
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from seqlab.cli.app import app
from seqlab.core.errors import UserError

if TYPE_CHECKING:
    from seqlab.platforms.canvas.client import Client

canvas = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(canvas, name="canvas", help="Fetch from Canvas and post to it, with the token in $SEQLAB_CANVAS_TOKEN.")
Address = Annotated[
    str, Argument(metavar="ADDRESS", help="The assignment's page, such as https://HOST/courses/12/assignments/34.")
]
Cap = Annotated[bool, Option("--cap", help="Send no grade above the gradebook's maximum.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Also replace grades that did not come from seqlab.")]


@app.command()
def export(
    results: Annotated[
        list[Path], Argument(metavar="OUT...", help="Folders that 'grade' wrote, or the one that 'term' wrote.")
    ],
    gradebook: Annotated[
        Path, Argument(metavar="GRADEBOOK.csv", help="As Canvas, Moodle, Blackboard or Brightspace exports it.")
    ],
    out: Annotated[Path | None, Option(metavar="FILE", help="The filled-in copy, to upload.")] = None,
    feedback: Annotated[
        Path | None, Option(metavar="FILE.zip", help="The feedback, to upload. Moodle's comments are filled in too.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="The title of the assignment's column, once. With several assignments, HW=TEXT."),
    ] = None,
    cap: Cap = False,
    overwrite: Overwrite = False,
) -> None:
    """Fill in your LMS's gradebook with the grades, and pack the feedback for it."""
    from seqlab.cli.terminal import say
    from seqlab.platforms.export import export
    from seqlab.platforms.grades import Options

    say(*export(results, gradebook, out, column or [], Options(cap, overwrite), feedback))


@canvas.command()
def fetch(address: Address, out: Annotated[Path, Option(metavar="CLASS", help="The class folder to write.")]) -> None:
    """Fetch the hand-ins, with their times and each student's due date."""
    client = _connect(address)
    from seqlab.cli.terminal import progress, say
    from seqlab.platforms.canvas.fetch import fetch

    with progress("Fetching") as advance:
        lines = fetch(client, out, advance)
    say(*lines)


@canvas.command()
def post(
    results: Annotated[Path, Argument(metavar="OUT", help="A folder that 'grade' or 'term' wrote.")],
    address: Address,
    yes: Annotated[bool, Option("--yes", help="Make the changes. Without it, they are only shown.")] = False,
    hw: Annotated[str | None, Option("--hw", metavar="HW", help="Which assignment, if OUT holds several.")] = None,
    cap: Cap = False,
    overwrite: Overwrite = False,
) -> None:
    """Show what posting the totals and feedback pages would change. With --yes, post them."""
    client = _connect(address)
    from seqlab.cli.terminal import progress, say
    from seqlab.platforms.canvas.post import Post
    from seqlab.platforms.grades import Options
    from seqlab.runs.store import open_one

    with open_one(results, only=hw) as graded:
        planned = Post(client, graded, Options(cap, overwrite))
        say(*planned.preview(), *graded.warnings)
        if yes:
            with progress("Posting") as advance:
                summary = planned.send(advance)
            say(summary)
        elif planned.changes:
            say("Nothing was changed. Add --yes to send these.")


def _connect(address: str) -> "Client":
    if not importlib.util.find_spec("canvasapi"):
        raise UserError("This needs the canvasapi extra: pip install 'seqlab[canvasapi]'")
    from seqlab.platforms.canvas.client import Client

    return Client(address)
