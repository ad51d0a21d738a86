"""Reading back what `grade` and `term` wrote."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid
from seqlab.core.result import RESULT, Result, read_result
from seqlab.reports.summary import GRADES, listed_students

TERM_RECORD = "term.json"


@dataclass
class Graded:
    """The last run in one folder. Its results have no exercises or answers' text, so a whole term's are small."""

    folder: Path
    results: list[Result]
    faults: list[str]  # The students whom a fault has left with no record.

    @property
    def assignment(self) -> str:
        return self.results[0].assignment

    @property
    def totals(self) -> dict[str, float | None]:
        return {result.student: result.total for result in self.results}


class TermRecord(BaseModel):
    """`term.json`, from which `export` takes the totals after slip days."""

    class Entry(BaseModel):
        folder: str  # Relative to the record.
        totals: dict[str, float | None]  # By student, as they stood in that folder.
        with_slip_days: dict[str, float]  # Those that slip days changed.

    format: Literal[1] = 1
    assignments: dict[str, Entry]


def read_graded(paths: Sequence[Path]) -> list[Graded]:
    """Each path is a folder that `grade` wrote, or holds such folders. They come back by assignment."""
    folders = {folder.resolve(): folder for path in paths for folder in _folders_in(path)}
    found: dict[str, Graded] = {}
    for graded in map(_read_folder, folders.values()):
        if (first := found.setdefault(graded.assignment, graded)) is not graded:
            raise UserError(f"{first.folder} and {graded.folder} both hold {graded.assignment}. Name only one of them.")
    return [found[name] for name in sorted(found)]


def read_term(folder: Path) -> list[Graded]:
    """The assignments of a term, with each total as slip days left it."""
    try:
        record = TermRecord.model_validate_json((folder / TERM_RECORD).read_bytes())
    except ValidationError as error:
        raise UserError(f"{folder / TERM_RECORD}: {explain_invalid(error)[0]}. Run 'seqlab term' again.") from None
    term = []
    for name, entry in record.assignments.items():
        graded = _read_folder((folder / entry.folder).resolve())
        if graded.totals != entry.totals:
            raise UserError(f"The totals of {name} have changed since {folder} was written. Run 'seqlab term' again.")
        for result in graded.results:
            result.total = entry.with_slip_days.get(result.student, result.total)
            for adjustment in result.adjustments:
                adjustment.provisional = False
        term.append(graded)
    return term


def _folders_in(path: Path) -> list[Path]:
    if (path / GRADES).exists():
        return [path]
    return sorted(table.parent for table in path.glob(f"*/{GRADES}")) or [path]


def _read_folder(folder: Path) -> Graded:
    graded = Graded(folder, [], [])
    for student, status in listed_students(folder).items():
        result = read_result(path) if (path := folder / student / RESULT).is_file() else None
        if result is None or (status == "fault" and result.status != "fault"):
            graded.faults.append(student)
            continue
        result.exercises, result.answers = [], dict.fromkeys(result.answers, "")
        if result.total is None and result.has_score and not result.excused:
            result.total = result.score
        graded.results.append(result)
    if not graded.results:
        raise UserError(f"Nobody has a result in {folder}. Run 'seqlab grade' again.")
    return graded
