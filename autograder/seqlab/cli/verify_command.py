"""The command that proves a course."""

import itertools
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from seqlab.cli.app import CourseFolder, Jobs, app
from seqlab.core.errors import UserError

if TYPE_CHECKING:
    from seqlab.authoring.verify import Proof
    from seqlab.course.folder import Assignment

SAVED_WORK = "saved-work"


@app.command()
def verify(
    hw: Annotated[str | None, Argument(metavar="[HW]", help="Default: every assignment.")] = None,
    exercise: Annotated[list[str] | None, Option(metavar="NAME", help="Only this exercise of HW.")] = None,
    seeds: Annotated[int, Option(min=1, metavar="N", help="Repeat with this many seeds.")] = 1,
    update: Annotated[bool, Option("--update", help="First write the stubs afresh. Edited ones are saved.")] = False,
    draft: Annotated[bool, Option("--draft", help="List missing alternatives and mistakes, but pass.")] = False,
    jobs: Jobs = None,
    course: CourseFolder = None,
) -> None:
    """Prove the course: references pass, stubs score 0, mistakes are caught, nothing leaks."""
    from seqlab.authoring.verify import verify
    from seqlab.cli.terminal import progress, say
    from seqlab.course.folder import Course
    from seqlab.runs.batch import default_jobs

    chosen, failed = Course.find(course), False
    if not chosen.names or (exercise and not hw):
        raise UserError(
            "Name the assignment that has this exercise." if chosen.names else "This course has no assignments."
        )
    for assignment in map(chosen.assignment, [hw] if hw else chosen.names):
        if update:
            say(*_save_edited_stubs(assignment), style="yellow")
        with progress(f"Verifying {assignment.name}") as advance:
            proofs, problems = verify(assignment, exercise or [], seeds, jobs or default_jobs(), update, advance, draft)
        _show(assignment.name, proofs, problems)
        failed |= bool(problems) or any(proof.problems for proof in proofs)
    raise typer.Exit(int(failed))


def _save_edited_stubs(assignment: "Assignment") -> Iterator[str]:
    """Copy what `--update` is about to replace to where `seqlab learn` can go on with it. Yields what to tell."""
    from seqlab.core.files import read_text, write_atomically
    from seqlab.course.stubs import unstamped, was_edited

    saved = assignment.course.root / SAVED_WORK
    for name, text in assignment.generated.items():
        path = assignment.public / name
        if not path.exists():
            continue
        content, found = path.read_bytes(), read_text(path)
        is_provably_untouched = unstamped(found) != found and not was_edited(path, assignment.source_of(name))
        if found == text or is_provably_untouched:
            continue
        names = itertools.chain([name], (f"{name}.{number}.bak" for number in itertools.count(1)))
        copies = (saved / assignment.name / other for other in names)
        copy = next(copy for copy in copies if not copy.exists() or copy.read_bytes() == content)
        write_atomically(copy, content)
        yield f"{path} is a generated stub that had been edited. Your version is saved as {copy}."
        yield f"To do the exercises yourself, run: seqlab learn {saved}"


def _show(name: str, proofs: "list[Proof]", problems: list[str]) -> None:
    import rich
    from rich.table import Table
    from rich.text import Text

    from seqlab.cli.terminal import say
    from seqlab.core.numbers import show_points

    table = Table("Exercise", "Points", "Tests", "Mistakes", "Diagnosed", "Alternatives", "", title=name)
    for proof in proofs:
        figures = [proof.tests, proof.mistakes, proof.diagnosed, proof.alternatives]
        verdict = Text("FAIL", "red") if proof.problems else Text("ok", "green")
        table.add_row(proof.exercise.name, show_points(proof.exercise.points), *map(str, figures), verdict)
    rich.print(table)
    say(*(f"{proof.exercise.name}, advice: {text}" for proof in proofs for text in proof.to_do), style="yellow")
    say(*(f"{proof.exercise.name}: {text}" for proof in proofs for text in proof.problems), *problems, style="red")
