"""What is compared: the class's hand-ins, those of earlier terms, and the course's own solutions."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from seqcheck.source.program import text_of
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.result import CODE, RESULT, Result, read_result
from seqlab.course.folder import Assignment
from seqlab.course.mistakes import read_alternatives
from seqlab.intake.entries import scan
from seqlab.intake.limits import CODE_BYTES, FILES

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


@dataclass
class Graded:
    """What a folder that `grade` wrote holds."""

    assignment: str
    works: list[Work]
    warnings: list[str]


def read_graded(folder: Path) -> Graded:
    """A group is one work, under the name of its first member."""
    assignments, warnings, without_code = set(), [], []
    works: dict[tuple[str, str], Work] = {}
    for path in sorted(folder.glob(f"*/{RESULT}")):
        try:
            result = read_result(path)
        except UserError as error:
            warnings.append(f"{error} It is left out.")
            continue
        assignments.add(result.assignment)
        owner = ("group", result.group) if result.group else ("student", result.student)
        files = _read_code(path.parent / CODE)
        if result.status != "graded":
            continue
        if owner in works:
            works[owner].partners.append(result.student)
            continue
        if not files and any(exercise.status != "missing" for exercise in result.exercises):
            without_code.append(result.student)
        works[owner] = _work(result, files)
    if not assignments:
        raise UserError(f"There are no results in {folder}. Name a folder that 'seqlab grade' wrote.")
    if len(assignments) > 1:
        raise UserError(f"{folder} mixes results of {' and '.join(sorted(assignments))}. Grade each into its own.")
    if without_code and not any(work.files for work in works.values()):
        raise UserError(
            f"{folder} holds results without the students' code, as seqlab 1.0 wrote them. "
            "Run 'seqlab grade' into it again, and then compare."
        )
    if without_code:
        names = ", ".join(without_code[:10]) + (" and others" if len(without_code) > 10 else "")
        warnings.append(f"{folder} holds no code for {names}. Run 'seqlab grade' again to compare theirs too.")
    return Graded(assignments.pop(), list(works.values()), warnings)


def read_earlier(folder: Path, assignment: Assignment) -> Graded:
    """An earlier term: a folder that `grade` wrote, or the hand-ins themselves in any form that it reads."""
    if not folder.exists():
        raise UserError(f"There is no {folder}.")
    if any(folder.glob(f"*/{RESULT}")):
        term = read_graded(folder)
        if term.assignment != assignment.name:
            raise UserError(f"{folder} holds results of {term.assignment}, and not of {assignment.name}.")
    else:
        term = Graded(assignment.name, [], [])
        for submission in (entry.read() for entry in scan(folder, assignment)):
            if files := {source.filename: source.text for source in submission.modules.values()}:
                term.works.append(Work(submission.student, files, answers=submission.answers))
        if not term.works:
            raise UserError(f"There are no hand-ins of {assignment.name} in {folder}.")
    for work in term.works:
        work.name, work.origin = f"{folder.as_posix()}/{work.name}", "earlier"
    return term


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
