"""The commands about the course itself: making, proving, releasing and upgrading it, and taking it alone."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from seqcheck.core.errors import Broken
from seqlab.cli.app import CourseFolder, Homework, Jobs, app, course_or_bundled
from seqlab.cli.terminal import progress, say, show_proofs
from seqlab.core.errors import UserError, require_extra
from seqlab.core.files import read_text, write_atomically
from seqlab.course.folder import CORE, Assignment, Course
from seqlab.course.stubs import edits_in
from seqlab.marks.record import TermMemory

SAVED_WORK = "saved-work"


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    core: Annotated[bool, Option("--core", help="Tailor it to the short course.")] = False,
) -> None:
    """Copy the bundled course for you to own, with a fresh private seed."""
    from seqlab.authoring import new_course

    new_course.init(folder, f"\n{read_text(Course.bundled().root / CORE)}" if core else "")
    say(f"Your course is in {folder}. Keep it private, and back up solutions/seed.txt, which git ignores.")
    say("Next, in that folder: seqlab release hw1_spans --out handouts")


@app.command("list")
def list_exercises(
    hw: Annotated[str | None, Argument(metavar="[HW]", help="One assignment, with what each part asks.")] = None,
    course: CourseFolder = None,
) -> None:
    """Show the exercises and questions, with their points, their needs and whether each is on."""
    from seqlab.authoring.contents import contents

    say(*contents(course_or_bundled(course), hw))


@app.command()
def new(
    hw: Homework,
    exercise: Annotated[str | None, Argument(metavar="[EXERCISE]", help="The name of its function.")] = None,
    module: Annotated[str | None, Option(metavar="NAME", help="Its module. Default: the assignment's last.")] = None,
    source: Annotated[
        Path | None, Option("--from", metavar="FOLDER", help="Take in your own modules and pytest files.")
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Start an exercise, or an assignment, from a small one that works or from your own."""
    from seqlab.authoring.scaffold import scaffold

    if source is None:
        say(*scaffold(Course.find(course), hw, exercise, module))
    elif exercise or module:
        raise UserError("--from takes in a whole assignment, so name no exercise and no module.")
    else:
        from seqlab.authoring.take_in import take_in

        say(*take_in(Course.find(course), hw, source))


@app.command()
def release(
    hw: Homework,
    out: Annotated[Path | None, Option(metavar="DIR", help="Write the handout to DIR/HW, and a zip of it.")] = None,
    nbgrader: Annotated[Path | None, Option(metavar="DIR", help="Create or update an nbgrader course folder.")] = None,
    gradescope: Annotated[Path | None, Option(metavar="FILE.zip", help="Write a Gradescope autograder.")] = None,
    course: CourseFolder = None,
) -> None:
    """Write an assignment's handout, nbgrader folder or Gradescope autograder."""
    from seqlab.authoring.verify import check_reference
    from seqlab.release import handout

    if not (out or nbgrader or gradescope):
        raise UserError("Say where to: --out DIR, --nbgrader DIR or --gradescope FILE.zip.")
    assignment = Course.find(course).assignment(hw)
    check_reference(assignment)
    if out:
        say(*handout.release(assignment, out))
    if nbgrader:
        require_extra("nbgrader", "nbgrader", "nbgrader>=0.9.5,<0.10")
        from seqlab.platforms.nbgrader.release import release as to_nbgrader

        say(*to_nbgrader(assignment, nbgrader))
    if gradescope:
        from seqlab.platforms.gradescope.release import release as to_gradescope

        say(*to_gradescope(assignment, gradescope))
    say(*handout.tailoring_notes(assignment))
    if place := (out and out / f"{assignment.name}.zip") or nbgrader or gradescope:
        TermMemory.note(assignment.course, "released", place, assignment.name)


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
        show_proofs(assignment.name, proofs, problems)
        failed |= bool(problems) or any(proof.problems for proof in proofs)
    raise typer.Exit(int(failed))


def _save_edited_stubs(assignment: Assignment) -> Iterator[str]:
    """Copy what `--update` is about to replace to where `seqlab learn` can go on with it. Yields what to tell."""
    saved = assignment.course.root / SAVED_WORK
    for name, text in assignment.generated.items():
        path = assignment.public / name
        if not edits_in(path, text):
            continue
        names = itertools.chain([name], (f"{name}.{number}.bak" for number in itertools.count(1)))
        copies = (saved / assignment.name / other for other in names)
        copy = next(copy for copy in copies if not copy.exists() or copy.read_bytes() == path.read_bytes())
        write_atomically(copy, path.read_bytes())
        yield f"{path} is a generated stub that had been edited. Your version is saved as {copy}."
        yield f"To do the exercises yourself, run: seqlab learn {saved}"


@app.command()
def upgrade(
    dry_run: Annotated[bool, Option("--dry-run", help="List what would change, and write nothing.")] = False,
    keep: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Settle the conflicts in this file or folder with your version.")
    ] = None,
    take: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Settle the conflicts in this file or folder with the new one.")
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Bring the course up to the installed version, keeping your edits."""
    from seqlab.authoring.upgrade import apply
    from seqlab.authoring.upgrade.proposal import Edition, Fate, propose
    from seqlab.authoring.upgrade.report import describe

    chosen = Course.find(course)
    root = chosen.root
    if root == Course.bundled().root:
        raise UserError(f"{root} is seqlab's own copy of the course. Upgrade one that 'seqlab init' made.")
    if (root / apply.PENDING).exists():
        if dry_run:
            return say("An upgrade was interrupted. Run 'seqlab upgrade' to finish it.")
        say(f"Finished an interrupted upgrade. The files that this replaced are in {apply.finish(root)}.")
        keep = take = None  # Their conflicts were settled before the interruption.
    proposal = propose(chosen, Edition.installed(), _in_course(root, keep), _in_course(root, take))
    if proposal.named(Fate.CONFLICT):
        if not dry_run:
            apply.write_drafts(proposal)
        say(
            *describe(proposal, dry_run),
            "",
            "The course is unchanged. Settle every conflict in the next 'seqlab upgrade':",
            "  edit its draft until no markers are left (a run without --dry-run writes the drafts),",
            "  or add --keep PATH for your version, or --take PATH for the new one. PATH may be a folder.",
        )
        raise typer.Exit(1)
    changes = proposal.changes | apply.wheel_changes(root)
    if not changes:
        return say(f"The course is up to date with seqlab {proposal.new.version}.")
    say(*describe(proposal, dry_run))
    if dry_run:
        return say("This was a dry run, and nothing was changed.")
    say(
        f"Upgraded to seqlab {proposal.new.version}. The files that this replaced are in {apply.apply(root, changes)}.",
        "Next, run 'seqlab verify', and release handouts and autograders again.",
    )


def _in_course(root: Path, paths: list[Path] | None) -> list[str]:
    """A path is as the list of conflicts gives it, or else as seen from the working folder."""
    names = []
    for path in paths or []:
        found = path.resolve()
        is_from_here = found.is_relative_to(root) and (found.exists() or path.is_absolute())
        names.append((found.relative_to(root) if is_from_here else path).as_posix())
    return names


@app.command()
def learn(
    folder: Annotated[Path, Argument(metavar="DIR", help="Where your work is kept. It is made if need be.")],
    hw: Annotated[str | None, Argument(metavar="[HW]", help="Go to this assignment, such as hw4.")] = None,
    once: Annotated[bool, Option("--once", help="Check and exit: 0 if the course is finished, and else 1.")] = False,
    hint: Annotated[str | None, Option(metavar="EXERCISE", help="Show one more nudge each time.")] = None,
    solution: Annotated[
        str | None, Option(metavar="EXERCISE", help="Show the model answer to an exercise that passes.")
    ] = None,
    rubric: Annotated[str | None, Option(metavar="QUESTION", help="Show how a written answer is marked.")] = None,
    course: Annotated[Path | None, Option(metavar="DIR", help="The course. Default: the bundled one.")] = None,
) -> None:
    """Take the course on your own, exercise by exercise, with a check after each save."""
    from seqlab.learn.session import Session
    from seqlab.learn.workspace import Workspace

    if sum(map(bool, [hint, solution, rubric])) > 1:
        raise UserError("Give only one of --hint, --solution and --rubric.")
    workspace = Workspace(Course.find(course) if course else Course.bundled(), folder.expanduser())
    code = 0
    try:
        with Session(workspace, watching=not (once or hint or solution or rubric)) as session:
            if hw and (hint or solution or rubric):
                session.assignment = workspace.named(hw)
            elif hw:
                session.go_to(workspace.named(hw))
            if hint:
                session.hint(hint)
            elif rubric:
                session.rubric(rubric)
            elif solution:
                code = session.solution(solution)
            elif once:
                code = session.advance()
            else:
                session.watch()
    except Broken as error:
        raise UserError(str(error)) from None
    raise typer.Exit(code)
