"""`seqlab.toml`: the settings of a course."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

SETTINGS = "seqlab.toml"
Level = Literal["points", "hints", "full"]


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid")

    format: Literal[1]
    feedback: Level = "full"
