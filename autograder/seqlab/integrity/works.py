"""What is compared: the class's hand-ins, those of earlier terms, and the course's own solutions."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from seqcheck.source.program import text_of
from seqlab.core.errors import UserError, some
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import CODE, Result
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives
from seqlab.intake.entries import scan
from seqlab.intake.limits import CODE_BYTES, FILES
from seqlab.marks.graded import Graded, is_graded, read_graded

REFERENCE = "(reference)"


@dataclass(eq=False)
class Work:
    name: str
    files: dict[str, str]
    origin: Literal["class", "earlier", "course"] = "class"
    title: str = ""  # A student's full name, or which of the course's solutions it is.
    answers: dict[str, str] = field(default_factory=dict)
    failed: list[ExerciseResult] = field(default_factory=list)
    partners: list[str] = field(default_factory=list)  # The other members of the group.

    def __post_init__(self) -> None:
        self.files = {name: re.sub(r"\r\n?", "\n", text) for name, text in self.files.items()}


def class_works(graded: Graded, warnings: list[str]) -> list[Work]:
    """A group is one work, under the name of its first member. What is left out is added to `warnings`."""
    works: dict[tuple[str, str], Work] = {}
    without_code = []
    for result in (result for result in graded.results if result.status == "graded"):
        owner = ("group", result.group) if result.group else ("student", result.student)
        if owner in works:
            works[owner].partners.append(result.student)
            continue
        files = _read_code(graded.home(result) / CODE)
        if not files and any(exercise.status != "missing" for exercise in result.exercises):
            without_code.append(result.student)
        works[owner] = _work(graded.whole(result), files)
    if without_code and not any(work.files for work in works.values()):
        raise UserError(
            f"{graded.folder} holds results without the students' code, as seqlab 1.0 wrote them. "
            "Run 'seqlab grade' into it again, and then compare."
        )
    if graded.failures:
        warnings.append(f"The result is damaged, or the grader failed, for {some(graded.failures)}. They are left out.")
    if without_code:
        warnings.append(f"{graded.folder} holds no code for {some(without_code)}. Grade them again to compare theirs.")
    return list(works.values())


def earlier_works(folder: Path, assignment: Assignment, warnings: list[str]) -> list[Work]:
    """An earlier term: a folder that `grade` wrote, or the hand-ins themselves in any form that it reads."""
    if not folder.exists():
        raise UserError(f"There is no {folder}.")
    works = []
    if is_graded(folder):
        graded = read_graded(folder)
        if graded.assignment != assignment.name:
            raise UserError(f"{folder} holds results of {graded.assignment}, and not of {assignment.name}.")
        works = class_works(graded, warnings)
    else:
        for submission in (entry.read() for entry in scan(folder, assignment)):
            if files := {source.filename: source.text for source in submission.modules.values()}:
                works.append(Work(submission.student, files, answers=submission.answers))
        if not works:
            raise UserError(f"There are no hand-ins of {assignment.name} in {folder}.")
    for work in works:
        work.name, work.origin = f"{folder.as_posix()}/{work.name}", "earlier"
    return works


def course_solutions(assignment: Assignment) -> list[Work]:
    reference = {module: assignment.reference[module] for module in assignment.manifest.modules}
    styles = {f"the alternative solution '{name}'": texts for name, texts in read_alternatives(assignment).items()}
    return [
        Work(REFERENCE, {f"{module}.py": text for module, text in texts.items()}, "course", title)
        for title, texts in ({"the reference solution": reference} | styles).items()
    ]


def _work(result: Result, files: dict[str, str]) -> Work:
    failed = [exercise for exercise in result.exercises if exercise.status == "failed"]
    for exercise in failed:  # The bulk of a result, and of no use here.
        exercise.output = ""
        for check in exercise.checks:
            check.traceback = ""
    return Work(result.student, files, title=result.name or "", answers=result.answers, failed=failed)


def _read_code(folder: Path) -> dict[str, str]:
    files = {}
    for path in sorted(path for path in folder.rglob("*.py") if path.is_file())[:FILES]:
        with path.open("rb") as file:
            files[path.relative_to(folder).as_posix()] = text_of(file.read(2 * CODE_BYTES))
    return files
