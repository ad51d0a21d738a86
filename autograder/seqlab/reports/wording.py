"""What feedback says about an exercise. The page, nbgrader and Gradescope all use these words."""

from collections.abc import Sequence
from dataclasses import dataclass

from seqcheck.core.display import split_returned
from seqcheck.core.suite import total
from seqlab.core.exercise_result import Check, Evidence, ExerciseResult, Failure, Location, Rung
from seqlab.core.numbers import show_points
from seqlab.core.result import Result
from seqlab.reports.listing import place_name

_SURENESS: dict[Evidence, str] = {
    "repair": "Checked: we found a change here that makes every test pass.",
    "checkpoint": "Likely, but not checked: your values start to go wrong about here.",
    "exception": "A clue: an exception was raised here. Its cause may be in an earlier line.",
    "timeout": "A clue: your code was running here when it was stopped.",
}
_RUNGS: dict[Rung, str] = {
    "typo": "your code is right but for spelling, punctuation, an indent or an import",
    "one_edit": "your code is the right algorithm with one slip",
    "two_edits": "your code is on the right way, with two slips or one step that is wrong or missing",
    "idea": "your code is a real try, with a wrong idea, several bugs or much left to do",
}


@dataclass(frozen=True)
class Shown:
    """A failure, ready to lay out."""

    call: str
    values: list[tuple[str, str]]  # Each with its label.
    note: str


def example(exercise: ExerciseResult) -> Shown | None:
    """The failure to show: the smallest that was found, or else that of the first visible test."""
    if exercise.status in ("passed", "missing"):
        return None
    if exercise.counterexample:
        return shown_failure(exercise.counterexample, of_a_test=False)
    return next((shown_failure(check.failure) for check in exercise.checks if check.failure and not check.hidden), None)


def example_parts(exercise: ExerciseResult) -> list[tuple[str, str]]:
    """The same as labelled texts, some of which may be empty."""
    failure = example(exercise)
    return [("Call", failure.call), *failure.values, ("Note", failure.note)] if failure else []


def shown_failure(failure: Failure, of_a_test: bool = True) -> Shown:
    """A test may judge a part of a result, or something worked out from it. That is not what the code gave."""
    call, returned = split_returned(failure.call or "")
    if returned == failure.actual or not (returned or of_a_test):
        values = [("Expected", failure.expected), ("Your code gave", failure.actual)]
    else:
        values = [
            ("Your code gave", returned),
            ("The test expected", failure.expected),
            ("The test found", failure.actual),
        ]
    return Shown(call, [(label, text) for label, text in values if text], failure.note)


def whereabouts(location: Location) -> str:
    numbers = _listed([str(line) for line in location.lines])
    return f"{place_name(location.file, location.cell)}, line{'s' * (len(location.lines) > 1)} {numbers}"


def sureness(location: Location) -> str:
    return _SURENESS[location.evidence] + " Not all of these lines need be wrong." * (len(location.lines) > 1)


def score_notes(exercise: ExerciseResult, result: Result) -> list[str]:
    """What happened, and how the score arose."""
    notes = [exercise.summary, _how_it_arose(exercise), _replacement(exercise, result)]
    if exercise.status != "missing" and (voided := sum(check.voided for check in exercise.checks)):
        tests = "One test was" if voided == 1 else f"{voided} tests were"
        notes.append(f"{tests} voided for the whole class, and counted as passed.")
    if exercise.extra:
        notes.append("This is extra credit. It adds to your total, and leaving it out costs nothing.")
    return list(filter(None, notes))


def remarks(check: Check) -> list[str]:
    """What there is to say of one test, beside its title."""
    if check.voided:
        return ["voided, so it counts as passed"]
    is_cap = check.at_most < 1 and check.points and not check.passed
    cap = f"without it the tests give at most {check.at_most:.0%} of the points" if is_cap else ""
    return list(filter(None, [check.reason, cap]))


def _how_it_arose(exercise: ExerciseResult) -> str:
    if exercise.status in ("passed", "missing") or not exercise.checks:
        return ""
    passed = [check for check in exercise.checks if check.passed]
    earned, points = total(check.points for check in passed), show_points(exercise.score)
    if exercise.rung or exercise.near_miss:
        reason = _RUNGS[exercise.rung or ("one_edit" if exercise.near_miss == 1 else "two_edits")]
        return f"It earns {points}, which is more than its tests alone give, because {reason}."
    if exercise.score >= earned - 0.011:
        return f"It earns {points}, the points of the {len(passed)} of its {len(exercise.checks)} tests that pass."
    caps = [check.at_most * exercise.max_score for check in exercise.checks if not check.passed]
    if min(caps, default=exercise.max_score) < exercise.score + 0.011:
        return f"It earns {points}, the most that work can which fails one of the essential tests."
    return "It earns what a stub does, as constants, tables of answers and sets of guesses do."


def _replacement(exercise: ExerciseResult, result: Result) -> str:
    """What is neither an exercise nor a module is a helper of the student's own."""
    if not exercise.replaced:
        return ""
    exercises = {other.name for other in result.exercises}
    helpers = [name for name in exercise.replaced if name not in exercises and not name.endswith(".py")]
    names = _listed([f"`{name}`" for name in exercise.replaced])
    if helpers == exercise.replaced:
        note = f"Graded with your {names} mended, since an earlier exercise has already lost points for that bug."
    else:
        note = f"Graded with a correct {names} in place of yours, so that one bug is charged once."
    return note if exercise.status == "passed" else f"{note} Some tests fail even so: there is a bug here too."


def _listed(words: Sequence[str]) -> str:
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))
