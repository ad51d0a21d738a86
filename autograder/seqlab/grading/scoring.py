"""The rule that turns test outcomes into a score. It runs nothing: `Evidence` says what the tests gave."""

from dataclasses import dataclass, replace
from typing import Literal, Protocol

from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import total
from seqcheck.explain.repair.workbench import Step
from seqlab.core.exercise_result import Check, ExerciseResult
from seqlab.course.near_miss import NearMiss

# "rote" is a constant, an echo or a table of the visible answers. "slight" is too little code to be an attempt.
Effort = Literal["real", "slight", "rote"]


@dataclass(frozen=True)
class StandIns:
    """What takes the place of a student's prerequisites in one run of an exercise's tests."""

    reference: tuple[str, ...] = ()  # Exercises, and modules of earlier assignments.
    stubs: tuple[str, ...] = ()
    edits: tuple[Step, ...] = ()  # To the student's own code.


class Evidence(Protocol):
    def run(self, name: str, stand_ins: StandIns) -> ExerciseResult: ...
    def passes_alone(self, name: str) -> bool: ...
    def uses(self, name: str) -> set[str]: ...
    def effort(self, name: str) -> Effort: ...
    def mended_helpers(self, name: str) -> tuple[Step, ...]: ...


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
    plain = [StandIns(reference, stubs) for reference in dict.fromkeys(references)]
    edits = evidence.mended_helpers(name)  # A bug in a helper was charged to the first exercise that uses it.
    return plain + ([replace(plain[-1], edits=edits)] if edits else [])


def final_score(result: ExerciseResult, evidence: Evidence) -> float:
    """Answers given by rote earn what a stub does, even where a test accepts them."""
    partly_right = 0 < result.score < result.max_score
    return 0 if partly_right and evidence.effort(result.name) == "rote" else result.score


def near_miss_score(result: ExerciseResult, edits: int, shares: NearMiss, evidence: Evidence) -> float:
    """The least that work earns if this many small edits make it pass. It must be a real attempt."""
    share = {1: shares.one_edit, 2: shares.two_edits}.get(edits, 0)
    floor = round(min(share * result.max_score, result.max_score - 0.01), 2)
    return floor if floor > result.score and evidence.effort(result.name) == "real" else result.score
