"""A course on disk: its settings, its seed and its assignments."""

import os
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from seqcheck.core.manifest import MANIFEST, Manifest
from seqcheck.core.suite import PUBLIC_SEED
from seqcheck.source.folder import read_sources
from seqcheck.source.program import Source
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, read_toml, read_tree, under
from seqlab.core.package import PACKAGE
from seqlab.course.settings import SETTINGS, Settings
from seqlab.course.stubs import answer_sheet, make_stub, prelude_of

SEED_FILE = "solutions/seed.txt"
SEED_VARIABLE = "SEQLAB_SEED"
ANSWERS = "answers.md"


@dataclass(frozen=True)
class Course:
    root: Path

    @staticmethod
    def find(chosen: Path | None = None) -> "Course":
        """The chosen course, or the nearest one at or above the working folder."""
        start = (chosen or Path.cwd()).resolve()
        for folder in [start] if chosen else [start, *start.parents]:
            if (folder / SETTINGS).is_file():
                return Course(folder)
        where = f"in {start}" if chosen else f"in {start} or above it"
        raise UserError(
            f"There is no {SETTINGS} {where}. Name a course with --course, or make one with 'seqlab init DIR'."
        )

    @staticmethod
    def bundled() -> "Course":
        """The course inside the installed package, or the checkout that it runs from."""
        return Course(PACKAGE / "bundled" if (PACKAGE / "bundled").is_dir() else PACKAGE.parent.parent)

    @cached_property
    def settings(self) -> Settings:
        return read_toml(self.root / SETTINGS, Settings)

    @property
    def seed(self) -> str:
        path = self.root / SEED_FILE
        return os.environ.get(SEED_VARIABLE, "").strip() or (path.exists() and read_text(path).strip()) or PUBLIC_SEED

    @property
    def names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob(f"assignments/*/{MANIFEST}"))

    def assignment(self, name: str) -> "Assignment":
        name = Path(name).name  # As a shell completes it: assignments/hw1_spans/
        if name not in self.names:
            raise UserError(
                f"There is no assignment '{name}' in {self.root}. It has: {', '.join(self.names) or 'none'}."
            )
        assignment = Assignment(self, name, read_toml(self.root / "assignments" / name / MANIFEST, Manifest))
        if problems := assignment.manifest_problems():
            raise UserError("\n".join(f"{assignment.public / MANIFEST}: {problem}" for problem in problems))
        return assignment


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    manifest: Manifest

    @property
    def public(self) -> Path:
        return self.course.root / "assignments" / self.name

    @property
    def secret(self) -> Path:
        return self.course.root / "solutions" / self.name

    @property
    def max_score(self) -> float:
        return sum(exercise.points for exercise in self.manifest.exercises)

    def reference_path(self, module: str) -> Path:
        return self.course.root / "solutions" / self.manifest.earlier.get(module, self.name) / f"{module}.py"

    @cached_property
    def reference(self) -> dict[str, str]:
        """The text of the reference modules by name, those of `earlier` included."""
        return {name: read_text(self.reference_path(name)) for name in [*self.manifest.modules, *self.manifest.earlier]}

    @cached_property
    def stubs(self) -> dict[str, str]:
        """The text of a fresh stub for each module."""
        return {
            module: make_stub(
                self.reference[module],
                self.reference_path(module),
                [exercise.name for exercise in self.manifest.exercises if exercise.module == module],
            )
            for module in self.manifest.modules
        }

    @cached_property
    def prelude(self) -> str:
        """The stubs' imports and constants. A notebook starts with them, so that a deleted cell costs nothing."""
        return prelude_of(list(self.stubs.values()), self.manifest)

    @property
    def generated(self) -> dict[str, str]:
        """The files that the student fills in, by name."""
        sheet = {ANSWERS: answer_sheet(self.manifest)} if self.manifest.written else {}
        return {f"{module}.py": text for module, text in self.stubs.items()} | sheet

    @cached_property
    def given(self) -> dict[str, Source]:
        """The public modules that grading restores, whatever a student did to them."""
        common = read_sources(self.course.root / "assignments" / "common")
        found = {name: common[name] for name in self.manifest.common} | read_sources(self.public)
        return {name: Source(f"{name}.py", s.text) for name, s in found.items() if name not in self.reference}

    def course_files(self) -> dict[str, bytes]:
        """As much of the course as grading this assignment needs, without the seed. Secret."""
        files = {SETTINGS: (self.course.root / SETTINGS).read_bytes()}
        for folder in (f"{side}/{name}" for side in ("assignments", "solutions") for name in (self.name, "common")):
            files |= under(folder, read_tree(self.course.root / folder))
        for path in map(self.reference_path, self.manifest.earlier):
            files[path.relative_to(self.course.root).as_posix()] = path.read_bytes()
        return files

    def manifest_problems(self) -> list[str]:
        manifest, problems = self.manifest, []
        seen = set(manifest.earlier)
        for exercise in manifest.exercises:
            problems += [
                f"'{exercise.name}' needs '{n}', which is not above it" for n in exercise.needs if n not in seen
            ]
            if exercise.name in seen:
                problems.append(f"the name '{exercise.name}' is used twice")
            if exercise.points <= 0 or exercise.seconds <= 0 or not 0 <= exercise.visible_share <= 1:
                problems.append(f"'{exercise.name}' needs points and seconds above 0, and a visible_share from 0 to 1")
            seen.add(exercise.name)
        names = [question.name for question in manifest.written]
        problems += [f"the name '{name}' is used twice" for name in set(names) if name in seen or names.count(name) > 1]
        paths = [self.reference_path(module) for module in [*manifest.modules, *manifest.earlier]]
        paths += [self.course.root / "assignments" / "common" / f"{name}.py" for name in manifest.common]
        problems += [f"it names a module, but there is no {path}" for path in paths if not path.is_file()]
        return problems if manifest.exercises else ["it has no exercises"]
