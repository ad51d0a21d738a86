"""A result as a page or as text."""

import functools
import html
import itertools
import textwrap
from collections.abc import Iterable, Iterator, Sequence
from urllib.parse import quote

from markupsafe import Markup

from seqcheck.core.manifest import Written
from seqcheck.views.svg import figures
from seqlab.core.exercise_result import Check, ExerciseResult, Level
from seqlab.core.numbers import show_points
from seqlab.core.result import Adjustment, Result
from seqlab.core.sheets import csv_text
from seqlab.core.templates import templates
from seqlab.reports import wording
from seqlab.reports.listing import Code, CodeLine, Excerpt, Listings, place_name
from seqlab.reports.safe_markdown import render

_PHONE_WIDTH = 32  # In characters.
_AROUND_COMMENT = 3  # Lines.
_DEEPEST_HANG = 16  # In characters. A line that wraps goes on under its own start, while that leaves it room.


def feedback_html(result: Result, level: Level, code: Code | None = None) -> str:
    """Of the `code`, only the functions that hold a marked line are shown, and the lines around a comment."""
    page = templates.get_template("feedback.html")
    return page.render(_PAGE_HELPERS, result=result.for_student(level), listings=Listings(code), staff=False)


def staff_html(result: Result, code: Code | None = None, questions: Sequence[Written] = (), links: bool = False) -> str:
    """`links` is for a page in the folder of a class, where the report and the student's other files are near."""
    prompts = {question.name: question.prompt.strip() for question in questions}
    page = templates.get_template("staff.html")
    return page.render(_PAGE_HELPERS, result=result, listings=Listings(code), staff=True, prompts=prompts, links=links)


def ruling_row(result: Result, item: str, value: str, comment: str) -> str:
    """A row for the adjustments, ready to copy."""
    return csv_text([[result.student, result.assignment, item, value, comment]]).removesuffix("\r\n")


def exercise_text(exercise: ExerciseResult, result: Result, code: Code | None = None) -> str:
    """One exercise, or a part of one, of a result that has been through `for_student`."""
    earned = f"{show_points(exercise.score)} of {show_points(exercise.max_score)}"
    lines = [f"{exercise.name}: {earned} points ({exercise.status})", *wording.score_notes(exercise, result)]
    if exercise.hint:
        lines.append(f"Hint: {exercise.hint}")
    if location := exercise.location:
        lines.append(f"Look at {wording.whereabouts(location)}. {wording.sureness(location)}")
        lines += _excerpt_text(Listings(code).around(location))
    parts = [*wording.example_parts(exercise), ("What first goes wrong", exercise.first_wrong)]
    lines += [f"{label}:\n{textwrap.indent(text, '    ')}" for label, text in parts if text]
    for check in exercise.checks if exercise.status != "missing" else []:
        if not check.passed:
            remarks = "; ".join(wording.remarks(check))
            lines.append(f"  failed: {check.title}{f' ({remarks})' if remarks else ''}")
    lines += [f"{question}: {text}" for question, text in exercise.explanations.items()]
    return "\n".join(lines)


def _excerpt_text(excerpt: Excerpt | None) -> list[str]:
    lines = excerpt.lines if excerpt else []
    return [f"{'>' if line.marked else ' '} {line.number or '':>4} | {line.text}".rstrip() for line in lines]


def _code_html(lines: Iterable[CodeLine]) -> Markup:
    """Made here, since a loop in a template would be most of the cost of a staff page."""
    parts = []
    for number, text, marked in lines:
        tag, hang = "mark" if marked else "span", min(len(text) - len(text.lstrip()), _DEEPEST_HANG)
        attributes = f' data-n="{number}"' if number else ""
        attributes += f' style="--in:{hang}"' if hang else ""
        parts.append(f"<{tag}{attributes}>{html.escape(text, quote=False)}\n</{tag}>")
    return Markup("".join(parts))


@functools.lru_cache(1024)
def _markdown(text: str, *papers: str) -> Markup:
    """Markers use the same comments for much of a class."""
    return (
        Markup(render(text, pictures={path.rpartition("/")[2]: quote(path) for path in papers})) if text else Markup()
    )


def _commented(result: Result, listings: Listings) -> Iterator[tuple[str, list[tuple[list[CodeLine], str]]]]:
    """Each file on whose lines staff have commented, as runs of lines with the comment on the last of each."""
    for file in listings.code:
        comments = {item.line - 1: item.comment for item in result.adjustments if item.file == file and item.line}
        lines = listings.file(file).whole([]) if comments else []
        near = [i for i in range(len(lines)) if any(abs(i - index) <= _AROUND_COMMENT for index in comments)]
        parts, run = [], list[CodeLine]()
        for before, index in zip([None, *near], near):
            run += [CodeLine(None, "...")] * (before is not None and index > before + 1)
            run.append(lines[index]._replace(marked=index in comments))
            if index in comments:
                parts.append((run, comments[index]))
                run = []
        if parts:
            yield place_name(file, None), [*parts, (run, "")]


def _folded(text: str) -> str:
    """Each run of lines that is set in columns, cut into tables that fit a phone. All of them have its first column."""
    lines = []
    for is_table, run in itertools.groupby(text.split("\n"), key=lambda line: "  " in line):
        rows = list(run)
        width = max(map(len, rows))
        padded = [row.ljust(width) for row in rows]
        is_gap = [all(row[index] == " " for row in padded) for index in range(width if is_table else 0)]
        starts = [i for i in range(2, len(is_gap)) if is_gap[i - 2] and is_gap[i - 1] and not is_gap[i]]
        starts = [start for start in starts if not all(is_gap[:start])]  # An indent is no column.
        if width <= _PHONE_WIDTH or not starts:
            lines += rows
            continue
        cuts = [starts[0]]
        for start, end in itertools.pairwise([*starts, width]):
            if start > cuts[-1] and starts[0] + end - cuts[-1] > _PHONE_WIDTH:
                cuts.append(start)
        for start, end in itertools.pairwise([*cuts, width]):
            lines += [""] * (start > starts[0]) + [(row[: starts[0]] + row[start:end]).rstrip() for row in padded]
    return "\n".join(lines)


def _snippet_html(source: str) -> Markup:
    return _code_html(CodeLine(None, text) for text in source.split("\n"))


def _check_rows(exercise: ExerciseResult) -> Iterator[tuple[Check, Markup]]:
    for check in exercise.checks:
        remarks = "; ".join(["hidden" if check.hidden else "visible", *wording.remarks(check)])
        yield check, _check_row(check.title, check.points, check.passed, check.voided, remarks)


@functools.lru_cache(4096)
def _check_row(title: str, points: float, passed: bool, voided: bool, remarks: str) -> Markup:
    """These rows are most of a page, and a whole class has few different ones."""
    row = templates.get_template("check.html")
    return Markup(row.render(title=title, points=points, passed=passed, voided=voided, remarks=remarks))


def _exercise_rulings(result: Result) -> dict[str, list[Adjustment]]:
    overrides = [adjustment for adjustment in result.adjustments if adjustment.kind in ("override", "comment")]
    return {exercise.name: [a for a in overrides if a.item == exercise.name] for exercise in result.exercises}


def _in_order_of_need(exercises: list[ExerciseResult]) -> list[ExerciseResult]:
    return sorted(exercises, key=lambda exercise: {"missing": 1, "passed": 2}.get(exercise.status, 0))


_PAGE_HELPERS = {
    "wording": wording,
    "code_html": _code_html,
    "snippet_html": _snippet_html,
    "exercise_rulings": _exercise_rulings,
    "in_order_of_need": _in_order_of_need,
    "check_rows": _check_rows,
    "drawn": lambda pictures: Markup(figures(pictures)),
    "quote": quote,
    "markdown": _markdown,
    "folded": _folded,
    "commented": _commented,
    "ruling_row": ruling_row,
}
