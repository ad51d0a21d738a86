"""`results.json`: Gradescope's view of a result."""

from typing import Any

from seqcheck.core.suite import total
from seqlab.core.exercise_result import ExerciseResult
from seqlab.core.numbers import show_points
from seqlab.core.result import Result
from seqlab.course.settings import Settings
from seqlab.reports.feedback import exercise_text

_LONGEST_OUTPUT = 20_000
_MAKES_UP = "These points bring the exercise, with its visible tests, to its score of {}."


def gradescope_results(
    result: Result | None, settings: Settings, unfinished: str = "", visible_run: Result | None = None
) -> dict[str, Any]:
    """`unfinished` says why grading stopped early, if it did. The top-level text shows at once, so it has no score.

    The visible entries come from `visible_run`, if there is one. Each hidden entry makes up the exercise's score.
    """
    shown = result.for_student(settings.feedback) if result else None
    at_once = {e.name: e for e in visible_run.for_student(settings.feedback).exercises} if visible_run else {}
    tests = []
    for number, exercise in enumerate(shown.exercises if shown else [], 1):
        visible = _visible_part(at_once.get(exercise.name, exercise))
        if visible.checks:
            tests.append(_test(f"{number}.1", "visible", visible, "visible"))
        if len(visible.checks) < len(exercise.checks) or not exercise.checks or visible.score != exercise.score:
            rest: dict[str, Any] = {
                "score": total([exercise.score, -visible.score]),
                "max_score": total([exercise.max_score, -visible.max_score]),
                "checks": [check for check in exercise.checks if check.hidden],
            }
            if not 0 <= rest["score"] <= rest["max_score"]:
                rest["summary"] = f"{exercise.summary} {_MAKES_UP.format(show_points(exercise.score))}".strip()
            tests.append(_test(f"{number}.2", "hidden", exercise.model_copy(update=rest), settings.gradescope.hidden))
    return {
        "score": total(exercise.score for exercise in shown.exercises) if shown else 0,  # With any extra credit.
        "output": "\n".join(filter(None, [unfinished, *(shown.notices if shown else [])]))[:_LONGEST_OUTPUT],
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "stdout_visibility": "hidden",
        "extra_data": {"complete": not unfinished},
        "tests": tests,
    }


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


def _test(number: str, kind: str, part: ExerciseResult, visibility: str) -> dict[str, Any]:
    passed = bool(part.checks) and all(check.passed for check in part.checks)
    return {
        "number": number,
        "name": f"{part.name}: {kind} tests{' (extra credit)' if part.extra else ''}",
        "score": part.score,
        "max_score": 0 if part.extra else part.max_score,
        "status": "passed" if passed else "failed",
        "output": exercise_text(part)[:_LONGEST_OUTPUT],
        "visibility": visibility,
    }
