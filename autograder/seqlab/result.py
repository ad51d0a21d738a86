"""`result.json`: the one record of a graded submission. Every report is a view of it."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from seqlab.errors import UserError
from seqlab.files import explain_invalid
from seqlab.settings import Level

RESULT = "result.json"
Status = Literal["passed", "failed", "missing", "error", "timeout"]


class Failure(BaseModel):
    """A wrong result on an input that students may see."""

    call: str | None = None  # Python source.
    expected: str | None = None
    actual: str | None = None
    note: str = ""


class Check(BaseModel):
    """One test."""

    title: str
    hidden: bool
    points: float
    passed: bool
    reason: str = ""  # A few of the grader's own words, such as "raised IndexError".
    failure: Failure | None = None  # For a hidden test, staff only.
    traceback: str = ""  # Staff only.


class ExerciseResult(BaseModel):
    name: str
    score: float
    max_score: float
    status: Status
    mistake: str | None = None
    hint: str | None = None
    summary: str = ""  # What happened, when it is more than a failed test.
    replaced: list[str] = []  # Prerequisites that the reference stood in for, where that raised the score.
    checks: list[Check] = []
    counterexample: Failure | None = None
    output: str = ""  # Staff only: what the code printed.


class Adjustment(BaseModel):
    """Something that staff or the course's policy adds to the autograded score."""

    kind: Literal["written", "override", "late", "extension", "comment"]
    label: str
    points: float | None = None  # The change to the total. None for a remark, or for a mark not yet given.
    comment: str = ""


class Result(BaseModel):
    format: Literal[1] = 1
    assignment: str
    student: str
    score: float  # Autograded points only.
    max_score: float
    status: Literal["graded", "unreadable", "absent"] = "graded"
    exercises: list[ExerciseResult] = []
    title: str = ""
    name: str | None = None
    ids: dict[str, str] = {}
    submitted_at: datetime | None = None
    notices: list[str] = []
    flags: list[str] = []  # Staff only.
    answers: dict[str, str] = {}
    adjustments: list[Adjustment] = []
    total: float | None = None  # With the adjustments.
    max_total: float | None = None  # With the written questions.
    isolation: Literal["landlock", "uid", "none"] | None = None
    public_seed: bool = False
    key: str = ""  # Staff only: a digest of the submission, suite, seed and tool that gave this score.

    def for_student(self, level: Level) -> "Result":
        """The one redaction step. Whatever a student is shown is made from this copy."""
        shown = self.model_copy(deep=True, update={"flags": [], "key": "", "ids": {}})
        for exercise in shown.exercises:
            exercise.output = ""
            for check in exercise.checks:
                check.traceback = ""
                if check.hidden or level != "full":
                    check.failure = None
            if level != "full":
                exercise.counterexample = None
            if level == "points":
                exercise.mistake = exercise.hint = None
                for number, check in enumerate((check for check in exercise.checks if check.hidden), 1):
                    check.title, check.reason = f"Hidden test {number}", ""
        return shown


def read_result(path: Path) -> Result:
    try:
        return Result.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path} is not a result that this seqlab can read ({explain_invalid(error)[0]}).") from None
