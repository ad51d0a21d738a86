"""`result.json`: the one record of a graded submission. Every report is a view of it."""

from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult, Level
from seqlab.core.files import explain_invalid

RESULT = "result.json"
CODE, PAPERS = "code", "papers"  # The folders beside it.


class Adjustment(BaseModel):
    """Something that staff or the course's policy adds to the autograded score."""

    kind: Literal["written", "override", "late", "extension", "comment"]
    label: str
    item: str | None = None  # The exercise or written question that it is about.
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
    group: str | None = None  # The same for all who share one hand-in.
    code: dict[str, str] = {}  # By each file's name as handed in, where it is kept, such as "code/crf.py".
    papers: list[str] = []  # Where the PDFs are kept, such as "papers/answers.pdf".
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
        exercises = [exercise.for_student(level) for exercise in self.exercises]
        return self.model_copy(deep=True, update={"flags": [], "key": "", "ids": {}, "exercises": exercises})


def read_result(path: Path) -> Result:
    try:
        return Result.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path} is not a result that this seqlab can read ({explain_invalid(error)[0]}).") from None
