"""`results.json`: Gradescope's view of a result."""

from collections.abc import Iterator
from typing import Any

from seqcheck.core.suite import total
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.numbers import show_points
from seqlab.core.result import Result
from seqlab.course.settings import Settings
from seqlab.reports.feedback import exercise_text
from seqlab.reports.listing import Code

_LONGEST_OUTPUT = 20_000
_MAKES_UP = "These points bring the exercise, with its visible tests, to its score of {}."


def gradescope_results(
    result: Result | None,
    settings: Settings,
    unfinished: str = "",
    visible_run: Result | None = None,
    code: Code | None = None,
) -> dict[str, Any]:
    """`unfinished` says why grading stopped early, if it did. The top-level text shows at once, so it has no score.

    The visible entries come from `visible_run`, if there is one. Each hidden entry makes up the exercise's score.
    """
    shown = result.for_student(settings.feedback) if result else None
    at_once = {e.name: e for e in visible_run.for_student(settings.feedback).exercises} if visible_run else {}
    tests = list(_tests(shown, at_once, settings.gradescope.hidden, code)) if shown else []
    board = _leaderboard(shown, at_once, settings.gradescope.hidden) if shown else []
    return {
        "score": total(exercise.score for exercise in shown.exercises) if shown else 0,  # With any extra credit.
        "output": "\n".join(filter(None, [unfinished, *(shown.notices if shown else [])]))[:_LONGEST_OUTPUT],
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"complete": not unfinished},
        "tests": tests,
        **({"leaderboard": board} if board else {}),
    }


def _leaderboard(shown: Result, at_once: dict[str, ExerciseResult], hidden: str) -> list[dict[str, Any]]:
    """Gradescope has no visibility for these entries, so a hidden test's figure goes only where its verdict shows."""
    conceals = hidden != "visible"
    exercises = [at_once.get(exercise.name, exercise) if conceals else exercise for exercise in shown.exercises]
    return [
        {
            "name": f"{exercise.name}: {figure.name}",
            "value": figure.value,
            "order": "asc" if figure.lowest_first else "desc",
        }
        for exercise in exercises
        for figure in exercise.figures
        if not (conceals and figure.hidden)
    ]


def _tests(
    shown: Result, at_once: dict[str, ExerciseResult], hidden: str, code: Code | None
) -> Iterator[dict[str, Any]]:
    """`hidden` is the visibility of all that the hidden tests have a part in, which includes a faulty line."""
    for number, exercise in enumerate(shown.exercises, 1):
        visible = _visible_part(at_once.get(exercise.name, exercise))
        has_rest = len(visible.checks) < len(exercise.checks) or not exercise.checks or visible.score != exercise.score
        if not has_rest:
            visible.location, visible.counterexample = exercise.location, exercise.counterexample
            visible.first_wrong = exercise.first_wrong
        if visible.checks:
            yield _test(f"{number}.1", "visible", visible, "visible", exercise_text(visible, shown, code))
        if has_rest:
            rest = _hidden_part(exercise, visible)
            yield _test(f"{number}.2", "hidden", rest, hidden, exercise_text(rest, shown, code))


def _hidden_part(exercise: ExerciseResult, visible: ExerciseResult) -> ExerciseResult:
    rest = exercise.model_copy()
    rest.score, rest.max_score = (
        total([exercise.score, -visible.score]),
        total([exercise.max_score, -visible.max_score]),
    )
    rest.checks = [check for check in exercise.checks if check.hidden]
    if rest.rung or not 0 <= rest.score <= rest.max_score:
        rest.summary = f"{exercise.summary} {_MAKES_UP.format(show_points(exercise.score))}".strip()
    return rest


def _visible_part(exercise: ExerciseResult) -> ExerciseResult:
    """The visible tests alone. While they all pass, nothing here tells how the hidden ones went."""
    checks = [check for check in exercise.checks if not check.hidden]
    part = ExerciseResult(
        name=exercise.name,
        score=total(check.points for check in checks if check.passed),
        max_score=total(check.points for check in checks),
        status="passed",
        extra=exercise.extra,
        checks=checks,
    )
    if not all(check.passed for check in checks):
        part.status, part.summary = exercise.status, exercise.summary
        part.mistake, part.hint = exercise.mistake, exercise.hint
    return part


def _test(number: str, kind: str, part: ExerciseResult, visibility: str, text: str) -> dict[str, Any]:
    passed = bool(part.checks) and all(check.passed for check in part.checks)
    return {
        "number": number,
        "name": f"{part.name}: {kind} tests{' (extra credit)' if part.extra else ''}",
        "score": part.score,
        "max_score": 0 if part.extra else part.max_score,
        "status": "passed" if passed else "failed",
        "output": text[:_LONGEST_OUTPUT],
        "visibility": visibility,
    }
