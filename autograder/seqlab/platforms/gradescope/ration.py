"""Showing hidden results for a few submissions a day. It goes by the times of submission, so a regrade agrees."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from pathlib import Path
from typing import Any, Literal

from pydantic import AliasPath, AwareDatetime, BaseModel, Field

from seqlab.core.times import show_time

_DAY = timedelta(days=1)


class _Ledger(BaseModel):
    """Gradescope hands back the results of the latest submission alone, so each passes on what it was told."""

    format: Literal[1] = 1
    counts: bool  # Whether the submission that wrote this can have used a look.
    free: list[AwareDatetime]  # The earlier ones that cannot.


class _Earlier(BaseModel):
    submission_time: AwareDatetime
    score: float | None = None
    autograder_error: bool | None = None
    complete: bool = Field(True, validation_alias=AliasPath("results", "extra_data", "complete"))
    ledger: _Ledger | None = Field(None, validation_alias=AliasPath("results", "extra_data", "ration"))


class _DueDates(BaseModel):
    due: AwareDatetime | None = Field(None, validation_alias=AliasPath("assignment", "due_date"))
    late_due: AwareDatetime | None = Field(None, validation_alias=AliasPath("assignment", "late_due_date"))


class _Metadata(_DueDates):
    """What is needed of `submission_metadata.json`."""

    created_at: AwareDatetime
    users: list[_DueDates] = []  # With any extension.
    previous_submissions: list[_Earlier] = []


@dataclass(frozen=True)
class Ration:
    per_day: int
    submitted: datetime
    deadline: datetime | None
    looks: list[datetime]  # The submissions that showed hidden results in the day before this one.
    free: list[datetime]

    @property
    def allows(self) -> bool:
        return len(self.looks) < self.per_day

    @property
    def is_late(self) -> bool:
        return self.deadline is not None and self.submitted > self.deadline

    def ledger(self, counts: bool) -> dict[str, Any]:
        """For `extra_data`."""
        return {"ration": _Ledger(counts=counts, free=self.free).model_dump(mode="json")}

    def notice(self, counts: bool, zone: tzinfo | None) -> str:
        rule = f"Hidden results are shown for {self.per_day} submission{'s' * (self.per_day > 1)} in any 24 hours."
        if not counts:
            return f"{rule} This submission does not count towards that."
        looks = [*self.looks, self.submitted] if self.allows else self.looks
        if left := self.per_day - len(looks):
            return f"{rule} This is one of them, and you have {left} left."
        due = datetime.fromtimestamp(60 * math.ceil((looks[0] + _DAY).timestamp() / 60), self.submitted.tzinfo)
        state = "This is the last of them." if self.allows else "You have had those, so they are not shown here."
        return (
            f"{rule} {state} Every submission is still graded in full. "
            f"To see them next, submit at or after {show_time(due, zone or self.submitted.tzinfo)}."
        )


def read_ration(path: Path, per_day: int) -> Ration:
    """Raises OSError or ValueError if the metadata cannot be read."""
    metadata = _Metadata.model_validate_json(path.read_bytes())
    free = _free_times(metadata.previous_submissions)
    now = metadata.created_at
    looks: list[datetime] = []
    # A submission that was shown nothing used nothing, so the history is played through from its start.
    for time in sorted({earlier.submission_time for earlier in metadata.previous_submissions} - free):
        if time < now and len(looks := _in_the_day_before(time, looks)) < per_day:
            looks.append(time)
    due_dates = [time for dates in [metadata, *metadata.users] for time in (dates.due, dates.late_due) if time]
    return Ration(per_day, now, max(due_dates, default=None), _in_the_day_before(now, looks), sorted(free))


def _in_the_day_before(end: datetime, times: list[datetime]) -> list[datetime]:
    return [time for time in times if end - time < _DAY]


def _free_times(history: list[_Earlier]) -> set[datetime]:
    """When the submissions were made that the grader failed on, or could not read."""
    free = set()
    for earlier in history:
        if ledger := earlier.ledger:
            free |= {*ledger.free, *([] if ledger.counts else [earlier.submission_time])}
        elif earlier.autograder_error or not earlier.complete:
            free.add(earlier.submission_time)
            if earlier.submission_time == max(each.submission_time for each in history):
                # The grader never got to pass the ledger on. Its earlier faults show only by their scores.
                free |= {each.submission_time for each in history if not each.score}
    return free
