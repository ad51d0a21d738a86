"""`[near_miss]` in `seqlab.toml`: the shares of an exercise that work keeps when small edits would make it right."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class NearMiss(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)

    one_edit: float = Field(default=0, ge=0, lt=1)
    two_edits: float = Field(default=0, ge=0, lt=1)

    @model_validator(mode="after")
    def _in_order(self) -> Self:
        if self.two_edits > self.one_edit:
            raise ValueError("two_edits cannot be more than one_edit, or a second bug would earn points")
        return self
