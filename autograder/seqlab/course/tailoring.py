"""`[assignments.HW]` in `seqlab.toml`: what a course changes in an assignment."""

from pydantic import BaseModel, ConfigDict


class Tailoring(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
