"""The commands that fetch, grade, mark and report on a class."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from seqlab.cli.app import (
    AdjustmentsFile,
    CourseFolder,
    Feedback,
    GradedFolder,
    Homework,
    Isolation,
    IsolationOption,
    Jobs,
    RosterFile,
    app,
)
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
    _grade(assignment, out / "class", out / "graded", Options(isolation=isolation.value, sample=True))


@app.command()
def grade(
    hw: Homework,
    source: Annotated[
        Path | None,
        Argument(
            metavar="[CLASS]", help="A folder with one entry per student, or an LMS zip. It adds to earlier ones."
        ),
    ] = None,
    out: Annotated[
        Path | None, Option("--out", metavar="OUT", help="Where the results go. Default: as last time, or graded/HW.")
    ] = None,
    replace: Annotated[bool, Option("--replace", help="Forget the hand-ins of every other CLASS.")] = False,
    regrade: Annotated[bool, Option("--regrade", help="Run all the code again, though nothing has changed.")] = False,
    jobs: Jobs = None,
    feedback: Annotated[Feedback | None, Option(help="What students are shown. Default: as in seqlab.toml.")] = None,
    one: Annotated[bool, Option("--one", help="CLASS is a single submission.")] = False,
    student: Annotated[str | None, Option(metavar="ID", help="Whose it is. Default: as its path says.")] = None,
    pass_mark: Annotated[
        float | None, Option(min=0, max=100, metavar="PERCENT", help="Exit with 1 if a score is below this.")
    ] = None,
    roster: RosterFile = None,
    adjustments: AdjustmentsFile = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
    no_search: Annotated[
        bool, Option("--no-search", help="Look for faulty lines only where a score may depend on it.")
    ] = False,
    isolation: IsolationOption = Isolation.auto,
    course: CourseFolder = None,
) -> None:
    """Grade a class with the hidden suites. A rerun grades only what changed."""
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.runs.batch import Options

    assignment = Course.find(course).assignment(hw)
    level: Any = feedback and feedback.value
    options = Options(
        jobs=jobs,
        feedback=level,
        isolation=isolation.value,
        one=one,
        roster=roster,
        adjustments=adjustments,
        scheduler=scheduler,
        search=not no_search,
        replace=replace,
        regrade=regrade,
        student=student,
    )
    outcome = _grade(assignment, source, out, options)
    if pass_mark is not None:
        results = [result for result in outcome.graded.results if result.student in outcome.named]
        below = [r for r in results if not r.excused and round(100 * r.score / assignment.max_score, 6) < pass_mark]
        say(f"{len(below)} of {len(results)} below the pass mark of {pass_mark:g}%.")
        raise typer.Exit(int(bool(below)))


def _grade(assignment: "Assignment", source: Path | None, out: Path | None, options: "Options") -> "Outcome":
    from seqlab.cli.terminal import progress, say, show_outcome
    from seqlab.runs.batch import grade_class

    with progress(f"Grading {assignment.name}") as advance:
        outcome = grade_class(assignment, source, out, options, advance, tell=lambda line: say(line, style="yellow"))
    show_outcome(outcome)
    if outcome.graded.failures:
        raise typer.Exit(3)
    return outcome


@app.command()
def status(
    hw: Annotated[str | None, Argument(metavar="[HW]", help="Only this assignment. Default: all of them.")] = None,
    course: CourseFolder = None,
) -> None:
    """Apply new rulings and marks, and say what is left to do. Exits with 1 if anything is."""
    from seqlab.cli.terminal import say, show_stage
    from seqlab.core.files import nearby
    from seqlab.course.folder import Course
    from seqlab.runs.status import HOME, course_status

    chosen = Course.find(course)
    name = hw and chosen.assignment(hw).name
    stages = [stage for stage in course_status(chosen) if name in (None, stage.name)]
    for stage in stages:
        show_stage(stage)
    left = any(stage.left for stage in stages)
    say(*([] if left else ["Nothing is left to do."]), f"Home page: {nearby(chosen.root / HOME)}")
    raise typer.Exit(int(left))


@app.command()
def mark(
    results: GradedFolder,
    markers: Annotated[
        list[str] | None,
        Option("--markers", "--marker", metavar="A,B", help="Who shares the work. Default: one person."),
    ] = None,
    question: Annotated[
        list[str] | None, Option(metavar="NAME", help="Only this written question or exercise. It can be repeated.")
    ] = None,
    anonymous: Annotated[bool, Option("--anonymous", help="Leave the students' names and ids out.")] = False,
    table: Annotated[bool, Option("--table", help="Write tables to type points into, in place of pages.")] = False,
    out: Annotated[Path, Option(metavar="DIR", help="Where the pages go.")] = Path("marking"),
    roster: RosterFile = None,
    adjustments: AdjustmentsFile = None,
    course: CourseFolder = None,
) -> None:
    """Give each marker their share of the written answers and the code to review, as a page."""
    from seqlab.cli.terminal import say
    from seqlab.reports.marking import Request, write_marking
    from seqlab.runs.store import open_one

    names = [name.strip() for text in markers or [] for name in text.split(",") if name.strip()]
    with open_one(results, course, roster=roster, adjustments=adjustments) as graded:
        say(*graded.warnings, style="yellow")
        say(*write_marking(graded, out, Request(names or ["staff"], question or [], anonymous, table)))
        graded.record.save(graded.folder)


@app.command()
def term(
    results: Annotated[
        list[Path] | None,
        Argument(metavar="[OUT]...", help="The folders that 'grade' wrote, or one that holds them. Default: all."),
    ] = None,
    out: Annotated[Path, Option(metavar="DIR", help="Where term.csv and term.html go.")] = Path("term"),
    roster: RosterFile = None,
    adjustments: AdjustmentsFile = None,
    course: CourseFolder = None,
) -> None:
    """Total the term, with weights, dropped assignments and slip days."""
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.marks.graded import folders_of
    from seqlab.marks.record import TermMemory
    from seqlab.reports.term import PAGE, TABLE, write_term
    from seqlab.runs.store import open_graded

    if not (results := results or list(folders_of(Course.find(course)).values())):
        raise UserError("Nothing has been graded yet.")
    with open_graded(results, course, adjustments=adjustments) as assignments:
        say(*dict.fromkeys(warning for graded in assignments for warning in graded.warnings), style="yellow")
        say(*write_term(assignments, out, roster).said, f"Table: {out / TABLE}", f"Page:  {out / PAGE}")
        home = assignments[0].rules.assignment.course
        if folders_of(home).keys() <= {graded.assignment for graded in assignments}:  # A part of the term stays one.
            TermMemory.note(home, "term", out)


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
