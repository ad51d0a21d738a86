"""The task as students read it: an assignment's README, less what the course leaves out, with its true points.

`<!-- if NAME -->` keeps text only in a course that has NAME. On a heading it covers the section, and anywhere else it
reaches to `<!-- end -->`. `<!-- QUESTION needs SCRIPT.py -->` says what a written question asks students to run.
"""

import re
from dataclasses import dataclass
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.files import read_text
from seqlab.course.folder import ANSWERS, Assignment
from seqlab.course.tailoring import Tailoring, suggestion
from seqlab.release.points_table import find_table, points_table

_FENCE = r"^```(?s:.*?)^```.*$"
_MARK = r"<!--\s*(?:if\s+(?P<condition>[^>]*?)|end)\s*-->"
_NEEDS = re.compile(r"<!--\s*(\w+) needs (\w+)\.py\s*-->\n?")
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
