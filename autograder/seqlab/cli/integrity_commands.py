"""The commands that give staff evidence of whose work a hand-in is."""

from pathlib import Path
from typing import Annotated

from typer import Option

from seqlab.cli.app import CourseFolder, GradedFolder, Isolation, IsolationOption, Jobs, app

_PAIRS_PRINTED = 5


@app.command()
def compare(
    results: GradedFolder,
    earlier: Annotated[
        list[Path] | None, Option(metavar="DIR", help="An earlier term's results or hand-ins. It can be repeated.")
    ] = None,
    pairs: Annotated[int, Option(min=1, max=1000, metavar="N", help="How many pairs the page shows.")] = 30,
    course: CourseFolder = None,
) -> None:
    """Rank pairs of hand-ins by how alike they are. No score changes."""
    from seqlab.cli.terminal import say
    from seqlab.integrity.compare import PAGE, TABLE, compare
    from seqlab.reports.summary import write_summary
    from seqlab.runs.store import open_one

    with open_one(results, course) as graded:
        comparison = compare(graded, graded.rules.assignment, earlier or [], pairs)
        write_summary(graded, graded.rules.assignment)
    say(*graded.warnings, *comparison.warnings, style="yellow")
    count = f"{comparison.size} hand-in{'' if comparison.size == 1 else 's'}"
    outcome = "The most alike, which alone proves nothing:" if comparison.pairs else "No two have anything in common."
    say(f"Compared {count}. {outcome}")
    for pair in comparison.pairs[:_PAIRS_PRINTED]:
        say(f"  {pair.evidence:5.1f}  {pair.work.name} and {pair.other.name}")
    say(f"Page:  {graded.folder / PAGE}", f"Table: {graded.folder / TABLE}")


@app.command()
def check(
    results: GradedFolder,
    first: Annotated[
        list[str] | None, Option(metavar="NAME", help="A problem or call of by_hand.py to prefer. It can be repeated.")
    ] = None,
    sitting: Annotated[int, Option(min=1, max=99, metavar="N", help="Each sitting has other numbers.")] = 1,
    isolation: IsolationOption = Isolation.auto,
    jobs: Jobs = None,
    course: CourseFolder = None,
) -> None:
    """Make a five-minute check on paper: a sheet for each student, and a key for staff."""
    from seqlab.cli.terminal import progress, say
    from seqlab.integrity.check.pages import write_check
    from seqlab.integrity.check.sheets import make_check
    from seqlab.runs.batch import default_jobs
    from seqlab.runs.store import open_one

    with open_one(results, course) as graded, progress("Making sheets") as advance:
        assignment = graded.rules.assignment
        made = make_check(graded, assignment, sitting, first or [], isolation, jobs or default_jobs(), advance)
        files = write_check(graded.folder, made)
    say(*graded.warnings, *made.warnings, style="yellow")
    count, with_code = len(made.sheets), sum(bool(sheet.own_code) for sheet in made.sheets)
    say(f"Made {count} sheet{'s' * (count > 1)}, {with_code} with questions on the student's own code.")
    say(f"Sheets: {files.sheets}", f"Key:    {files.key}", f"Marks:  {files.marks}")
    if assignment.check_points:
        say(f"Fill in marks out of {assignment.check_points:g}, and run 'seqlab status'.")
    else:
        say(
            f"It carries no points. To give it 5, write check = 5 under [assignments.{assignment.name}] in seqlab.toml."
        )
