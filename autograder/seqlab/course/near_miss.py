"""`near_miss` in `seqlab.toml`: the ladder. Each rung is the least share of an exercise that such work keeps."""

from itertools import pairwise
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, model_validator

from seqlab.core.exercise_result import Rung

RUNGS: tuple[Rung, ...] = get_args(Rung)  # From the highest down.


class NearMiss(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True)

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
