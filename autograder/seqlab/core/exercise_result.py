"""The part of `result.json` that records one exercise."""

from typing import Literal

from pydantic import BaseModel

from seqcheck.core.picture import Picture

Level = Literal["points", "hints", "full"]  # How much a student is shown.
Status = Literal["passed", "failed", "missing", "error", "timeout"]
Evidence = Literal["repair", "checkpoint", "exception", "timeout"]
Rung = Literal["typo", "one_edit", "two_edits", "idea"]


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
    at_most: float = 1  # The share of the exercise that work which fails this test can earn.
    voided: bool = False  # By a ruling. It was not run, and counts as passed.
    reason: str = ""  # A few of the grader's own words, such as "raised IndexError".
    failure: Failure | None = None  # For a hidden test, staff only.
    traceback: str = ""  # Staff only.


class Location(BaseModel):
    """Where the fault probably is, in the file as it was handed in."""

    file: str
    lines: list[int]  # At most three.
    evidence: Evidence
    cell: int | None = None  # In a notebook, the cell, from 1. Lines are then counted within it.


class Figure(BaseModel):
    """A number that a test recorded with `seqcheck.measure`. It changes no score."""

    name: str
    value: float
    hidden: bool  # Whether the test was.
    lowest_first: bool = False


class ExerciseResult(BaseModel):
    name: str
    score: float
    max_score: float
    status: Status
    extra: bool = False  # Extra credit, which counts in `total` and not in the result's `score`.
    mistake: str | None = None
    hint: str | None = None
    summary: str = ""  # What happened, when it is more than a failed test.
    replaced: list[str] = []  # Prerequisites that the reference stood in for, where that raised the score.
    checks: list[Check] = []
    figures: list[Figure] = []
    counterexample: Failure | None = None
    first_wrong: str = ""  # Preformatted: the student's own table or layers beside the right ones, on a public input.
    pictures: list[Picture] = []  # Of the student's own run on a public input.
    location: Location | None = None
    explanations: dict[str, str] = {}  # Of a quiz's answers, by question, once the course has released them.
    rung: Rung | None = None  # Its place on the ladder, where that raised the score.
    near_miss: int | None = None  # The number of slips that the rung stands for.
    review: bool = False  # A person should look at this score.
    behaviour: str = ""  # Staff only: a digest that answers share when they behave alike on the public cases.
    code_digest: str = ""  # Staff only: it changes when the code of the exercise, or of one of its helpers, does.
    steps: list[str] = []  # Staff only: how the score arose, with the numbers.
    edit: str = ""  # Staff only: the change that makes it pass, as a diff.
    output: str = ""  # Staff only: what the code printed.

    def verdicts_only(self) -> "ExerciseResult":
        """All that may leave a run in which the student's code could read the reference."""
        checks = [check.model_copy(update={"reason": "", "failure": None, "traceback": ""}) for check in self.checks]
        status: Status = self.status if self.status in ("passed", "timeout") else "failed"
        return ExerciseResult(
            name=self.name,
            score=self.score,
            max_score=self.max_score,
            status=status,
            checks=checks,
            figures=self.figures,  # Like verdicts, they are the tests' own work.
        )

    def for_student(self, level: Level) -> "ExerciseResult":
        shown = self.model_copy(update={"output": "", "edit": "", "behaviour": "", "code_digest": "", "steps": []})
        shown.checks = [check.model_copy() for check in self.checks]
        for check in shown.checks:
            check.traceback = ""
            if check.hidden or level != "full":
                check.failure = None
        if level != "full":
            shown.counterexample, shown.first_wrong, shown.pictures = None, "", []
        if level == "points":
            shown.mistake = shown.hint = shown.location = None
            shown.figures = [figure for figure in shown.figures if not figure.hidden]
            for number, check in enumerate((check for check in shown.checks if check.hidden), 1):
                check.title, check.reason = f"Hidden test {number}", ""
        return shown
