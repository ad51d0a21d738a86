"""The commands that fetch, grade and report on a class."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from seqlab.cli import canvas_commands  # noqa: F401 - It adds its commands to `app`.
from seqlab.cli.app import CourseFolder, Feedback, Homework, Isolation, IsolationOption, Jobs, app
from seqlab.core.errors import UserError

if TYPE_CHECKING:
    from seqlab.course.folder import Assignment
    from seqlab.runs.batch import Options, Outcome


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the class and its reports go.")] = Path("seqlab-demo"),
    course: CourseFolder = None,
    isolation: IsolationOption = Isolation.auto,
) -> None:
    """Grade a small generated class, and say where the reports are."""
    from seqlab.cli.demo import ASSIGNMENT, sample_class, write_class
    from seqlab.course.folder import Course
    from seqlab.runs.batch import Options

    try:
        chosen = Course.find(course)
    except UserError:
        if course:
            raise
        chosen = Course.bundled()
    assignment = chosen.assignment(ASSIGNMENT if ASSIGNMENT in chosen.names else "".join(chosen.names[:1]))
    write_class(out / "class", sample_class(assignment))
    _grade(assignment, out / "class", out / "graded", Options(isolation=isolation.value, course_people=False))


@app.command()
def grade(
    hw: Homework,
    source: Annotated[Path, Argument(metavar="CLASS", help="A folder with one entry per student, or an LMS zip.")],
    out: Annotated[
        Path, Option("--out", metavar="OUT", help="Where the results go. A rerun grades only what changed.")
    ],
    jobs: Jobs = None,
    feedback: Annotated[Feedback | None, Option(help="What students are shown. Default: as in seqlab.toml.")] = None,
    one: Annotated[bool, Option("--one", help="CLASS is a single submission.")] = False,
    pass_mark: Annotated[
        float | None, Option(min=0, max=100, metavar="PERCENT", help="Exit with 1 if a score is below this.")
    ] = None,
    roster: Annotated[Path | None, Option(metavar="FILE", help="Default: the course's roster.csv or .xlsx.")] = None,
    adjustments: Annotated[
        Path | None, Option(metavar="FILE", help="Default: the course's adjustments.csv or .xlsx.")
    ] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
    no_search: Annotated[
        bool, Option("--no-search", help="Look for faulty lines only where a score may depend on it.")
    ] = False,
    isolation: IsolationOption = Isolation.auto,
    course: CourseFolder = None,
) -> None:
    """Grade a class with the hidden suites."""
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.runs.batch import Options

    assignment = Course.find(course).assignment(hw)
    level: Any = feedback and feedback.value
    outcome = _grade(
        assignment,
        source,
        out,
        Options(jobs, level, isolation.value, one, roster, adjustments, scheduler, not no_search),
    )
    if pass_mark is not None:
        below = [
            row
            for row in outcome.standings
            if not row.excused and not round(100 * row.score / assignment.max_score, 6) >= pass_mark
        ]
        say(f"{len(below)} of {len(outcome.standings)} below the pass mark of {pass_mark:g}%.")
        raise typer.Exit(int(bool(below)))


def _grade(assignment: "Assignment", source: Path, out: Path, options: "Options") -> "Outcome":
    from seqcheck.core.suite import PUBLIC_SEED
    from seqlab.cli.terminal import progress, say, show_outcome
    from seqlab.runs.batch import grade_class

    if assignment.course.seed == PUBLIC_SEED:
        say(
            "Notice: with the public seed, anyone can work out the hidden inputs. 'seqlab init' makes a private one.",
            style="yellow",
        )
    if options.isolation == "none":
        say("Notice: student code is not confined. It can read the solutions, and do all that you can.", style="yellow")
    with progress(f"Grading {assignment.name}") as advance:
        outcome = grade_class(assignment, source, out, options, advance)
    show_outcome(outcome, assignment.max_score, out)
    if outcome.faults:
        raise typer.Exit(3)
    return outcome


@app.command()
def term(
    results: Annotated[
        list[Path], Argument(metavar="OUT...", help="The folders that 'grade' wrote, or one that holds them.")
    ],
    out: Annotated[Path, Option(metavar="DIR", help="Where term.csv and term.html go.")] = Path("term"),
    roster: Annotated[Path | None, Option(metavar="FILE", help="Default: the course's roster.csv or .xlsx.")] = None,
    adjustments: Annotated[
        Path | None, Option(metavar="FILE", help="Default: the course's adjustments.csv or .xlsx.")
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Total the term, with weights, dropped assignments and slip days."""
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.reports.term import write_term

    say(*write_term(Course.find(course), results, out, roster, adjustments))


@app.command()
def export(
    results: Annotated[
        list[Path], Argument(metavar="OUT...", help="Folders that 'grade' wrote, or the one that 'term' wrote.")
    ],
    gradebook: Annotated[
        Path, Argument(metavar="GRADEBOOK.csv", help="Your Canvas gradebook export or Moodle worksheet.")
    ],
    out: Annotated[Path | None, Option(metavar="FILE", help="The filled-in copy, to upload.")] = None,
    feedback: Annotated[
        Path | None, Option(metavar="FILE.zip", help="The feedback, to upload. Moodle's comments are filled in too.")
    ] = None,
    column: Annotated[
        list[str] | None,
        Option(metavar="TEXT", help="The title of the assignment's column. With several assignments, HW=TEXT."),
    ] = None,
    cap: Annotated[bool, Option("--cap", help="Write no grade above the column's maximum.")] = False,
) -> None:
    """Fill in your LMS's gradebook with the grades, and pack the feedback for it."""
    from seqlab.cli.terminal import say
    from seqlab.platforms.gradebook import fill

    say(*fill(results, gradebook, out, column or [], cap, feedback))


@app.command()
def gather(
    listing: Annotated[Path, Argument(metavar="LIST.csv", help="Columns: student, repository, and optionally commit.")],
    out: Annotated[Path, Option(metavar="CLASS", help="The class folder to write.")],
    deadline: Annotated[str | None, Option(metavar="TIME", help="Take the last commit up to this time.")] = None,
    ref: Annotated[str | None, Option(metavar="NAME", help="Take this branch, tag or commit.")] = None,
) -> None:
    """Fetch students' git repositories into a class folder."""
    from seqlab.cli.terminal import say
    from seqlab.intake.gather import gather

    say(*gather(listing, out, deadline, ref))
