"""`result.json`: the one record of a graded submission. Every report is a view of it."""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError, model_validator

from seqlab.core.errors import UserError
from seqlab.core.exercise_result import ExerciseResult, Level
from seqlab.core.files import explain_invalid

RESULT = "result.json"
CODE, PAPERS = "code", "papers"  # The folders beside it.
AdjustmentKind = Literal["extra", "written", "check", "override", "late", "extension", "bonus", "excused", "comment"]


class Adjustment(BaseModel):
    """Something that staff or the course's policy adds to the autograded score."""

    kind: AdjustmentKind
    label: str
    item: str | None = None  # The exercise or written question that it is about.
    points: float | None = None  # The change to the total. None for a remark, or for a mark not yet given.
    comment: str = ""
    ruled: float | None = None  # A bonus as staff wrote it. A deduction may be more than there was to take.
    days: int | None = None  # How late the work was.
    provisional: bool = False  # A late penalty that slip days may give back at the end of term.
    final: bool = False  # A total that staff set, which nothing else changes.
    disputed: bool = False  # Markers have marked this question, but no mark of theirs can count.
    marker: str = ""  # Staff only.
    ticked: list[str] = []  # Staff only: the names of the rubric's items.
    answer_key: str = ""  # A digest of the answer as it was when it was marked.

    @model_validator(mode="after")
    def _read_older_label(self) -> Self:
        """Records of seqlab 1.0 hold these facts only in their labels."""
        if "item" in self.model_fields_set:
            return self
        if self.kind == "late" and (match := re.match(r"\d+", self.label)):
            self.days = int(match[0])
        elif self.kind == "override" and self.label.startswith("Total set to "):
            self.final = True
        elif self.kind in ("written", "override") and (match := re.match(r"(.+) (\(out of|set to) ", self.label)):
            self.item = match[1]
        return self


class Result(BaseModel):
    format: Literal[1] = 1
    assignment: str
    student: str
    score: float  # Autograded points only.
    max_score: float
    status: Literal["graded", "unreadable", "absent", "fault"] = "graded"  # A fault is stored only with a ruling.
    excused: bool = False  # Then there is no total.
    exercises: list[ExerciseResult] = []
    title: str = ""
    name: str | None = None
    ids: dict[str, str] = {}
    uploads: list[str] = []  # Staff only: the files' names in a Canvas download, the newest first.
    group: str | None = None  # The same for all who share one hand-in.
    group_only: bool = False  # This is the record of a group and of no student. Each member has their own.
    code: dict[str, str] = {}  # By each file's name as handed in, where it is kept, such as "code/crf.py".
    papers: list[str] = []  # Where the PDFs are kept, such as "papers/answers.pdf".
    papers_key: str = ""  # A digest of them.
    submitted_at: datetime | None = None
    counted_at: datetime | None = None  # The time that lateness went by. A ruling or a worksheet may have given it.
    due: datetime | None = None  # The student's own due date, where the hand-in was fetched from Canvas.
    untimed: bool = False  # There is a due date, but nothing says when the work came in.
    notices: list[str] = []
    flags: list[str] = []  # Staff only.
    answers: dict[str, str] = {}
    adjustments: list[Adjustment] = []
    total: float | None = None  # With the adjustments.
    max_total: float | None = None  # With the written questions.
    isolation: Literal["landlock", "uid", "none"] | None = None
    public_seed: bool = False
    key: str = ""  # Staff only: a digest of the submission, suite, seed and tool that gave this score.
    policy_key: str = ""  # A digest of the rulings and late policy that gave this total.

    @property
    def has_score(self) -> bool:
        return self.status in ("graded", "unreadable")

    @property
    def unmarked(self) -> list[str]:
        """The written questions that have an answer or a dispute and no mark, where a mark would change the total."""
        if self.excused or any(adjustment.final for adjustment in self.adjustments):
            return []
        waiting = {item.item for item in self.adjustments if item.kind == "written" and item.points is None}
        disputed = [item.item for item in self.adjustments if item.disputed and item.item]
        return [name for name in dict.fromkeys([*self.answers, *disputed]) if name in waiting]

    @property
    def awaits_check(self) -> bool:
        """Whether the five-minute check has points, and this student has no mark for it yet."""
        return self.has_score and any(item.kind == "check" and item.points is None for item in self.adjustments)

    def answer_key(self, question: str) -> str:
        """A digest of what a marker would read. Its first letters keep a spreadsheet from taking it for a number."""
        words = [self.papers_key, *self.answers.get(question, "").split()]
        return "sha-" + hashlib.sha256(ascii(words).encode()).hexdigest()[:10]

    def for_student(self, level: Level) -> "Result":
        """The one redaction step. Whatever a student is shown is made from this copy."""
        exercises = [exercise.for_student(level) for exercise in self.exercises]
        concealed = {"flags": [], "key": "", "policy_key": "", "ids": {}, "uploads": []}
        adjustments = [item.model_copy(update={"marker": "", "ticked": []}) for item in self.adjustments]
        return self.model_copy(update={**concealed, "adjustments": adjustments, "exercises": exercises})


def read_result(path: Path) -> Result:
    try:
        return Result.model_validate_json(path.read_bytes())
    except ValidationError as error:
        raise UserError(f"{path} is not a result that this seqlab can read ({explain_invalid(error)[0]}).") from None
