"""What the grader and a judge say to each other."""

from typing import Literal

from pydantic import BaseModel

from seqcheck.explain.diagnosis import Hints
from seqcheck.explain.outcomes import Outcome
from seqcheck.source.program import Source
from seqlab.core.exercise_result import ExerciseResult
from seqlab.course.near_miss import NearMiss
from seqlab.grading.own_code import OwnCode
from seqlab.grading.scoring import Effort

When = Literal["never", "failed", "always"]


class Request(BaseModel):
    """To grade or question `modules`, to record hints, to write tables, or to try the canary's `paths`."""

    task: Literal["grade", "record", "memorise", "canary", "question"] = "grade"
    seed: str = ""
    modules: dict[str, Source] = {}
    exercises: list[str] = []
    voided: list[tuple[str, str]] = []  # An exercise, and the title of one of its tests.
    cases: When = "failed"
    search: When = "failed"  # For a counterexample, where the cases give none.
    locate: Literal["never", "for points", "always"] = "never"  # When to search for a faulty line.
    near_miss: NearMiss = NearMiss()
    on_its_own: bool = False  # For the course's own solutions: nothing stands in, and the reference is not proved.
    appraise: bool = False
    paths: list[str] = []
    calls: list[tuple[str, str]] = []  # For questions: an exercise, and the source of a small call of it.


class Reply(BaseModel):
    """One message from a judge."""

    exercise: ExerciseResult | None = None
    outcomes: list[Outcome] | None = None  # None too where the cases did not finish, or gave too much.
    hints: Hints | None = None
    own_code: OwnCode | None = None
    tried_cases: bool = False
    effort: Effort | None = None
    seconds: float = 0.0
    texts: list[str] = []  # Notices, the paths that the canary could open, or the source of tables.
    flags: list[str] = []
    fault: str | None = None
    done: bool = False
