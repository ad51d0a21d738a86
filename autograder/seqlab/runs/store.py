"""The output folder. One run holds it at a time, every file appears whole, and no earlier result is lost."""

import html
import itertools
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from seqcheck.core.manifest import Written
from seqlab.core.errors import UserError
from seqlab.core.exercise_result import Level
from seqlab.core.files import PARTIAL, write_atomically, write_tree
from seqlab.core.result import CODE, PAPERS, RESULT, Result, read_result
from seqlab.reports.feedback import feedback_html, staff_html
from seqlab.reports.summary import REPORT

FEEDBACK, STAFF = "feedback.html", "staff.html"


@dataclass(frozen=True)
class Store:
    folder: Path
    level: Level
    questions: Sequence[Written] = ()

    def students(self) -> list[str]:
        return sorted(path.parent.name for path in self.folder.glob(f"*/{RESULT}"))

    def previous(self, student: str) -> Result | None:
        with suppress(FileNotFoundError, UserError):  # A damaged one is graded again, and `save` keeps it.
            return read_result(self.folder / student / RESULT)
        return None

    def files(self, student: str) -> dict[str, bytes]:
        """The code and PDFs that are kept for a student, without what running the code has cached."""
        folder = self.folder / student
        paths = [path for name in (CODE, PAPERS) for path in (folder / name).rglob("*") if path.is_file()]
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.suffix != ".pyc"}

    def keep_files(self, student: str, files: dict[str, bytes]) -> None:
        """Leave just these. Each run compares them afresh, so it mends what a crash or an edit has left."""
        if self.files(student) != files:
            for name in (CODE, PAPERS):
                with suppress(FileNotFoundError):
                    shutil.rmtree(self.folder / student / name)
            write_tree(self.folder / student, files)

    def save(self, result: Result, regraded: bool) -> None:
        folder = self.folder / result.student
        record = result.model_dump_json(indent=1)
        if regraded:
            self._keep_history(folder)
        code = self._code(result)
        pages = {
            FEEDBACK: feedback_html(result, self.level, code),
            STAFF: staff_html(result, code, self.questions, links=True),
            RESULT: record,  # It comes last: where it is current, so are the pages.
        }
        for name, text in pages.items():
            if not (folder / name).exists() or (folder / name).read_bytes() != text.encode(errors="replace"):
                write_atomically(folder / name, text)

    def save_fault(self, result: Result) -> None:
        """An earlier result goes into the history. There is a record only where staff have ruled on the total."""
        folder, previous = self.folder / result.student, self.previous(result.student)
        if not (previous and previous.status == "fault"):
            self._keep_history(folder)
        for name in (RESULT, FEEDBACK, STAFF):
            (folder / name).unlink(missing_ok=True)
        if result.total is not None or result.excused:
            write_atomically(folder / RESULT, result.model_dump_json(indent=1))

    def _code(self, result: Result) -> dict[str, str]:
        """The text of each kept file, by its name as handed in."""
        paths = {name: self.folder / result.student / path for name, path in result.code.items()}
        return {name: path.read_text("utf-8", "replace") for name, path in paths.items() if path.is_file()}

    def _keep_history(self, folder: Path) -> None:
        if (folder / RESULT).exists():
            kept = next(p for n in itertools.count(1) if not (p := folder / "history" / f"result-{n}.json").exists())
            write_atomically(kept, (folder / RESULT).read_bytes())


@contextmanager
def open_store(folder: Path, assignment: str, level: Level, questions: Sequence[Written] = ()) -> Iterator[Store]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(
            f"Another 'seqlab grade' is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    with lock:
        if (held := _assignment_in(folder)) not in (None, assignment):
            raise UserError(f"{folder} holds results of {held}. Choose another --out.")
        for pattern in ("", "*/", "*/history/"):
            for leftover in folder.glob(f"{pattern}.*{PARTIAL}"):
                leftover.unlink()
        yield Store(folder, level, questions)


def _assignment_in(folder: Path) -> str | None:
    """By the first record that is whole, or else by the class report."""
    for path in itertools.chain(folder.glob(f"*/{RESULT}"), folder.glob("*/history/result-*.json")):
        with suppress(ValueError, OSError):
            match json.loads(path.read_bytes()):
                case {"format": int(version)} if version > 1:
                    raise UserError(f"{folder} holds results of a newer seqlab. Upgrade, or choose another --out.")
                case {"assignment": str(name)}:
                    return name
    with suppress(OSError):
        if title := re.search(r"<title>(.*): class report<", (folder / REPORT).read_text("utf-8", "replace")):
            return html.unescape(title[1])
    return None
