"""The output folder. One run holds it at a time, every file appears whole, and no earlier result is lost."""

import itertools
import json
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import filelock

from seqlab.core.errors import UserError
from seqlab.core.exercise_result import Level
from seqlab.core.files import PARTIAL, write_atomically, write_tree
from seqlab.core.result import CODE, PAPERS, RESULT, Result, read_result
from seqlab.reports.feedback import feedback_html, staff_html


@dataclass(frozen=True)
class Store:
    folder: Path
    level: Level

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
        if regraded and (folder / RESULT).exists():
            kept = next(p for n in itertools.count(1) if not (p := folder / "history" / f"result-{n}.json").exists())
            write_atomically(kept, (folder / RESULT).read_bytes())
        # The record comes last: where it is current, so are the pages.
        pages = {"feedback.html": feedback_html(result, self.level), "staff.html": staff_html(result), RESULT: record}
        for name, text in pages.items():
            if not (folder / name).exists() or (folder / name).read_bytes() != text.encode(errors="replace"):
                write_atomically(folder / name, text)


@contextmanager
def open_store(folder: Path, assignment: str, level: Level) -> Iterator[Store]:
    folder.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(folder / ".lock").acquire(blocking=False)
    except filelock.Timeout:
        raise UserError(
            f"Another 'seqlab grade' is writing to {folder}. Wait for it, or choose another --out."
        ) from None
    with lock:
        for path in itertools.islice(folder.glob(f"*/{RESULT}"), 1):
            with suppress(ValueError, KeyError, TypeError):
                stored = json.loads(path.read_bytes())
                if stored["assignment"] != assignment:
                    raise UserError(f"{folder} holds results of {stored['assignment']}. Choose another --out.")
                if stored["format"] > 1:
                    raise UserError(f"{folder} holds results of a newer seqlab. Upgrade, or choose another --out.")
        for pattern in ("", "*/", "*/history/"):
            for leftover in folder.glob(f"{pattern}.*{PARTIAL}"):
                leftover.unlink()
        yield Store(folder, level)
