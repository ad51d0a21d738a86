"""`seqlab.toml`: the settings of a course."""

from datetime import datetime
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import BaseModel, ConfigDict, Field, ValidationInfo, field_validator

from seqlab.core.exercise_result import Level
from seqlab.core.times import DateOrder, read_time
from seqlab.course.near_miss import NearMiss
from seqlab.course.tailoring import Tailoring

SETTINGS = "seqlab.toml"


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Late(_Strict):
    percent_per_day: float = Field(default=0, ge=0, le=100)
    max_percent: float = Field(default=100, ge=0, le=100)
    grace_minutes: float = Field(default=0, ge=0, le=24 * 60)

    def percent(self, days: int) -> float:
        """The share of its points that work loses for being this late."""
        return min(days * self.percent_per_day, self.max_percent)


class Term(_Strict):
    weights: dict[str, Annotated[float, Field(ge=0)]] = {}  # With none, the assignments count equally.
    drop_lowest: int = Field(default=0, ge=0)
    never_drop: list[str] = []
    slip_days: int = Field(default=0, ge=0)


class Gradescope(_Strict):
    hidden: Literal["visible", "after_due_date", "after_published", "hidden"] = "after_published"
    minutes: float = Field(default=10, gt=0, le=40)
    memory_mb: int = Field(default=768, ge=768)
    hidden_per_day: int | None = Field(default=None, ge=1)


class Settings(_Strict):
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
