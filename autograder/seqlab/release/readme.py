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
_POINTS = re.compile(r"\d\W*\s(\w+\s+)?points?\b")


@dataclass(frozen=True)
class Readme:
    text: str
    cut: list[str]  # What had no markup, and was taken out because it would not be true.


def tailored_readme(assignment: Assignment) -> Readme:
    path = assignment.public / "README.md"
    has = _contents(assignment)
    text = _Markup(path, has).resolve(_NEEDS.sub("", read_text(path)).rstrip() + "\n")
    names = [exercise.name for exercise in assignment.plan.selection.whole.exercises]
    parts, cut, placed = [], list[str](), False
    for section in sections(text):
        table = None if placed else find_table(section, names)
        pieces = [section[: table.start], section[table.end :]] if table else [section]
        pieces = [_without_untruths(piece, assignment, has, bool(table), cut) for piece in pieces]
        parts.append(points_table(assignment, table).join(pieces) if table else pieces[0])
        placed |= bool(table)
    if not placed:
        parts.append(f"\n## Points\n\n{points_table(assignment, None)}")
    tidy = re.sub(rf"(?m)({_FENCE})|\n{{3,}}", lambda match: match[1] or "\n\n", "".join(parts))
    return Readme(tidy.rstrip() + "\n", cut)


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


def _true_row(row: str, gone: list[str]) -> str:
    """A table's row, less the absent names in a cell that lists names. If that empties the cell, nothing."""
    cells = row.split("|")
    for index, cell in enumerate(cells):
        items = [item.strip() for item in cell.split(",")]
        left = [item for item in items if item not in (f"`{name}`" for name in gone)]
        if not left:
            return ""
        cells[index] = cell if left == items else f" {', '.join(left)} "
    return "|".join(cells)


def sections(text: str) -> list[str]:
    """The text, cut before each heading. A comment in a code block is none."""
    starts = [match.start() for match in re.finditer(rf"(?m){_FENCE}|^(#+ )", text) if match[1] and match.start()]
    return [text[start:end] for start, end in zip([0, *starts], [*starts, len(text)])]


def _without_untruths(text: str, assignment: Assignment, has: dict[str, bool], by_table: bool, cut: list[str]) -> str:
    """For prose without markup: drop what names something absent, or gives points that tailoring may have changed."""
    gone = [name for name, present in has.items() if not present and name != "earlier"]
    not_brought = [f"{m}.py" for m in assignment.plan.selection.whole.earlier if m not in assignment.manifest.earlier]
    tailored = assignment.course.tailoring(assignment.name) != Tailoring()
    commands = "".join(re.findall(rf"(?m){_FENCE}", text))
    if text.startswith("##") and not by_table and any(name in commands.split() for name in gone if "." in name):
        cut.append(f"the section {text.splitlines()[0].lstrip('# ')}")
        return ""

    def is_untrue(sentence: str) -> bool:
        gives_points = _POINTS.search(sentence) and (by_table or ANSWERS in sentence)
        return bool(tailored and gives_points) or any(re.search(rf"`{re.escape(name)}[`(]", sentence) for name in gone)

    def checked(match: re.Match[str]) -> str:
        if match["fence"]:
            return match[0]
        if match[0].startswith("|"):
            return "".join(_true_row(row, gone + not_brought) for row in match[0].splitlines(keepends=True))
        sentences = re.split(r"(?<=[.?!]\s)(?<!\d\. )|(?<=\n)(?=[-*] |\d+\. )", match[0])
        cut.extend(" ".join(sentence.split()) for sentence in sentences if is_untrue(sentence))
        true = "".join(sentence for sentence in sentences if not is_untrue(sentence)).rstrip()
        return f"{true}\n" if true else ""

    return re.sub(rf"(?m)(?P<fence>{_FENCE})|^(?:(?!#|```).+\n)+", checked, text)
