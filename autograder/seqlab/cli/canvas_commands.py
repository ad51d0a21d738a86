"""The commands that talk to Canvas."""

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
    cap: Annotated[bool, Option("--cap", help="Send no grade above the assignment's maximum.")] = False,
) -> None:
    """Show what posting the totals and feedback pages would change. With --yes, post them."""
    client = _connect(address)
    from seqlab.cli.terminal import progress, say
    from seqlab.platforms.canvas.post import plan, send
    from seqlab.runs.store import open_one

    with open_one(results, only=hw) as graded:
        planned = plan(client, graded, cap)
        say(*planned.lines, *graded.warnings)
        if planned.changes and yes:
            with progress("Posting") as advance:
                summary = send(client, planned.changes, advance)
            say(summary)
        elif planned.changes:
            say("Nothing was changed. Add --yes to send these.")
        if yes:
            graded.note_sent(address)


def _connect(address: str) -> "Client":
    if not importlib.util.find_spec("canvasapi"):
        raise UserError("This needs the canvasapi extra: pip install 'seqlab[canvasapi]'")
    from seqlab.platforms.canvas.client import Client

    return Client(address)
