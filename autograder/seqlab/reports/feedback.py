"""A result as a page or as text."""

import textwrap

from seqlab.core.exercise_result import ExerciseResult, Failure, Level
from seqlab.core.numbers import show_points
from seqlab.core.result import Result
from seqlab.core.templates import templates


def example(exercise: ExerciseResult) -> Failure | None:
    """The failure to show: the smallest that was found, or else that of the first visible test."""
    visible = (check.failure for check in exercise.checks if check.failure and not check.hidden)
    return None if exercise.status in ("passed", "missing") else exercise.counterexample or next(visible, None)


def replacement_note(exercise: ExerciseResult) -> str:
    if not exercise.replaced:
        return ""
    note = (
        f"Graded with a correct {' and '.join(exercise.replaced)} in place of yours, so that one bug is charged once."
    )
    return note if exercise.status == "passed" else f"{note} Some tests fail even so: there is a bug here too."


_PAGE_HELPERS = {"example": example, "replacement_note": replacement_note}


def feedback_html(result: Result, level: Level) -> str:
    return templates.get_template("feedback.html").render(_PAGE_HELPERS, result=result.for_student(level), staff=False)


def staff_html(result: Result) -> str:
    return templates.get_template("feedback.html").render(_PAGE_HELPERS, result=result, staff=True)


def exercise_text(exercise: ExerciseResult) -> str:
    """One exercise of a result that has been through `for_student`."""
    earned = f"{show_points(exercise.score)} of {show_points(exercise.max_score)}"
    lines = [f"{exercise.name}: {earned} points ({exercise.status})"]
    lines += filter(None, [exercise.summary, replacement_note(exercise), exercise.hint and f"Hint: {exercise.hint}"])
    if failure := example(exercise):
        parts = [
            ("Call", failure.call),
            ("Expected", failure.expected),
            ("Got", failure.actual),
            ("Note", failure.note),
        ]
        lines += [f"{label}:\n{textwrap.indent(text, '    ')}" for label, text in parts if text]
    for check in exercise.checks if exercise.status != "missing" else []:
        if not check.passed:
            lines.append(f"  failed: {check.title}{f' ({check.reason})' if check.reason else ''}")
    return "\n".join(lines)
