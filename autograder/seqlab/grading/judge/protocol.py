"""What the grader and a judge say to each other."""

from typing import Literal

from pydantic import BaseModel

from seqcheck.explain.key import AnswerKey
from seqcheck.source.program import Source
from seqlab.core.exercise_result import ExerciseResult
from seqlab.course.settings import NearMiss
from seqlab.grading.own_code import OwnCode


class Request(BaseModel):
    """To grade or question `modules`, to record answer keys, to write tables, or to try the canary's `paths`."""

    task: Literal["grade", "record", "memorise", "canary", "question"] = "grade"
    seed: str = ""
    modules: dict[str, Source] = {}
    exercises: list[str] = []
    voided: list[tuple[str, str]] = []  # An exercise, and the title of one of its tests.
    with_hidden: bool = True  # Otherwise every hidden test is voided.
    explain: Literal["never", "for points", "always"] = "always"  # "for points" searches only where a score may gain.
    ladder: NearMiss = NearMiss()
    is_own: bool = False  # The course's own solutions: nothing stands in, and those that pass are looked into too.
    paths: list[str] = []
    calls: list[tuple[str, str]] = []  # For questions: an exercise, and the source of a small call of it.


class Reply(BaseModel):
    """One message from a judge. A later result for an exercise takes the place of an earlier one."""

    exercise: ExerciseResult | None = None
    is_attempt: bool = True
    seconds: float = 0.0  # That the exercise's own run took.
    key: AnswerKey | None = None
    own_code: OwnCode | None = None
    texts: list[str] = []  # Notices, objections to right work, paths that the canary could open, or tables' source.
    flags: list[str] = []
    fault: str | None = None
    done: bool = False
