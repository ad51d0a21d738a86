"""A result as a page or as text."""

import textwrap
from pathlib import Path

import jinja2

from seqlab.result import ExerciseResult, Failure, Result
from seqlab.settings import Level

TEMPLATES = Path(__file__).with_name("templates")
templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(TEMPLATES),
    autoescape=jinja2.select_autoescape(["html"]),
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)


def points(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")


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


templates.filters["points"] = points
templates.globals.update(example=example, replacement_note=replacement_note)


def feedback_html(result: Result, level: Level) -> str:
    return templates.get_template("feedback.html").render(result=result.for_student(level), staff=False)


def staff_html(result: Result) -> str:
    return templates.get_template("feedback.html").render(result=result, staff=True)


def exercise_text(exercise: ExerciseResult) -> str:
    """One exercise of a result that has been through `for_student`."""
    lines = [f"{exercise.name}: {points(exercise.score)} of {points(exercise.max_score)} points ({exercise.status})"]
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
