"""The commands that give staff evidence of whose work a hand-in is."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seqlab.cli.app import CourseFolder, app

_PAIRS_PRINTED = 5


@app.command()
def compare(
    results: Annotated[Path, Argument(metavar="OUT", help="The folder that 'grade' wrote.")],
    earlier: Annotated[
        list[Path] | None, Option(metavar="DIR", help="An earlier term's results or hand-ins. It can be repeated.")
    ] = None,
    pairs: Annotated[int, Option(min=1, max=1000, metavar="N", help="How many pairs the page shows.")] = 30,
    course: CourseFolder = None,
) -> None:
    """Rank pairs of hand-ins by how alike they are. No score changes."""
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.integrity.compare import compare
    from seqlab.integrity.report import PAGE, TABLE

    comparison = compare(results, Course.find(course), earlier or [], pairs)
    say(*comparison.warnings, style="yellow")
    count = f"{comparison.size} hand-in{'' if comparison.size == 1 else 's'}"
    outcome = "The most alike, which alone proves nothing:" if comparison.pairs else "No two have anything in common."
    say(f"Compared {count}. {outcome}")
    for pair in comparison.pairs[:_PAIRS_PRINTED]:
        say(f"  {pair.evidence:5.1f}  {pair.work.name} and {pair.other.name}")
    say(f"Page:  {results / PAGE}", f"Table: {results / TABLE}")
