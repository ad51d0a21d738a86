"""The command that shares out the written answers."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seqlab.cli.app import CourseFolder, app


@app.command()
def mark(
    results: Annotated[Path, Argument(metavar="OUT", help="The folder that 'grade' wrote.")],
    markers: Annotated[
        list[str] | None,
        Option("--markers", "--marker", metavar="A,B", help="Who shares the work. Default: one person."),
    ] = None,
    question: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this written question. It can be repeated.")
    ] = None,
    anonymous: Annotated[bool, Option("--anonymous", help="Leave the students' names and ids out.")] = False,
    table: Annotated[bool, Option("--table", help="Write tables to type points into, in place of pages.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where the pages go.")] = Path("marking"),
    adjustments: Annotated[
        Path | None, Option(metavar="FILE", help="Default: the course's adjustments.csv or .xlsx.")
    ] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="Default: the course's roster.csv or .xlsx.")] = None,
    course: CourseFolder = None,
) -> None:
    """Give each marker their share of the written answers, as a page."""
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.reports.marking import Request, write_marking

    names = [name.strip() for text in markers or [] for name in text.split(",") if name.strip()]
    request = Request(names or ["staff"], question or [], anonymous, table, roster, adjustments)
    say(*write_marking(Course.find(course), results, out, request))
