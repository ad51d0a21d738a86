"""`result.json`: the one record of a graded submission. Every report is a view of it."""

import hashlib
import re
from datetime import datetime
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, model_validator

from seqlab.core.exercise_result import ExerciseResult, Level
from seqlab.core.files import read_json

RESULT = "result.json"
CODE, PAPERS, HISTORY = "code", "papers", "history"  # The folders beside it.
AdjustmentKind = Literal[
    "extra", "written", "check", "override", "late", "extension", "bonus", "excused", "comment", "line"
]
_IN_AN_ANSWER = re.compile(r".*/picture-[0-9a-f]{12}\.\w+")
_SHARED = "shared "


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
    from_marker: bool = False  # Whether it is from a marker's file, and not from the adjustments.
    answer_key: str = ""  # A digest of the answer or the code as it was when it was marked.
    file: str | None = None  # That a comment on a line is about, by its name as handed in.
    line: int | None = None  # Of that file as it is kept, from 1.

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


class SlipDays(BaseModel):
    """A student's slip days, once this assignment and those due before it have had theirs."""

    granted: int  # For the whole term.
    used: int | None = None  # None where the term cannot be followed.
    used_here: int = 0
    points: float = 0  # What those give back in the term total.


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
    papers: list[str] = []  # Where documents and pictures are kept, such as "papers/answers.pdf".
    papers_key: str = ""  # A digest of them.
    submitted_at: datetime | None = None
    counted_at: datetime | None = None  # The time that lateness went by. A ruling or a worksheet may have given it.
    due: datetime | None = None  # The student's own due date, where the hand-in was fetched from Canvas.
    untimed: bool = False  # There is a due date, but nothing says when the work came in.
    notices: list[str] = []
    flags: list[str] = []  # Staff only: why a person should look.
    closed_flags: dict[str, str] = {}  # Staff only: those that a person has dealt with, each with their note.
    reviewed: list[str] = []  # The exercises that the grader sent for review, and that a person has marked.
    answers: dict[str, str] = {}
    adjustments: list[Adjustment] = []
    total: float | None = None  # With the adjustments.
    max_total: float | None = None  # With the written questions.
    slip_days: SlipDays | None = None
    isolation: Literal["landlock", "uid", "none"] | None = None
    public_seed: bool = False
    key: str = ""  # Staff only: digests of the submission, suite, seed and tool that gave this score.
    work_key: str = ""  # Staff only: a digest of the code, answers and papers alone.
    policy_key: str = ""  # Staff only: a digest of this total, and of the settings that its pages were made with.

    @property
    def has_score(self) -> bool:
        return self.status in ("graded", "unreadable")

    @property
    def shown_status(self) -> str:
        return "excused" if self.excused else self.status

    @property
    def is_shared(self) -> bool:
        """Whether this is a member's copy of their group's result, and no hand-in of their own."""
        return self.key.startswith(_SHARED)

    def shared_with(self, student: str, ids: dict[str, str]) -> "Result":
        notices = [f"This is your group's hand-in, {self.student}.", *self.notices]
        own = {"student": student, "name": None, "ids": ids, "group_only": False}
        return self.model_copy(update={**own, "notices": notices, "key": _SHARED + self.key})

    @property
    def is_final(self) -> bool:
        """Whether staff have settled the total, so that no mark would change it."""
        return self.excused or any(adjustment.final for adjustment in self.adjustments)

    @property
    def total_with_slip_days(self) -> float | None:
        if self.total is None or self.slip_days is None:
            return self.total
        return round(self.total + self.slip_days.points, 6)

    @property
    def loose_papers(self) -> list[str]:
        """The documents and photos, without the pictures that are part of a written answer."""
        return [path for path in self.papers if not _IN_AN_ANSWER.fullmatch(path)]

    def may_answer(self, question: str) -> bool:
        """Whether there is an answer, or a file in which only a person could find one."""
        return question in self.answers or bool(self.loose_papers)

    @property
    def unmarked(self) -> list[str]:
        """The written questions that wait for a mark."""
        waiting = [item for item in self.adjustments if item.kind == "written" and item.points is None]
        names = [item.item for item in waiting if item.item and (item.disputed or self.may_answer(item.item))]
        return [] if self.is_final else names

    @property
    def awaits_check(self) -> bool:
        """Whether the five-minute check has points, and this student has no mark for it yet."""
        is_blank = any(item.kind == "check" and item.points is None for item in self.adjustments)
        return is_blank and not self.is_final

    @property
    def to_review(self) -> list[str]:
        """The exercises whose score waits for a person."""
        return [] if self.is_final else [exercise.name for exercise in self.exercises if exercise.review]

    @property
    def given(self) -> dict[tuple[object, ...], Adjustment]:
        """What staff have marked and ruled, by what each is about."""
        with_points = [
            item for item in self.adjustments if item.points is not None and item.kind not in ("extra", "late")
        ]
        others = [item for item in self.adjustments if item.kind in ("extension", "excused", "line")]
        return {(item.kind, item.item, item.ruled): item for item in [*with_points, *others]}

    def answer_key(self, item: str) -> str:
        """A digest of what a marker would read for a written question or an exercise."""
        for exercise in self.exercises:
            if exercise.name == item:
                return short_digest([exercise.code_digest or self.work_key])
        return short_digest([self.papers_key, *self.answers.get(item, "").split()])

    def flag_id(self, flag: str) -> str:
        """What a ruling calls a flag. It changes with the flag's words and the hand-in, but not when rows move."""
        return short_digest([self.work_key, re.sub(r", line \d+", "", flag)]).replace("sha", "flag")[:11]

    def for_student(self, level: Level) -> "Result":
        """The one redaction step. Whatever a student is shown is made from this copy."""
        exercises = [exercise.for_student(level) for exercise in self.exercises]
        concealed = {
            "flags": [],
            "closed_flags": {},
            "key": "",
            "work_key": "",
            "policy_key": "",
            "ids": {},
            "uploads": [],
        }
        adjustments = [item.model_copy(update={"marker": "", "ticked": []}) for item in self.adjustments]
        return self.model_copy(update={**concealed, "adjustments": adjustments, "exercises": exercises})


def short_digest(words: list[str]) -> str:
    """Its first letters keep a spreadsheet from taking it for a number."""
    return "sha-" + hashlib.sha256(ascii(words).encode()).hexdigest()[:10]


def read_result(path: Path) -> Result:
    return read_json(path, Result)
