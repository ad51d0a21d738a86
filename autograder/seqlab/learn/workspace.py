"""A learner's folder: a handout for each assignment reached so far, and a record of their progress."""

import hashlib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from seqcheck.source.folder import read_work
from seqlab.core.errors import UserError
from seqlab.core.files import read_toml, write_atomically, zip_bytes
from seqlab.course.folder import Assignment, Course
from seqlab.course.settings import Settings
from seqlab.course.tailoring import Tailoring, suggestion
from seqlab.release.handout import handout_files, kit_files

LEARN = "assignments/learn.toml"  # Settings whose `extra` lists name the optional exercises that a learner gets.
RECORD = ".progress.json"
_FOR_LEARNERS = b"""\
> `seqlab learn` does the checking here, with the hidden tests too, and brings your earlier modules along. So pass over
> what this page says about copying them, installing the checker and handing in.

"""


@dataclass(frozen=True)
class SelfStudy(Course):
    """A course as somebody takes it alone."""

    @cached_property
    def _for_learners(self) -> dict[str, Tailoring]:
        return read_toml(self.root / LEARN, Settings).assignments if (self.root / LEARN).exists() else {}

    def tailoring(self, name: str) -> Tailoring:
        usual = super().tailoring(name)
        if usual.keeps_nothing or name not in self._for_learners:
            return usual
        more = [extra for extra in self._for_learners[name].extra if extra not in [*usual.skip, *usual.give]]
        return usual.model_copy(update={"extra": [*usual.extra, *more]})


class Standing(BaseModel):
    """Of one assignment."""

    source: str = ""  # The digest of what its handout was made from.
    written: dict[str, str] = {}  # The digest of each file as it was laid out. One that differs is the learner's.
    passed: list[str] = []
    finished: str = ""  # The digest of the work when all of it passed.


class LearnerRecord(BaseModel):
    format: Literal[1] = 1
    current: str = ""
    assignments: dict[str, Standing] = {}


class Workspace:
    def __init__(self, course: Course, folder: Path) -> None:
        self.course, self.folder = SelfStudy(course.root), folder
        if not self.course.names:
            raise UserError("This course has no assignments.")
        if folder.exists() and not folder.is_dir():
            raise UserError(f"{folder} is a file. Name a folder for your work.")
        if any(folder.resolve().is_relative_to(course.root / side) for side in ("assignments", "solutions")):
            raise UserError(f"{folder} is a part of the course itself. Choose another folder, such as ~/my-seqlab.")
        try:
            self.record = LearnerRecord.model_validate_json((folder / RECORD).read_bytes())
        except FileNotFoundError:
            self.record = LearnerRecord()
        except ValueError:
            raise UserError(
                f"{folder / RECORD} is damaged, or from a newer seqlab. If you delete it, your work is checked anew."
            ) from None

    def save(self) -> None:
        write_atomically(self.folder / RECORD, self.record.model_dump_json(indent=1) + "\n")

    def standing(self, name: str) -> Standing:
        return self.record.assignments.setdefault(name, Standing())

    def named(self, text: str) -> Assignment:
        """The assignment with this name, or the only one whose name begins so."""
        names, wanted = self.course.names, Path(text).name.casefold()
        found = [name for name in names if name.casefold() == wanted]
        found = found or [name for name in names if name.casefold().startswith(wanted)]
        if len(found) != 1:
            raise UserError(f"There is no assignment '{text}'. {suggestion(text, names)}")
        return self.course.assignment(found[0])

    def next_assignment(self) -> Assignment | None:
        """The first unfinished one from the current one on, unless it builds on another that is unfinished."""
        names = self.course.names
        at = names.index(self.record.current) if self.record.current in names else 0
        for assignment in map(self.course.assignment, names[at:] + names[:at]):
            if not self.is_finished(assignment):
                return next(iter(self.unfinished_before(assignment)), assignment)
        return None

    def unfinished_before(self, assignment: Assignment) -> list[Assignment]:
        earlier = map(self.course.assignment, dict.fromkeys(assignment.manifest.earlier.values()))
        return [other for other in earlier if not self.is_finished(other)]

    def is_finished(self, assignment: Assignment) -> bool:
        finished = self.standing(assignment.name).finished
        return bool(finished) and finished == self.digest_of_work(assignment)

    def digest_of_work(self, assignment: Assignment) -> str:
        return _digest(zip_bytes(self._work(assignment, [*assignment.manifest.modules, *assignment.manifest.earlier])))

    def is_laid_out(self, assignment: Assignment) -> bool:
        standing, folder = self.standing(assignment.name), self.folder / assignment.name
        return standing.source == _source_of(assignment) and all((folder / name).exists() for name in standing.written)

    def lay_out(self, assignment: Assignment, hints: str) -> None:
        files = handout_files(assignment, hints)
        self._write(assignment, files | {"README.md": _FOR_LEARNERS + files["README.md"]})
        self.standing(assignment.name).source = _source_of(assignment)
        self.save()

    def carry_over(self, assignment: Assignment) -> list[str]:
        """Copy in the earlier modules that this assignment needs, with their helpers. Returns the new copies."""
        earlier, files = assignment.manifest.earlier, dict[str, bytes]()
        for other in dict.fromkeys(earlier.values()):
            files |= self._work(self.course.assignment(other), [name for name in earlier if earlier[name] == other])
        own = {*assignment.blanks, *(source.filename for source in assignment.given.values())}
        copied = self._write(assignment, {name: content for name, content in files.items() if name not in own})
        self.save()
        return copied

    def _work(self, assignment: Assignment, modules: list[str]) -> dict[str, bytes]:
        """Some of the learner's modules, and all of their own helpers, by relative path."""
        folder, manifest = self.folder / assignment.name, assignment.manifest
        found = read_work(folder, manifest, [folder]) if folder.is_dir() else {}
        unwanted = {*manifest.modules, *manifest.earlier} - set(modules)
        paths = [Path(file.source.filename) for name, file in found.items() if name not in unwanted]
        return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.is_file()}

    def _write(self, assignment: Assignment, files: dict[str, bytes]) -> list[str]:
        """Write those that are absent, or still as they were laid out. Whatever the learner has touched stays."""
        written, changed = self.standing(assignment.name).written, []
        for name, content in files.items():
            path = self.folder / assignment.name / name
            found = _digest(path.read_bytes()) if path.exists() else None
            if found not in (None, written.get(name), _digest(content)):
                continue
            if found != _digest(content):
                write_atomically(path, content)
                changed.append(name)
            written[name] = _digest(content)
        return changed


def _source_of(assignment: Assignment) -> str:
    files = assignment.course_files() | kit_files()
    return _digest(b"".join(name.encode() + content for name, content in sorted(files.items())))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
