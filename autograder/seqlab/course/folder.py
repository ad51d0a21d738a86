"""A course on disk: its settings, its seed and its assignments."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from seqcheck.core.manifest import MANIFEST, Manifest, Written
from seqcheck.core.suite import PUBLIC_SEED, total
from seqcheck.source.program import Source
from seqlab.core.errors import UserError
from seqlab.core.files import read_text, read_toml, read_tree, under
from seqlab.core.package import PACKAGE
from seqlab.course.plan import Plan
from seqlab.course.settings import SETTINGS, Settings
from seqlab.course.stubs import answer_sheet, make_stub, prelude_of, stamped
from seqlab.course.tailoring import CHECK, Selection, Tailoring, suggestion
from seqlab.course.uses import holds_probes, retired_names

SEED_FILE = "solutions/seed.txt"
SEED_VARIABLE = "SEQLAB_SEED"
ANSWERS = "answers.md"
CORE = "assignments/core.toml"  # The settings that make the short course.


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
        settings, known = read_toml(self.root / SETTINGS, Settings), self.all_names
        for key, names in [("assignments", settings.assignments), ("explain_quizzes", settings.explain_quizzes)]:
            for name in sorted(set(names) - set(known)):
                where = f"{self.root / SETTINGS}: {key}"
                raise UserError(f"{where}: the course has no assignment '{name}'. {suggestion(name, known)}")
        return settings

    @property
    def seed(self) -> str:
        path = self.root / SEED_FILE
        return os.environ.get(SEED_VARIABLE, "").strip() or (path.exists() and read_text(path).strip()) or PUBLIC_SEED

    @property
    def all_names(self) -> list[str]:
        return sorted(path.parent.name for path in self.root.glob(f"assignments/*/{MANIFEST}"))

    @property
    def names(self) -> list[str]:
        """The assignments that the course sets."""
        return [name for name in self.all_names if not self.tailoring(name).keeps_nothing]

    def tailoring(self, name: str) -> Tailoring:
        return self.settings.assignments.get(name, Tailoring())

    def manifest_path(self, name: str) -> Path:
        return self.root / "assignments" / name / MANIFEST

    def selection(self, name: str) -> Selection:
        """An assignment's manifest, with the course's tailoring applied to it."""
        path, tailoring = self.manifest_path(name), self.tailoring(name)
        whole = read_toml(path, Manifest)
        _refuse(f"{path}:", _manifest_problems(whole))
        _refuse(f"{self.root / SETTINGS}: [assignments.{name}]", tailoring.problems(whole))
        return tailoring.apply(whole)

    def plan(self, name: str) -> Plan:
        own = self.selection(name)
        earlier = {other: self.selection(other) for other in self.all_names if other in own.whole.earlier.values()}
        plan = Plan(self.root, name, earlier | {name: own})
        paths = [*map(plan.path, plan.homes), *(self.root / f"assignments/common/{n}.py" for n in own.whole.common)]
        missing = [f"it names a module, but there is no {path}" for path in paths if not path.is_file()]
        _refuse(f"{self.manifest_path(name)}:", missing)
        return plan

    def assignment(self, name: str) -> "Assignment":
        """An assignment as this course has tailored it."""
        assignment = self.unchecked(name)
        name, plan = assignment.name, assignment.plan
        if name not in self.names:
            raise UserError(f"{self.root / SETTINGS} leaves {name} out of the course. See [assignments.{name}] there.")
        for path in (path for path, text in plan.tests.items() if retired_names(text) or holds_probes(path, text)):
            raise UserError(f"{path} is written for seqlab 1.0. To convert it, run 'seqlab upgrade' in {self.root}.")
        _refuse(f"{self.root / SETTINGS}:", plan.problems())
        return assignment

    def unchecked(self, name: str) -> "Assignment":
        """An assignment as it stands, even if the course leaves it out or could not grade it."""
        name = Path(name).name  # As a shell completes it: assignments/hw1_spans/
        if name not in self.all_names:
            raise UserError(f"There is no assignment '{name}' in {self.root}. {suggestion(name, self.all_names)}")
        plan = self.plan(name)
        return Assignment(self, name, plan.manifest, plan)


@dataclass(frozen=True)
class Assignment:
    course: Course
    name: str
    manifest: Manifest
    plan: Plan

    @property
    def public(self) -> Path:
        return self.course.root / "assignments" / self.name

    @property
    def secret(self) -> Path:
        return self.course.root / "solutions" / self.name

    @property
    def max_score(self) -> float:
        """Without extra credit."""
        return total(exercise.points for exercise in self.manifest.exercises if not exercise.extra)

    @cached_property
    def check_points(self) -> float:
        """What the five-minute check is worth. It is 0 unless the course sets it."""
        return self.course.tailoring(self.name).check

    @property
    def marked_by_staff(self) -> list[Written]:
        """The written questions, and the check if it has points. The check has no answer in a hand-in."""
        check = [Written(CHECK, self.check_points, "")] if self.check_points else []
        return [*self.manifest.written, *check]

    def reference_path(self, module: str) -> Path:
        return self.plan.path(module)

    @cached_property
    def reference(self) -> dict[str, str]:
        """The text of the reference modules by name, those of `earlier` included. Skipped exercises are in it."""
        return {module: text for module, text in self.plan.reference.items() if module not in self.given}

    @cached_property
    def stubs(self) -> dict[str, str]:
        """The text of a fresh stub for each module, as students get it."""
        return {module: make_stub(self.plan.trimmed(module)) for module in self.manifest.modules}

    @cached_property
    def prelude(self) -> str:
        """The stubs' imports and constants. A notebook starts with them, so that a deleted cell costs nothing."""
        return prelude_of(list(self.stubs.values()), self.manifest)

    @property
    def blanks(self) -> dict[str, str]:
        """The files that the student fills in, by name."""
        return _blanks(self.stubs, self.manifest)

    @property
    def generated(self) -> dict[str, str]:
        """The copies of those files that the course keeps in `assignments/`. Tailoring does not change them."""
        whole = self.plan.selection.whole
        stubs = {module: make_stub(self.plan.reference[module]) for module in whole.modules}
        return {
            name: stamped(text, self.public / name, self.source_of(name).relative_to(self.course.root).as_posix())
            for name, text in _blanks(stubs, whole).items()
        }

    def source_of(self, generated: str) -> Path:
        return self.public / MANIFEST if generated == ANSWERS else self.secret / generated

    @cached_property
    def given(self) -> dict[str, Source]:
        """The public modules that grading restores, whatever a student did to them."""
        return {name: Source(f"{name}.py", text) for name, text in self.plan.given.items()}

    @cached_property
    def data_files(self) -> list[str]:
        """The public files that the student's code finds in its working folder, where the tests are plain ones."""
        names = read_tree(self.public) if self.manifest.tests else ()
        return [name for name in names if not name.endswith(".py") and name not in (MANIFEST, "README.md")]

    def course_files(self) -> dict[str, bytes]:
        """As much of the course as grading this assignment needs, without the seed. Secret."""
        files = {SETTINGS: (self.course.root / SETTINGS).read_bytes()}
        for folder in (f"{side}/{name}" for side in ("assignments", "solutions") for name in (self.name, "common")):
            files |= under(folder, read_tree(self.course.root / folder))
        settings = self.course.settings
        # The settings must make sense there too.
        named = [*self.plan.selections, *settings.assignments, *settings.explain_quizzes]
        for path in [*map(self.reference_path, self.plan.homes), *map(self.course.manifest_path, named)]:
            files[path.relative_to(self.course.root).as_posix()] = path.read_bytes()
        return files


def _manifest_problems(manifest: Manifest) -> list[str]:
    problems, seen = [], set(manifest.earlier)
    for exercise in manifest.exercises:
        problems += [f"'{exercise.name}' needs '{n}', which is not above it" for n in exercise.needs if n not in seen]
        if exercise.name in seen:
            problems.append(f"the name '{exercise.name}' is used twice")
        if exercise.points <= 0 or exercise.seconds <= 0 or not 0 <= exercise.visible_share <= 1:
            problems.append(f"'{exercise.name}' needs points and seconds above 0, and a visible_share from 0 to 1")
        seen.add(exercise.name)
    names = [question.name for question in manifest.written]
    problems += [f"the name '{name}' is used twice" for name in set(names) if name in seen or names.count(name) > 1]
    return problems if manifest.exercises else ["it has no exercises"]


def _blanks(stubs: dict[str, str], manifest: Manifest) -> dict[str, str]:
    sheet = {ANSWERS: answer_sheet(manifest)} if manifest.written else {}
    return {f"{module}.py": text for module, text in stubs.items()} | sheet


def _refuse(where: str, problems: Iterable[str]) -> None:
    if lines := [f"{where} {problem}" for problem in problems]:
        raise UserError("\n".join(lines))
