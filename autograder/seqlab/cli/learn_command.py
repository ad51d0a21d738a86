"""The command for somebody who takes the course alone."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from seqlab.cli.app import app
from seqlab.core.errors import UserError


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
    from seqcheck.core.errors import Broken
    from seqlab.course.folder import Course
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
