"""The commands that make, list, extend and release a course."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from seqlab.cli.app import CourseFolder, Homework, app
from seqlab.core.errors import UserError, require_extra


@app.command()
def init(
    folder: Annotated[Path, Argument(metavar="DIR")],
    core: Annotated[bool, Option("--core", help="Tailor it to the short course.")] = False,
) -> None:
    """Copy the bundled course for you to own, with a fresh private seed."""
    from seqlab.authoring import new_course
    from seqlab.cli.terminal import say
    from seqlab.core.files import read_text
    from seqlab.course.folder import CORE, Course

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
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course

    try:
        chosen = Course.find(course)
    except UserError:
        if course:
            raise
        chosen = Course.bundled()
        say("There is no course here, so this is the one that 'seqlab init DIR' copies.", "")
    say(*contents(chosen, hw))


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
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course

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
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course
    from seqlab.marks.record import TermMemory
    from seqlab.release import handout
    from seqlab.release.refusals import failing_reference

    if not (out or nbgrader or gradescope):
        raise UserError("Say where to: --out DIR, --nbgrader DIR or --gradescope FILE.zip.")
    assignment = Course.find(course).assignment(hw)
    if failures := [f"  {failure}" for failure in failing_reference(assignment)]:
        refusal = f"Nothing was released, because the reference of {assignment.name} fails its own tests:"
        raise UserError("\n".join([refusal, *failures, f"For the details, run: seqlab verify {assignment.name}"]))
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
