"""What `assignment.toml` says. seqlab validates it before a release, so a handout reads it without checks."""

import re
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Literal

MANIFEST = "assignment.toml"


class _Strict:
    __pydantic_config__: ClassVar[Any] = {"extra": "forbid", "allow_inf_nan": False}


@dataclass(frozen=True)
class Exercise(_Strict):
    name: str
    module: str
    points: float
    needs: list[str] = field(default_factory=list)
    visible_share: float = 0.2
    seconds: float = 10.0
    quiz: bool = False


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

    @property
    def modules(self) -> list[str]:
        """The modules that the student fills in, in the order of work."""
        return list(dict.fromkeys(exercise.module for exercise in self.exercises))

    @property
    def libraries(self) -> list[str]:
        """The packages that student code may import."""
        return package_names(self.requires + self.allows)

    def exercise(self, name: str) -> Exercise:
        return {exercise.name: exercise for exercise in self.exercises}[name]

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


def read_manifest(folder: Path) -> Manifest:
    data = tomllib.loads((folder / MANIFEST).read_text("utf-8-sig"))
    data["exercises"] = [Exercise(**entry) for entry in data["exercises"]]
    data["written"] = [Written(**entry) for entry in data.get("written", [])]
    return Manifest(**data)
