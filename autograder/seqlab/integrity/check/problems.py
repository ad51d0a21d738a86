"""What an author declares in `solutions/HW/by_hand.py`, and drawing a student's own numbers from it."""

import random
import runpy
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from seqcheck.core.suite import derive_seed
from seqlab.core.errors import UserError
from seqlab.course.folder import Assignment
from seqlab.course.tailoring import suggestion

BY_HAND = "by_hand.py"
_MOST_DRAWS = 2000
T = TypeVar("T")


@dataclass(frozen=True)
class Table:
    """Rows by their headings. A cell that is None is left empty, for the student to work in."""

    title: str
    columns: Sequence[Any]
    rows: Mapping[str, Sequence[Any]]


@dataclass(frozen=True)
class Problem:
    """Backticks in any text mark code."""

    title: str
    text: str
    tables: Sequence[Table]
    answers: dict[str, str]  # By question.
    working: Sequence[str | Table]  # For the key.


@dataclass(frozen=True)
class Declared(Generic[T]):
    kind: type[T]
    exercises: tuple[str, ...]
    make: Callable[[random.Random], T | None]

    @property
    def name(self) -> str:
        return self.make.__name__

    def draw(self, seed: str) -> T:
        rng = random.Random(derive_seed(seed, self.name))
        where = f"{self.make.__code__.co_filename}: {self.name}"
        with _authors_code(where):
            draws = (self.make(rng) for _ in range(_MOST_DRAWS))
            found = next((made for made in draws if made is not None), None)
        if found is None:
            raise UserError(f"{where} returned None {_MOST_DRAWS} times in a row. Loosen its conditions.")
        if not isinstance(found, self.kind):
            raise UserError(f"{where} must return a {self.kind.__name__}, or None to draw again.")
        return found


def problem(exercise: str, *others: str) -> Callable[[Callable[[random.Random], Problem | None]], Declared[Problem]]:
    """Declare a problem to work by hand, which is set only if these exercises are. None asks for another draw."""
    return lambda make: Declared(Problem, (exercise, *others), make)


def tiny_call(exercise: str) -> Callable[[Callable[[random.Random], str | None]], Declared[str]]:
    """Declare a call, as Python source, on which students trace their own code for this exercise."""
    return lambda make: Declared(str, (exercise,), make)


@dataclass(frozen=True)
class ByHand:
    """What is declared for the exercises that the course sets, in the file's order."""

    problems: list[Declared[Problem]]
    calls: list[Declared[str]]

    def starting_with(self, names: Sequence[str]) -> "ByHand":
        """With these problems and calls moved to the front."""
        known = [declared.name for declared in self.problems] + [declared.name for declared in self.calls]
        for name in names:
            if name not in known:
                raise UserError(f"This assignment sets no problem or call '{name}'. {suggestion(name, known)}")

        def rank(declared: Declared[Any]) -> int:
            return [*names, declared.name].index(declared.name)

        return ByHand(sorted(self.problems, key=rank), sorted(self.calls, key=rank))


def read_by_hand(assignment: Assignment) -> ByHand:
    path = assignment.secret / BY_HAND
    with _authors_code(str(path)):
        namespace = runpy.run_path(str(path)) if path.is_file() else {}
    declared = [value for value in namespace.values() if isinstance(value, Declared)]
    known = assignment.plan.selection.whole.homes
    for item in declared:
        for name in (name for name in item.exercises if name not in known):
            raise UserError(f"{path}: {item.name} names '{name}', which is no exercise. {suggestion(name, known)}")
    kept = [item for item in declared if set(item.exercises) <= assignment.manifest.homes.keys()]
    return ByHand([item for item in kept if item.kind is Problem], [item for item in kept if item.kind is str])


@contextmanager
def _authors_code(where: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        lines = [f.lineno for f in traceback.extract_tb(error.__traceback__) if f.filename.endswith(BY_HAND)]
        place = f" at line {lines[-1]}" if lines else ""
        raise UserError(f"{where} raised{place}: {type(error).__name__}: {error}") from None
