"""The score rule. It is the only code that sets an exercise's score, and it runs nothing.

An exercise earns the greater of its tests' points and its rung on the ladder. `docs/scores.md` gives the reasons.
"""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from seqcheck.core.suite import total
from seqcheck.explain.repair.patch import Patch
from seqlab.core.exercise_result import Check, Rung
from seqlab.core.numbers import show_points
from seqlab.course.mistakes import Kind
from seqlab.course.settings import NearMiss

# What code gives on inputs that the student has not seen: results that vary, one answer or an echo, a `raise`,
# an error that nobody meant, objects that cannot be compared, or nothing, since it does not load or has to be stopped.
Results = Literal["varied", "rote", "raises", "crashes", "objects", "none"]
_BY_CHOICE = ("rote", "raises")
_NO_ANSWERS = (*_BY_CHOICE, "crashes")
_CONVINCING = 0.25  # A share of the hidden points that no shortcut earns.
# The bars below were chosen on `benchmarks/answers/development`, against its marks and its games.
_A_LITTLE, _SOME, _MUCH, _MOST = 0.1, 0.2, 0.3, 0.5  # Progress.
_ALIKE, _CLOSE, _VERY_CLOSE = 0.5, 0.6, 0.75  # Likeness.
_SHORT, _HALF, _NEARLY_AS_LONG = 0.3, 0.5, 0.7  # Size.
_CONTENTED = 0.45  # A share of the points from which a person would seldom give much more.


@dataclass(frozen=True)
class Evidence:
    """What is known of an exercise that fails, beyond its tests. The judge has checked all that could raise a score."""

    patch: Patch = field(default_factory=Patch)  # With it, the code passes every test.
    catalogued: Kind | None = None  # The kind of the catalogued mistake that it behaves as, on hidden inputs too.
    resembles_an_idea: bool = False  # It behaves as a catalogued wrong idea does, but for another fault.
    is_too_slow: bool = False  # It ends on small inputs, and yet runs out of time, mended or not.
    gives_up: bool = False  # It is right on every public case, and raises in each test that it fails.
    results: Results = "none"
    progress: float = 0.0  # The share of a right solution's intermediate values that it makes too.
    works_out: bool = False  # One of those values is more than a test or a slice of the input.
    likeness: float = 0.0  # The share of a right solution's names and operations that it has too.
    size: float = 0.0  # Its length, over that of the shortest right solution.


class Score(NamedTuple):
    points: float
    rung: Rung | None = None  # Only where it raised the score.
    is_attempt: bool = True  # Otherwise it is a shortcut or a guess, and its callers are graded as if it were a stub.
    review: bool = False
    steps: tuple[str, ...] = ()


def score(points: float, checks: list[Check], evidence: Evidence | None, ladder: NearMiss) -> Score:
    """Without `evidence`, the tests alone decide."""
    tested = tests_points(points, checks)
    steps = [_about_tests(points, checks, tested)]
    if evidence is None or tested == points:
        return Score(tested, steps=tuple(steps))
    rung, reason = place(evidence)
    steps.append(reason)
    is_attempt = _is_attempt(checks, evidence, rung)
    if not is_attempt and tested and (evidence.results in _NO_ANSWERS or evidence.patch.picks_a_guess):
        tested = 0
        steps.append("Answers by rote and sets of guesses earn what a stub does, even where a test accepts them.")
    floor = round(min(ladder.share(rung) * points, points - 0.01), 2)
    if floor:
        steps.append(f"That is the rung {rung}: {ladder.share(rung):.0%} of {show_points(points)} is {floor:g}.")
        steps.append(f"The greater of {tested:g} and {floor:g} stands.")
    review = _is_doubtful(evidence, rung, max(tested, floor) / points)
    return Score(max(tested, floor), rung if floor > tested else None, is_attempt, review, tuple(steps))


def tests_points(points: float, checks: list[Check]) -> float:
    """The points of the tests that pass, within the cap of each that fails. Only a clean pass earns everything."""
    failed = [check for check in checks if check.points and not check.passed]
    if not failed:
        return points
    earned = total(check.points for check in checks if check.passed)
    return round(min(earned, points - 0.01, *(check.at_most * points for check in failed)), 2)


def place(evidence: Evidence) -> tuple[Rung | None, str]:
    """The rung, and what shows it. The catalogue comes before a patch, so that one behaviour has one score."""
    patch, progress = evidence.patch, f"{evidence.progress:.0%} of the intermediate values of a right solution"
    is_too_short = evidence.size < _HALF and evidence.catalogued != "idea"  # A wrong idea may well be a short one.
    catalogued = None if is_too_short else evidence.catalogued
    if patch.picks_a_guess:
        return None, "It holds several versions of one step, and an edit would only choose among them."
    if patch.edits and evidence.results == "rote" and not evidence.likeness:
        return None, "It is a constant or an echo, so the edits that make it pass would write the whole answer."
    if evidence.is_too_slow or evidence.catalogued == "exponential":
        return None, "It ends on small inputs and runs out of time on larger ones, which no small edit mends."
    if evidence.catalogued == "shortcut":
        return None, "It behaves as a catalogued shortcut does."
    if patch.typos and not patch.edits:
        return "typo", "With its spelling, punctuation, indents and imports mended, it passes every test."
    if catalogued == "idea":
        return "idea", "It behaves as a catalogued wrong idea does, on hidden inputs too."
    if patch.changes_idea:
        return "idea", "The edits that make it pass every test put another idea in the place of its own."
    if len(patch.edits) == 1:
        return "one_edit", "With one small edit it passes every test."
    if catalogued:
        return "one_edit", "It behaves as a catalogued slip does, on hidden inputs too."
    if patch:
        return "two_edits", "With two small edits it passes every test."
    if evidence.gives_up:  # Its values are those of right results, and show no method.
        return None, "It is right on small inputs and raises on others, which no small edit mends."
    if _has_gone_far(evidence) and not evidence.resembles_an_idea:
        return "two_edits", f"No small edit was found that mends it, but it makes {progress}."
    if _has_begun(evidence):
        return "idea", f"No small edit was found that mends it. It makes {progress}."
    return None, f"No small edit was found that mends it, and it makes only {progress}."


def _has_gone_far(evidence: Evidence) -> bool:
    """One early fault spoils all later values, so code that is very like a right solution needs fewer."""
    bar = _MUCH if evidence.likeness >= _VERY_CLOSE else _MOST
    return evidence.progress >= bar and evidence.size >= _NEARLY_AS_LONG


def _has_begun(evidence: Evidence) -> bool:
    """Where no result depends on the input, a few right values may be mere padding."""
    has_results = evidence.results in ("varied", "objects")
    is_half_done = evidence.works_out and evidence.progress >= _MOST
    return evidence.progress >= _SOME and (has_results or evidence.likeness >= _CLOSE or is_half_done)


def _is_convincing(checks: list[Check]) -> bool:
    """Whether the hidden tests alone show a real attempt."""
    hidden = [check for check in checks if check.hidden]
    passed = [check for check in hidden if check.passed]
    enough = sum(check.points for check in passed) >= _CONVINCING * sum(check.points for check in hidden)
    return enough and any(not check.voided for check in passed)


def _is_attempt(checks: list[Check], evidence: Evidence, rung: Rung | None) -> bool:
    """Code that never gets to a result cannot show what it knows, so there its words count for more."""
    if evidence.patch.picks_a_guess or evidence.catalogued == "shortcut":
        return False
    shows_a_little = evidence.progress >= _A_LITTLE
    if evidence.results == "varied" and (shows_a_little or evidence.likeness >= _CLOSE):
        return True  # A one-line solution has no step but its result.
    if evidence.results == "none" or (shows_a_little and (evidence.works_out or evidence.results not in _BY_CHOICE)):
        speaks_for_itself = evidence.likeness >= _ALIKE
    else:
        speaks_for_itself = evidence.results in ("raises", "crashes") and evidence.likeness >= _VERY_CLOSE
    return bool(rung) or evidence.is_too_slow or evidence.gives_up or _is_convincing(checks) or speaks_for_itself


def _is_doubtful(evidence: Evidence, rung: Rung | None, share: float) -> bool:
    """Whether it is real work that a person might well give more."""
    is_placed = bool(evidence.patch or evidence.catalogued) and (rung is not None or share > 0)
    return not is_placed and evidence.size >= _SHORT and share < _CONTENTED


def _about_tests(points: float, checks: list[Check], tested: float) -> str:
    passed = [check for check in checks if check.passed]
    earned = total(check.points for check in passed)
    text = f"It passes {len(passed)} of {len(checks)} tests, which are worth {earned:g} of {show_points(points)}."
    return text + f" It fails an essential one, which caps that at {tested:g}." * (tested < earned - 0.011)


@dataclass(frozen=True)
class StandIns:
    """What takes the place of a student's other code in one run of the tests, so that a bug is charged once."""

    reference: tuple[str, ...] = ()  # Exercises, and modules of earlier assignments.
    stubs: tuple[str, ...] = ()
    patch: Patch = field(default_factory=Patch)


def stand_in_choices(
    written: list[str], failed: Collection[str], shortcuts: Collection[str], earlier: Collection[str], patch: Patch
) -> list[StandIns]:
    """The runs of which the best counts, from the least help to the most. `written` are the exercise's prerequisites.

    A prerequisite that passed its own tests may still be what breaks its callers, so the reference stands in for those
    too in the end. `patch` mends what earlier exercises have already lost points for.
    """
    stubs = tuple(name for name in written if name in shortcuts)  # A shortcut unlocks what a stub does.
    real = [name for name in written if name not in shortcuts]
    references = [(), (*(name for name in real if name in failed), *earlier), (*real, *earlier)]
    choices = [StandIns(reference, stubs) for reference in dict.fromkeys(references)]
    return choices + ([StandIns(choices[-1].reference, stubs, patch)] if patch else [])
