"""What `assignment.toml` says. seqlab validates it before a release, so a handout reads it without checks."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

from seqcheck.core.errors import Broken

RECURSION = 10_000  # A recursive solution is as deep as its input is long.
MANIFEST = "assignment.toml"
IMPORTED_AS = {
    "beautifulsoup4": "bs4",
    "opencv-python": "cv2",
    "pillow": "PIL",
    "python-dateutil": "dateutil",
    "pyyaml": "yaml",
    "scikit-image": "skimage",
    "scikit-learn": "sklearn",
}
Promise = Literal["unchanged_arguments"]


class _Strict:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class Limits(_Strict):
    """On a student's code, in seconds of computing or sleeping. Time spent waiting for a busy machine is free."""

    statement: float = 2.0  # One top-level statement.
    definition: float = 30.0  # One that is an import or a definition.
    leftovers: float = 5.0  # After this much top-level code, statements that no exercise needs are left out.
    loading: float = 40.0  # All top-level statements.
    cases: float = 4.0  # An exercise's public cases.
    checking: float = 5.0  # The tests' own work on an exercise's results, where the reference needs far less.
    search: float = 20.0  # A backstop for the search for a faulty line, which ends by counting its work.
    submission: float = 240.0  # All the loading of one hand-in, over all its workers.
    judge: float = 600.0  # The judge's own work on one hand-in. Past this, the suite is at fault.
    search_work: int = 1_500_000  # Not seconds: that count, in units of about a microsecond.

    def of_statement(self, kind: str) -> float:
        return self.definition if kind in ("import", "definition", "stub") else self.statement


@dataclass(frozen=True)
class Exercise(_Strict):
    name: str
    module: str
    points: float
    needs: list[str] = field(default_factory=list)
    visible_share: float = 0.2
    seconds: float = 10.0
    quiz: bool = False
    extra: bool = False  # Extra credit.
    optional: bool = False  # Left out, unless the course turns it on.
    promises: list[Promise] | None = None  # In place of the assignment's.


@dataclass(frozen=True)
class Written(_Strict):
    name: str
    points: float
    prompt: str


@dataclass(frozen=True)
class Manifest(_Strict):
    format: Literal[1]
    title: str
    exercises: list[Exercise]
    written: list[Written] = field(default_factory=list)
    requires: list[str] = field(default_factory=list)
    allows: list[str] = field(default_factory=list)
    preload: list[str] = field(default_factory=list)
    experiment_requires: list[str] = field(default_factory=list)
    common: list[str] = field(default_factory=list)
    earlier: dict[str, str] = field(default_factory=dict)
    memory_mb: int = 1024
    limits: Limits = field(default_factory=Limits)
    promises: list[Promise] = field(default_factory=list)  # What every exercise's function must keep to.
    skipped: list[str] = field(default_factory=list)  # Exercises that the course leaves out. Their tests are ignored.
    tests: dict[str, str] = field(default_factory=dict)  # The exercise of each plain pytest test. "" does not count.
    hidden_inputs: list[str] = field(default_factory=list)  # Hidden files whose paths such tests pass to the code.

    @property
    def modules(self) -> list[str]:
        """The modules that the student fills in, in the order of work."""
        return list(dict.fromkeys(exercise.module for exercise in self.exercises))

    @property
    def libraries(self) -> list[str]:
        """The packages that student code may import."""
        return package_names(self.requires + self.allows)

    @property
    def homes(self) -> dict[str, str]:
        """The module of each exercise."""
        return {exercise.name: exercise.module for exercise in self.exercises}

    @property
    def test_files(self) -> list[str]:
        """The files that hold the plain tests which count."""
        return list(dict.fromkeys(test.partition("::")[0] for test, name in self.tests.items() if name))

    def exercise(self, name: str) -> Exercise:
        return {exercise.name: exercise for exercise in self.exercises}[name]

    def require(self, name: str) -> None:
        """Refuse a name that somebody typed, unless it is an exercise's."""
        if name not in self.homes:
            raise Broken(f"There is no exercise '{name}'. This assignment has: {', '.join(self.homes)}.")

    def promises_of(self, name: str) -> list[Promise]:
        own = self.exercise(name).promises
        return self.promises if own is None else own

    def prerequisites(self, name: str) -> list[str]:
        """The exercises and earlier modules that `name` builds on, directly or not, in the order of work."""
        found = {name}
        for exercise in reversed(self.exercises):
            if exercise.name in found:
                found.update(exercise.needs)
        return [other for other in [*self.earlier, *(e.name for e in self.exercises)] if other in found - {name}]


def package_names(requirements: list[str]) -> list[str]:
    """`["torch>=2.7"]` gives `["torch"]`."""
    return [re.split(r"[^\w.-]", requirement)[0] for requirement in requirements]


def import_names(requirements: list[str]) -> list[str]:
    """What their packages are imported as."""
    return [IMPORTED_AS.get(name.lower(), name.replace("-", "_")) for name in package_names(requirements)]


def read_manifest(folder: Path) -> Manifest:
    return manifest_of(tomllib.loads((folder / MANIFEST).read_text("utf-8-sig")))


def manifest_of(data: dict[str, Any]) -> Manifest:
    """From the keys of the file, or from `dataclasses.asdict` of another."""
    exercises = [Exercise(**entry) for entry in data["exercises"]]
    written = [Written(**entry) for entry in data.get("written", [])]
    limits = Limits(**data.get("limits", {}))
    fields: dict[str, Any] = data | {"exercises": exercises, "written": written, "limits": limits}
    return Manifest(**fields)
