"""The `seqlab` command. Each subcommand imports what it needs, so that `--help` is quick."""

import errno
import io
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from seqlab import __version__
from seqlab.errors import GraderFault, UserError, require_extra

if TYPE_CHECKING:
    from seqlab.batch import Options, Outcome
    from seqlab.course import Assignment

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


@app.command()
def demo(
    out: Annotated[Path, Option(metavar="DIR", help="Where the class and its reports go.")] = Path("seqlab-demo"),
    course: CourseFolder = None,
    isolation: IsolationOption = Isolation.auto,
) -> None:
    """Grade a small generated class, and say where the reports are."""
    from seqlab.batch import Options
    from seqlab.course import Course
    from seqlab.demo import ASSIGNMENT, sample_class, write_class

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
def init(folder: Annotated[Path, Argument(metavar="DIR")]) -> None:
    """Copy the bundled course for you to own, with a fresh private seed."""
    from seqlab import new_course
    from seqlab.terminal import say

    new_course.init(folder)
    say(f"Your course is in {folder}. Keep it private, and back up solutions/seed.txt, which git ignores.")
    say("Next, in that folder: seqlab release hw1_spans --out handouts")


@app.command()
def verify(
    hw: Annotated[str | None, Argument(metavar="[HW]", help="Default: every assignment.")] = None,
    exercise: Annotated[list[str] | None, Option(metavar="NAME", help="Only this exercise of HW.")] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Repeat with this many seeds.")] = 1,
    update: Annotated[bool, Option("--update", help="First write the stubs afresh.")] = False,
    jobs: Jobs = None,
    course: CourseFolder = None,
) -> None:
    """Prove the course: references pass, stubs score 0, mistakes are caught, nothing leaks."""
    from seqlab.batch import default_jobs
    from seqlab.course import Course
    from seqlab.terminal import progress, show_proofs
    from seqlab.verify import verify

    chosen, failed = Course.find(course), False
    if not chosen.names or (exercise and not hw):
        raise UserError(
            "Name the assignment that has this exercise." if chosen.names else "This course has no assignments."
        )
    for assignment in map(chosen.assignment, [hw] if hw else chosen.names):
        with progress(f"Verifying {assignment.name}") as advance:
            proofs, problems = verify(assignment, exercise or [], seeds, jobs or default_jobs(), update, advance)
        show_proofs(assignment.name, proofs, problems)
        failed |= bool(problems) or any(proof.problems for proof in proofs)
    raise typer.Exit(int(failed))


@app.command()
def release(
    hw: Homework,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the handout to DIR/HW, and a zip of it.")] = None,
    nbgrader: Annotated[Path | None, Option(metavar="DIR", help="Create or update an nbgrader course folder.")] = None,
    gradescope: Annotated[Path | None, Option(metavar="FILE.zip", help="Write a Gradescope autograder.")] = None,
    course: CourseFolder = None,
) -> None:
    """Write an assignment's handout, nbgrader folder or Gradescope autograder."""
    from seqlab import handout
    from seqlab.course import Course
    from seqlab.terminal import say

    if not (out or nbgrader or gradescope):
        raise UserError("Say where to: --out DIR, --nbgrader DIR or --gradescope FILE.zip.")
    assignment = Course.find(course).assignment(hw)
    if out:
        say(*handout.release(assignment, out))
    if nbgrader:
        require_extra("nbgrader", "nbgrader", "nbgrader>=0.9.5")
        from seqlab.nbgrader.release import release as to_nbgrader

        say(*to_nbgrader(assignment, nbgrader))
    if gradescope:
        from seqlab.gradescope.release import release as to_gradescope

        say(*to_gradescope(assignment, gradescope))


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
    roster: Annotated[Path | None, Option(metavar="FILE", help="Default: the course's roster.csv.")] = None,
    adjustments: Annotated[Path | None, Option(metavar="FILE", help="Default: the course's adjustments.csv.")] = None,
    scheduler: Annotated[str | None, Option(metavar="ADDRESS", help="Grade on this Dask cluster.")] = None,
    isolation: IsolationOption = Isolation.auto,
    course: CourseFolder = None,
) -> None:
    """Grade a class with the hidden suites."""
    from seqlab.batch import Options
    from seqlab.course import Course
    from seqlab.terminal import say

    assignment = Course.find(course).assignment(hw)
    level: Any = feedback and feedback.value
    outcome = _grade(
        assignment, source, out, Options(jobs, level, isolation.value, one, roster, adjustments, scheduler)
    )
    if pass_mark is not None:
        below = [row for row in outcome.rows if not round(100 * row.score / assignment.max_score, 6) >= pass_mark]
        say(f"{len(below)} of {len(outcome.rows)} below the pass mark of {pass_mark:g}%.")
        raise typer.Exit(int(bool(below)))


def _grade(assignment: "Assignment", source: Path, out: Path, options: "Options") -> "Outcome":
    from seqcheck.suite import PUBLIC_SEED
    from seqlab.batch import grade_class
    from seqlab.terminal import progress, say, show_outcome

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
def export(
    results: Annotated[Path, Argument(metavar="OUT", help="The folder that 'grade' wrote.")],
    gradebook: Annotated[
        Path, Argument(metavar="GRADEBOOK.csv", help="Your Canvas gradebook export or Moodle worksheet.")
    ],
    out: Annotated[Path, Option(metavar="FILE", help="The filled-in copy, to upload.")],
    column: Annotated[
        str | None, Option(metavar="TEXT", help="The title of the assignment's column in Canvas.")
    ] = None,
) -> None:
    """Fill in your LMS's gradebook with the grades."""
    from seqlab.gradebook import fill
    from seqlab.terminal import say

    say(*fill(results, gradebook, out, column))


@app.command()
def gather(
    listing: Annotated[Path, Argument(metavar="LIST.csv", help="Columns: student, repository, and optionally commit.")],
    out: Annotated[Path, Option(metavar="CLASS", help="The class folder to write.")],
    deadline: Annotated[str | None, Option(metavar="TIME", help="Take the last commit up to this time.")] = None,
    ref: Annotated[str | None, Option(metavar="NAME", help="Take this branch, tag or commit.")] = None,
) -> None:
    """Fetch students' git repositories into a class folder."""
    from seqlab.gather import gather
    from seqlab.terminal import say

    say(*gather(listing, out, deadline, ref))


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):  # A student's name may lie outside the terminal's encoding.
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return app(prog_name="seqlab")
    except UserError as error:
        code, text = 2, f"Error: {error}"
    except GraderFault as error:
        code, text = 3, f"Grader fault: {error}"
    except OSError as error:
        full = error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        code, text = (
            3 if full else 2,
            f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.",
        )
        text += " Finished results are safe. Make room, and run the command again." if full else ""
    from seqlab.terminal import say

    say(text, style="red", error=True)
    sys.exit(code)
