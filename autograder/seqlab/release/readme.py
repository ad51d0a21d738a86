"""The task as students read it: an assignment's README, less what the course leaves out, with its true points.

`<!-- if NAME -->` keeps text only in a course that has NAME. On a heading it covers the section, and anywhere else it
reaches to `<!-- end -->`. `<!-- QUESTION needs SCRIPT.py -->` says what a written question asks students to run.
The table of exercises takes its rows, files and points from the manifest, and its words from the author.
"""

import ast
import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.core.suite import total
from seqcheck.source.statements import Definition
from seqlab.core.errors import UserError
from seqlab.core.files import read_text
from seqlab.course.folder import ANSWERS, Assignment
from seqlab.course.tailoring import Tailoring, suggestion
from seqlab.course.uses import statements

_FENCE = r"^```(?s:.*?)^```.*$"
_MARK = r"<!--\s*(?:if\s+(?P<condition>[^>]*?)|end)\s*-->"
_NEEDS = re.compile(r"<!--\s*(\w+) needs (\w+)\.py\s*-->\n?")
_TABLE = re.compile(r"(?m)^\|.*\n\|[ :|-]+\n(?:\|.*\n)*")
_COLUMNS = ["Exercise", "File", "What it does"]
_POINTS = r"\d\W*\s(\w+\s+)?points?\b"


@dataclass(frozen=True)
class Readme:
    text: str
    doubts: list[str]  # The author's lines that tailoring may have made untrue, each with its place.


def tailored_readme(assignment: Assignment) -> Readme:
    path, has = assignment.public / "README.md", _contents(assignment)
    written = read_text(path)
    text = _Markup(path, has).resolve(_NEEDS.sub("", written).rstrip() + "\n")
    if table := find_table(text, list(assignment.plan.selection.whole.homes)):
        above, below = text[: table.start], text[table.end :]
    else:
        above, below = f"{text}\n## Points\n\n", ""
    whole = above + points_table(assignment, table) + below
    tidy = re.sub(rf"(?m)({_FENCE})|\n{{3,}}", lambda match: match[1] or "\n\n", whole)
    doubtful = [line for line in (above + below).splitlines() if _is_doubtful(line, assignment, has)]
    return Readme(tidy.rstrip() + "\n", [_placed(line, written, path) for line in doubtful])


def _is_doubtful(line: str, assignment: Assignment, has: dict[str, bool]) -> bool:
    """Whether a line names something that students will not have, or gives points that the course has changed."""
    gone = [name for name, present in has.items() if not present and name != "earlier"]
    patterns = [rf"\b{re.escape(name)}\b" if "." in name else rf"`{name}[`(]" for name in gone]
    if assignment.course.tailoring(assignment.name) != Tailoring():
        patterns.append(_POINTS)
    return any(re.search(pattern, line) for pattern in patterns)


def _placed(line: str, written: str, path: Path) -> str:
    """With its number in the author's file, unless a condition inside it has changed it."""
    lines = written.splitlines()
    number = f":{lines.index(line) + 1}" if line in lines else ""
    return f"{path}{number}: {line.strip()}"


def scripts_needed(assignment: Assignment) -> list[tuple[str, str]]:
    """Written questions, each with a module that the README says it needs."""
    return _NEEDS.findall(read_text(assignment.public / "README.md"))


def _contents(assignment: Assignment) -> dict[str, bool]:
    """Every exercise, written question and file that a README may name, and whether students have it."""
    plan, manifest = assignment.plan, assignment.manifest
    whole = plan.selection.whole
    files = [*plan.homes, *whole.common, *plan.unusable]
    known = [part.name for part in whole.exercises] + [part.name for part in whole.written]
    known += [f"{name}.py" for name in files] + [ANSWERS] * bool(whole.written)
    present = [part.name for part in manifest.exercises] + [part.name for part in manifest.written]
    present += [exercise.name for exercise in plan.selection.provided] + list(assignment.blanks)
    present += [f"{name}.py" for name in [*manifest.earlier, *assignment.given]]
    return {"earlier": bool(manifest.earlier)} | dict.fromkeys(known, False) | dict.fromkeys(present, True)


@dataclass(frozen=True)
class _Markup:
    path: Path
    has: dict[str, bool]

    def resolve(self, text: str) -> str:
        kept, hidden_below = [], None  # The level of the heading whose section is being left out.
        for section in sections(text):
            heading, _, body = section.partition("\n")
            level = len(heading) - len(heading.lstrip("#"))
            if hidden_below is not None and level <= hidden_below:
                hidden_below = None
            if level and (mark := re.search(rf"\s*{_MARK}\s*$", heading)) and mark["condition"]:
                heading = heading[: mark.start()]
                if not self._holds(mark["condition"]) and hidden_below is None:
                    hidden_below = level
            resolved = self._passages(f"{heading}\n{body}")
            kept += [resolved] if hidden_below is None else []
        return "".join(kept)

    def _passages(self, section: str) -> str:
        section = re.sub(rf"(?m)^({_MARK})\n", r"\1", section)  # A mark with a line to itself leaves no empty one.
        kept, position, opened = "", 0, list[tuple[str, bool]]()
        for mark in re.finditer(_MARK, section):
            kept += section[position : mark.start()] if all(holds for _, holds in opened) else ""
            position = mark.end()
            if mark["condition"]:
                opened.append((mark[0], self._holds(mark["condition"])))
            elif opened:
                opened.pop()
            else:
                raise UserError(f"{self.path}: under '{section.splitlines()[0]}', {mark[0]} has no <!-- if NAME -->.")
        if opened:
            raise UserError(f"{self.path}: {opened[-1][0]} needs an <!-- end --> before the next heading.")
        return kept + section[position:]

    def _holds(self, condition: str) -> bool:
        """Names joined by `or` and `and`."""
        choices = [re.split(r"\s+and\s+", choice) for choice in re.split(r"\s+or\s+", condition)]
        for name in (name for choice in choices for name in choice if name not in self.has):
            raise UserError(
                f"{self.path}: <!-- if {condition} -->: the assignment has no exercise, question or module '{name}'. "
                + suggestion(name, self.has)
            )
        return any(all(self.has[name] for name in choice) for choice in choices)


def sections(text: str) -> list[str]:
    """The text, cut before each heading. A comment in a code block is none."""
    starts = [match.start() for match in re.finditer(rf"(?m){_FENCE}|^(#+ )", text) if match[1] and match.start()]
    return [text[start:end] for start, end in zip([0, *starts], [*starts, len(text)])]


def chapters(readme: str) -> list[str]:
    """The opening, and each `##` section with its subsections."""
    found: list[str] = []
    for section in sections(readme):
        if found and section.startswith("###"):
            found[-1] += section
        else:
            found.append(section)
    return found


def heading_of(chapter: str) -> str:
    return chapter.partition("\n")[0].lstrip("# ").strip()


def chapter_for(exercise: str, readme: str) -> str | None:
    """The one that explains an exercise, to which its row in the table of exercises links."""
    link = re.search(rf"(?m)^\| `{re.escape(exercise)}` \|.*?\]\(#([^)]+)\)", readme)
    return next((chapter for chapter in chapters(readme) if link and _anchor(chapter) == link[1]), None)


def _anchor(chapter: str) -> str:
    """As GitHub and most editors spell it."""
    return re.sub(r"[^\w -]", "", heading_of(chapter).lower()).replace(" ", "-")


@dataclass(frozen=True)
class PointsTable:
    start: int
    end: int
    columns: list[str]
    rows: dict[str, dict[str, str]]  # By exercise, and then by column.


def find_table(readme: str, names: list[str]) -> PointsTable | None:
    """The first table that has a column called Exercise or Points, and a row for one of these exercises."""
    for match in _TABLE.finditer(readme):
        columns, _, *lines = map(_cells, match[0].splitlines())
        named = [(name, cells) for cells in lines for name in _bare(cells) if name in names]
        if named and {"exercise", "points"} & {column.casefold() for column in columns}:
            at = _bare(named[0][1]).index(named[0][0])
            rows = {_bare(cells)[at]: dict(zip(columns, cells)) for cells in lines if len(cells) > at}
            return PointsTable(match.start(), match.end(), columns, {n: row for n, row in rows.items() if n in names})
    return None


def points_table(assignment: Assignment, table: PointsTable | None) -> str:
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
    return f"The tests of one exercise share {usual:g} seconds" + (f" ({others})." if others else ".")


def _cells(line: str) -> list[str]:
    return [cell.strip() for cell in re.split(r"(?<!\\)\|", line.strip().removeprefix("|").removesuffix("|"))]


def _bare(cells: list[str]) -> list[str]:
    return [cell.strip("`*") for cell in cells]
