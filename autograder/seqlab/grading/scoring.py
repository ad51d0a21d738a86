"""The rule that turns test outcomes into a score. It runs nothing: `Evidence` says what the tests gave."""

from dataclasses import dataclass
from typing import Literal, Protocol

from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import total
from seqlab.core.exercise_result import Check, ExerciseResult

# "rote" is a constant, an echo or a table of the visible answers. "slight" is too little code to be an attempt.
Effort = Literal["real", "slight", "rote"]


@dataclass(frozen=True)
class StandIns:
    """What takes the place of a student's prerequisites in one run of an exercise's tests."""

    reference: tuple[str, ...] = ()  # Exercises, and modules of earlier assignments.
    stubs: tuple[str, ...] = ()


class Evidence(Protocol):
    def run(self, name: str, stand_ins: StandIns) -> ExerciseResult: ...
    def passes_alone(self, name: str) -> bool: ...
    def uses(self, name: str) -> set[str]: ...
    def effort(self, name: str) -> Effort: ...


def score_of(points: float, checks: list[Check]) -> float:
    """The points of the tests that pass, within the cap of each that fails. Only a clean pass earns everything."""
    failed = [check for check in checks if check.points and not check.passed]
    if not failed:
        return points
    earned = total(check.points for check in checks if check.passed)
    return round(min(earned, points - 0.01, *(check.at_most * points for check in failed)), 2)


def best_run(
    name: str, manifest: Manifest, graded: dict[str, ExerciseResult], evidence: Evidence
) -> tuple[ExerciseResult, StandIns]:
    """The run that decides an exercise's score. `graded` holds the exercises above it."""
    if evidence.passes_alone(name):
        return evidence.run(name, StandIns()), StandIns()
    own, *helped = choices(name, manifest, graded, evidence)
    for choice in helped:
        if evidence.run(name, choice).status == "passed":
            return evidence.run(name, choice), choice
    best = max([own, *helped], key=lambda choice: evidence.run(name, choice).score)  # The first, in a tie.
    return evidence.run(name, best), best


def choices(name: str, manifest: Manifest, graded: dict[str, ExerciseResult], evidence: Evidence) -> list[StandIns]:
    """The student's own prerequisites, then the reference for those that failed, then for all real attempts."""
    written = [n for n in manifest.prerequisites(name) if n in graded and graded[n].status != "missing"]
    if not set(written) & evidence.uses(name):
        written = []
    real = [n for n in written if graded[n].status == "passed" or evidence.effort(n) == "real"]
    failed = [n for n in real if graded[n].status != "passed"]
    stubs = tuple(n for n in written if n not in real)  # A shortcut unlocks what a stub does.
    # A prerequisite that passed its own tests may still be what breaks its callers.
    references = [(), (*failed, *manifest.earlier), (*real, *manifest.earlier)]
    return [StandIns(reference, stubs) for reference in dict.fromkeys(references)]


def final_score(result: ExerciseResult, evidence: Evidence) -> float:
    """Answers given by rote earn what a stub does, even where a test accepts them."""
    partly_right = 0 < result.score < result.max_score
    return 0 if partly_right and evidence.effort(result.name) == "rote" else result.score
