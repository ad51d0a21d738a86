"""The commands about a class: fetching, grading, marking and comparing its work, and sending the grades."""

from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from seqlab.cli.app import CourseFolder, Homework, Jobs, app, course_or_bundled
from seqlab.cli.terminal import progress, say, show_run, show_stage
from seqlab.core.errors import UserError, require_extra
from seqlab.core.files import nearby
from seqlab.course.folder import Assignment, Course
from seqlab.marks.record import TermMemory

if TYPE_CHECKING:
    from seqlab.platforms.canvas.client import Client
    from seqlab.runs.batch import RunOptions, RunResult

_PAIRS_PRINTED = 5
Feedback = StrEnum("Feedback", ["points", "hints", "full"])
Isolation = StrEnum("Isolation", ["auto", "landlock", "uid", "none"])
GradedFolder = Annotated[Path, Argument(metavar="OUT", help="The folder that 'grade' wrote.")]
_AS_BEFORE = "Default: the last one given, or the course's."
RosterFile = Annotated[Path | None, Option(metavar="FILE", help=f"The table of students. {_AS_BEFORE}")]
AdjustmentsFile = Annotated[Path | None, Option(metavar="FILE", help=f"The table of rulings. {_AS_BEFORE}")]
IsolationOption = Annotated[Isolation, Option(help="How student code is confined. 'none' is for code that you trust.")]
canvas = typer.Typer(no_args_is_help=True, pretty_exceptions_enable=False)
app.add_typer(canvas, name="canvas", help="Fetch from Canvas and post to it, with the token in $SEQLAB_CANVAS_TOKEN.")
Address = Annotated[
    str, Argument(metavar="ADDRESS", help="The assignment's page, such as https://HOST/courses/12/assignments/34.")
]
Cap = Annotated[bool, Option("--cap", help="Send no grade above the gradebook's maximum.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Also replace grades that did not come from seqlab.")]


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
    from seqlab.runs.batch import RunOptions

    assignment = Course.find(course).assignment(hw)
    level: Any = feedback and feedback.value
    options = RunOptions(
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
    run = _grade(assignment, source, out, options)
    if pass_mark is not None:
        results = [result for result in run.graded.results if result.student in run.named]
        below = [r for r in results if not r.excused and round(100 * r.score / assignment.max_score, 6) < pass_mark]
        say(f"{len(below)} of {len(results)} below the pass mark of {pass_mark:g}%.")
        raise typer.Exit(int(bool(below)))


def _grade(assignment: Assignment, source: Path | None, out: Path | None, options: "RunOptions") -> "RunResult":
    from seqlab.runs.batch import grade_class

    with progress(f"Grading {assignment.name}") as advance:
        run = grade_class(assignment, source, out, options, advance, tell=lambda line: say(line, style="yellow"))
    show_run(run)
    if run.graded.failures:
        raise typer.Exit(3)
    return run


@app.command()
def status(
    hw: Annotated[str | None, Argument(metavar="[HW]", help="Only this assignment. Default: all of them.")] = None,
    course: CourseFolder = None,
) -> None:
    """Apply new rulings and marks, and say what is left to do. Exits with 1 if anything is."""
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
    from seqlab.reports.marking import MarkingRequest, write_marking
    from seqlab.runs.store import open_one

    names = [name.strip() for text in markers or [] for name in text.split(",") if name.strip()]
    with open_one(results, course, roster=roster, adjustments=adjustments) as graded:
        say(*graded.warnings, style="yellow")
        say(*write_marking(graded, out, MarkingRequest(names or ["staff"], question or [], anonymous, table)))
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
    from seqlab.marks.graded import folders_of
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
    from seqlab.intake.gather import gather

    say(*gather(listing, out, deadline, ref))


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the class and its reports go.")] = Path("seqlab-demo"),
    course: CourseFolder = None,
    isolation: IsolationOption = Isolation.auto,
) -> None:
    """Grade a small generated class, and say where the reports are."""
    from seqlab.cli.demo import ASSIGNMENT, sample_class, write_class
    from seqlab.runs.batch import RunOptions

    chosen = course_or_bundled(course)
    assignment = chosen.assignment(ASSIGNMENT if ASSIGNMENT in chosen.names else "".join(chosen.names[:1]))
    write_class(out / "class", sample_class(assignment))
    _grade(assignment, out / "class", out / "graded", RunOptions(isolation=isolation.value, sample=True))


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
    from seqlab.integrity.check import make_check, write_check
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
    from seqlab.platforms.export import export
    from seqlab.platforms.grades import SendOptions

    say(*export(results, gradebook, out, column or [], SendOptions(cap, overwrite), feedback))


@canvas.command()
def fetch(address: Address, out: Annotated[Path, Option(metavar="CLASS", help="The class folder to write.")]) -> None:
    """Fetch the hand-ins, with their times and each student's due date."""
    client = _connect(address)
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
    from seqlab.platforms.canvas.post import Post
    from seqlab.platforms.grades import SendOptions
    from seqlab.runs.store import open_one

    with open_one(results, only=hw) as graded:
        planned = Post(client, graded, SendOptions(cap, overwrite))
        say(*planned.preview(), *graded.warnings)
        if yes:
            with progress("Posting") as advance:
                summary = planned.send(advance)
            say(summary)
        elif planned.changes:
            say("Nothing was changed. Add --yes to send these.")


def _connect(address: str) -> "Client":
    require_extra("canvasapi", "canvasapi", "canvasapi>=3.3")
    from seqlab.platforms.canvas.client import Client

    return Client(address)
