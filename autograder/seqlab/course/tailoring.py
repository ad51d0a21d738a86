"""`[assignments.HW]` in `seqlab.toml`: what a course changes in an assignment."""

import difflib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

from pydantic import BaseModel, ConfigDict, Field, model_validator

from seqcheck.core.manifest import Exercise, Manifest, Written

CHECK = "check"  # The item under which staff mark the five-minute check.


class Tailoring(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    skip: list[str] = []
    only: list[str] | None = None
    extra: list[str] = []
    points: dict[str, float] = {}
    give: list[str] = []  # Skipped, and handed out with its answer.
    check: float = Field(default=0, ge=0, strict=True)  # The points of the five-minute check.

    @model_validator(mode="before")
    @classmethod
    def _skip_everything(cls, table: Any) -> Any:
        """`skip = true` keeps nothing, whatever the table's other lines say."""
        if isinstance(table, dict) and isinstance(table.get("skip"), bool):
            return table | {"skip": []} | ({"only": [], "extra": [], "points": {}} if table["skip"] else {})
        return table

    @property
    def keeps_nothing(self) -> bool:
        return self.only == [] and not self.extra and not self.points

    def keeps(self, part: Exercise | Written) -> bool:
        if part.name in self.skip or part.name in self.give:
            return False
        if part.name in [*(self.only or []), *self.extra]:
            return True
        return part.name in self.points if isinstance(part, Exercise) and part.optional else self.only is None

    def apply(self, whole: Manifest) -> "Selection":
        names = [exercise.name for exercise in whole.exercises if self.keeps(exercise)]
        exercises = [
            replace(
                exercise,
                points=self.points.get(exercise.name, exercise.points),
                needs=[need for need in _needs(whole, exercise, names) if need in [*names, *whole.earlier]],
                extra=exercise.extra or exercise.name in self.extra,
                optional=False,
            )
            for exercise in map(whole.exercise, names)
        ]
        written = [replace(q, points=self.points.get(q.name, q.points)) for q in whole.written if self.keeps(q)]
        skipped = [exercise for exercise in whole.exercises if exercise.name not in names]
        kept = replace(whole, exercises=exercises, written=written, skipped=whole.skipped + [e.name for e in skipped])
        provided = [exercise for exercise in skipped if exercise.name in self.give]
        return Selection(whole, kept, provided, [exercise for exercise in skipped if exercise not in provided])

    def problems(self, whole: Manifest) -> Iterator[str]:
        parts: dict[str, Exercise | Written] = {p.name: p for p in whole.exercises} | {q.name: q for q in whole.written}
        for key in ("skip", "only", "extra", "points", "give"):
            for name in getattr(self, key) or []:
                if problem := self._problem(key, name, parts):
                    yield f"{key}: {problem}"
        if self.check and CHECK in parts:
            yield f"check: the assignment already has a part called '{CHECK}', so a mark could mean either."
        counted = [e for e in self.apply(whole).kept.exercises if not e.extra]
        if whole.exercises and not counted and not self.keeps_nothing:
            yield "it keeps no exercise that counts towards the score. To leave the assignment out, write skip = true."

    def _problem(self, key: str, name: str, parts: dict[str, Exercise | Written]) -> str | None:
        if name not in parts:
            return f"there is no exercise or written question '{name}'. {suggestion(name, parts)}"
        if key in ("extra", "give") and isinstance(parts[name], Written):
            return f"'{name}' is a written question, and this list is for exercises."
        if key in ("only", "extra", "points") and not self.keeps(parts[name]):
            other = "skip" if name in self.skip else "give" if name in self.give else "only"
            return f"it names '{name}', which `{other}` leaves out. Change one of the two."
        if key == "points" and self.points[name] <= 0:
            return f"'{name}' needs points above 0. To leave it out, put it in `skip`."
        return None


@dataclass(frozen=True)
class Selection:
    """What a course takes from one assignment."""

    whole: Manifest  # As its author wrote it.
    kept: Manifest
    provided: list[Exercise]  # Skipped, and handed out with their answers.
    absent: list[Exercise]  # Skipped, and not in the handout at all.


def _needs(whole: Manifest, exercise: Exercise, kept: list[str]) -> list[str]:
    """An exercise inherits the needs of a skipped one, since it still builds on those."""
    skipped = [need for need in exercise.needs if need not in kept and need not in whole.earlier]
    return list(dict.fromkeys([*exercise.needs, *(name for need in skipped for name in whole.prerequisites(need))]))


def suggestion(name: str, known: Iterable[str]) -> str:
    """The name that was probably meant, or else all of them."""
    folded = {other.casefold(): other for other in known}
    near = difflib.get_close_matches(name.casefold(), folded, n=1)
    near = near or [other for other in folded if other.startswith(name.casefold())]
    return f"Did you mean '{folded[near[0]]}'?" if near else f"It has: {', '.join(folded.values()) or 'none'}."
