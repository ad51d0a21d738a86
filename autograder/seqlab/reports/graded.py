"""Reading back what `grade` and `term` wrote."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import filelock
from pydantic import BaseModel, ValidationError

from seqlab.core.errors import UserError
from seqlab.core.files import explain_invalid
from seqlab.core.result import RESULT, Result, read_result
from seqlab.reports.summary import GRADES, listed_students

TERM_RECORD = "term.json"
FEEDBACK = "feedback.html"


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

    def whole(self, result: Result) -> Result:
        """The record as it is stored, with its exercises."""
        return read_result(self.folder / result.student / RESULT)

    def code(self, result: Result) -> dict[str, str]:
        paths = {name: self.folder / result.student / kept for name, kept in result.code.items()}
        return {name: path.read_text("utf-8", "replace") for name, path in paths.items() if path.is_file()}

    def page(self, result: Result) -> bytes | None:
        """The student's feedback. A total that staff set after a fault has none."""
        if result.status == "fault":
            return None
        if not (path := self.folder / result.student / FEEDBACK).is_file():
            raise UserError(f"{path} is missing. Run 'seqlab grade' again.")
        return path.read_bytes()


class TermRecord(BaseModel):
    """`term.json`, from which `export` takes the totals after slip days."""

    class Entry(BaseModel):
        folder: str  # Relative to the record.
        totals: dict[str, float | None]  # By student, as they stood in that folder.
        with_slip_days: dict[str, float]  # Those that slip days changed.

    format: Literal[1] = 1
    assignments: dict[str, Entry]


def read_results(paths: Sequence[Path]) -> list[Graded]:
    """The totals to send: a term's, if its folder is named, and else those of the graded folders."""
    is_term = len(paths) == 1 and (paths[0] / TERM_RECORD).is_file()
    return read_term(paths[0]) if is_term else read_graded(paths)


@contextmanager
def hold_graded(path: Path, assignment: str | None) -> Iterator[Graded]:
    """One assignment's results, which no other command grades or posts meanwhile."""
    found = read_results([path])
    chosen = [graded for graded in found if assignment in (None, graded.assignment)]
    if len(chosen) != 1:
        raise UserError(f"Give --hw with one of those in {path}: {', '.join(graded.assignment for graded in found)}.")
    try:
        lock = filelock.FileLock(chosen[0].folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(f"Another seqlab command is using {chosen[0].folder}. Wait for it.") from None
    with lock:
        yield chosen[0]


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
