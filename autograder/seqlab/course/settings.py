"""`seqlab.toml`: the settings of a course."""

from datetime import datetime
from itertools import pairwise
from typing import Annotated, Any, Literal, Self, get_args
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator, model_validator

from seqlab.core.exercise_result import Level, Rung
from seqlab.core.times import DateOrder, read_time
from seqlab.course.tailoring import Tailoring

SETTINGS = "seqlab.toml"
RUNGS: tuple[Rung, ...] = get_args(Rung)  # From the highest down.


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class NearMiss(_Section):
    """The ladder. Each rung is the least share of an exercise that such work keeps."""

    model_config = ConfigDict(frozen=True)

    typo: float = Field(default=0.85, ge=0, lt=1)
    one_edit: float = Field(default=0.7, ge=0, lt=1)
    two_edits: float = Field(default=0.45, ge=0, lt=1)
    idea: float = Field(default=0.3, ge=0, lt=1)

    @model_validator(mode="before")
    @classmethod
    def _fill_in(cls, given: Any) -> Any:
        """`false` turns the ladder off. A default gives way where it would stand on the wrong side of a given share."""
        if isinstance(given, bool):
            return {} if given else dict.fromkeys(RUNGS, 0)
        if not (isinstance(given, dict) and all(isinstance(share, int | float) for share in given.values())):
            return given
        shares = dict(given)
        for place, rung in enumerate(RUNGS):
            highest = min((given[above] for above in RUNGS[:place] if above in given), default=1)
            lowest = max((given[below] for below in RUNGS[place:] if below in given), default=0)
            shares.setdefault(rung, max(lowest, min(cls.model_fields[rung].default, highest)))
        return shares

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        for higher, lower in pairwise(RUNGS):
            if self.share(lower) > self.share(higher):
                raise ValueError(f"{lower} cannot be more than {higher}, or one more bug would earn points")
        return self

    def share(self, rung: Rung | None) -> float:
        return getattr(self, rung) if rung else 0


NO_LADDER = NearMiss.model_validate(False)


class Late(_Section):
    percent_per_day: float = Field(default=0, ge=0, le=100)
    max_percent: float = Field(default=100, ge=0, le=100)
    grace_minutes: float = Field(default=0, ge=0, le=24 * 60)

    def percent(self, days: int) -> float:
        """The share of its points that work loses for being this late."""
        return min(days * self.percent_per_day, self.max_percent)


class Term(_Section):
    weights: dict[str, Annotated[float, Field(ge=0)]] = {}  # With none, the assignments count equally.
    drop_lowest: int = Field(default=0, ge=0)
    never_drop: list[str] = []
    slip_days: int = Field(default=0, ge=0)


class Gradescope(_Section):
    hidden: Literal["visible", "after_due_date", "after_published", "hidden"] = "after_published"
    minutes: float = Field(default=10, gt=0, le=40)
    memory_mb: int = Field(default=768, ge=768)
    hidden_per_day: int | None = Field(default=None, ge=1)


class Settings(_Section):
    format: Literal[1]
    feedback: Level = "full"
    explain_quizzes: list[str] = []  # The assignments whose quiz answers students may now read.
    timezone: ZoneInfo | None = None
    date_order: DateOrder | None = None
    due: dict[str, datetime] = {}
    assignments: dict[str, Tailoring] = {}
    late: Late = Late()
    near_miss: NearMiss = NearMiss()
    term: Term = Term()
    gradescope: Gradescope = Gradescope()

    @field_validator("due", mode="before")
    @classmethod
    def _in_the_course_zone(cls, due: Any, info: ValidationInfo) -> Any:
        if not isinstance(due, dict):
            raise ValueError("write a [due] table, with a line for each assignment")
        zone, order = info.data.get("timezone"), info.data.get("date_order")
        return {name: read_time(str(value), zone, order=order) for name, value in due.items()}

    def read_time(self, text: str, whole_day: bool = True) -> datetime:
        """A moment as this course writes it. Raises ValueError with the cause."""
        return read_time(text, self.timezone, whole_day, self.date_order)
