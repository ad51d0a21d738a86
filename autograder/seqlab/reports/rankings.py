"""A class in order of each figure that its tests measured."""

from dataclasses import dataclass, field
from typing import NamedTuple

from seqlab.core.result import Result


class Place(NamedTuple):
    rank: int  # Equal values share one.
    student: str
    name: str
    value: float


@dataclass
class Ranking:
    exercise: str
    figure: str
    lowest_first: bool
    entries: list[tuple[float, str, str]] = field(default_factory=list)  # Value, student and name.

    @property
    def places(self) -> list[Place]:
        sign = 1 if self.lowest_first else -1
        ordered = sorted(self.entries, key=lambda entry: (sign * entry[0], entry[1]))
        ranks: dict[float, int] = {}
        return [
            Place(ranks.setdefault(value, number), student, name, value)
            for number, (value, student, name) in enumerate(ordered, 1)
        ]


class Rankings(dict[tuple[str, str], Ranking]):
    """By exercise and figure."""

    def add(self, result: Result) -> None:
        for exercise in result.exercises:
            for figure in exercise.figures:
                empty = Ranking(exercise.name, figure.name, figure.lowest_first)
                ranking = self.setdefault((exercise.name, figure.name), empty)
                ranking.entries.append((figure.value, result.student, result.name or ""))
