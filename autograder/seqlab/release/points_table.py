"""The README's table of exercises. Its rows, files and points come from the manifest, and its words from the author."""

import ast
import re
from collections import Counter
from dataclasses import dataclass

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.core.suite import total
from seqcheck.source.statements import Definition
from seqlab.course.folder import ANSWERS, Assignment
from seqlab.course.uses import statements

_TABLE = re.compile(r"(?m)^\|.*\n\|[ :|-]+\n(?:\|.*\n)*")
_COLUMNS = ["Exercise", "File", "What it does"]


@dataclass(frozen=True)
class Table:
    start: int
    end: int
    columns: list[str]
    rows: dict[str, dict[str, str]]  # By exercise, and then by column.


def find_table(readme: str, names: list[str]) -> Table | None:
    """The first table that has a column called Exercise or Points, and a row for one of these exercises."""
    for match in _TABLE.finditer(readme):
        columns, _, *lines = map(_cells, match[0].splitlines())
        named = [(name, cells) for cells in lines for name in _bare(cells) if name in names]
        if named and {"exercise", "points"} & {column.casefold() for column in columns}:
            at = _bare(named[0][1]).index(named[0][0])
            rows = {_bare(cells)[at]: dict(zip(columns, cells)) for cells in lines if len(cells) > at}
            return Table(match.start(), match.end(), columns, {n: row for n, row in rows.items() if n in names})
    return None


def points_table(assignment: Assignment, table: Table | None) -> str:
    """The table for the exercises that the course sets, and a paragraph on their total and time limits."""
    columns = table.columns if table else _COLUMNS
    columns = columns if "points" in map(str.casefold, columns) else [*columns, "Points"]
    rows = [columns]
    for exercise in assignment.manifest.exercises:
        written = table.rows.get(exercise.name) if table else None
        rows.append(_row(assignment, exercise, columns, written or {}))
    lines = [f"| {' | '.join(row)} |" for row in rows]
    lines.insert(1, "|---" * len(columns) + "|")
    return "\n".join([*lines, "", *_totals(assignment), ""])


def _row(assignment: Assignment, exercise: Exercise, columns: list[str], written: dict[str, str]) -> list[str]:
    facts = {"exercise": f"`{exercise.name}`", "file": f"`{exercise.module}.py`", "points": f"{exercise.points:g}"}
    facts["points"] += " (extra credit)" if exercise.extra else ""
    if not any(words for column, words in written.items() if column.casefold() not in facts):
        free = [column for column in columns if column.casefold() not in facts]
        name = [] if "exercise" in map(str.casefold, columns) else [facts["exercise"]]
        words = [*name, summary(assignment, exercise).replace("|", r"\|")]
        written = dict(zip(free, words))
    gone = {f"`{name}`" for _, name in assignment.plan.absent}
    gone |= {f"`{name}.py`" for name in assignment.plan.emptied if name not in assignment.given}
    cells = [facts.get(column.casefold()) or written.get(column, "") for column in columns]
    return [", ".join(item for item in cell.split(", ") if item not in gone) for cell in cells]


def summary(assignment: Assignment, exercise: Exercise) -> str:
    """The first sentence of an exercise's docstring."""
    for node in statements(assignment.plan.reference[exercise.module]):
        if isinstance(node, Definition) and node.name == exercise.name:
            paragraph = (ast.get_docstring(node) or "").partition("\n\n")[0]
            return " ".join(paragraph.split()).partition(". ")[0].rstrip(".")
    return ""


def _totals(assignment: Assignment) -> list[str]:
    manifest = assignment.manifest
    extra = total(exercise.points for exercise in manifest.exercises if exercise.extra)
    more = f", and up to {extra:g} more as extra credit" if extra else ""
    lines = [f"That makes {assignment.max_score:g} autograded points{more}."]
    if questions := ", ".join(f"`{question.name}` ({question.points:g} points)" for question in manifest.written):
        lines.append(f"Staff mark your written answers in `{ANSWERS}`: {questions}.")
    if assignment.check_points:
        lines.append(f"A five-minute check on your own work is worth {assignment.check_points:g} more.")
    if provided := ", ".join(f"`{e.name}` in `{e.module}.py`" for e in assignment.plan.selection.provided):
        lines.append(f"Already written for you, and worth no points: {provided}.")
    return [*lines, _time_limits(manifest)]


def _time_limits(manifest: Manifest) -> str:
    (usual, _), *_ = Counter(exercise.seconds for exercise in manifest.exercises).most_common()
    others = ", ".join(f"`{e.name}` has {e.seconds:g}" for e in manifest.exercises if e.seconds != usual)
    each = f"The tests of one exercise share {usual:g} seconds" + (f" ({others})" if others else "")
    return f"{each}, and your whole hand-in has {manifest.ceiling:g} seconds."


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))]


def _bare(cells: list[str]) -> list[str]:
    return [cell.strip("`*") for cell in cells]
