"""The answers to the written questions, in an answer sheet or a notebook."""

import re
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple
from urllib.parse import unquote

from seqcheck.core.manifest import Written

_PLACEHOLDER = "YOUR ANSWER HERE"
_MOST_LINES = 100_000  # Of one cell.
_PICTURE = re.compile(
    r"""!\[(?P<alt>[^\[\]\n]{0,200}+)\]\( ?<?(?P<target>(?:[^()<>"\n]|\(\d+\))++)>?(?P<title> ?"[^"\n]{0,200}")?\)"""
    r"""|<img\b[^<>]{0,200}?\bsrc=["'](?P<src>[^"'<>]++)["'][^<>]{0,200}>"""
)


class Cell(NamedTuple):
    """A notebook's cell, or a whole answer sheet."""

    text: str
    grade_id: str = ""  # nbgrader's.
    is_code: bool = False
    attachments: Any = None  # As the notebook has them.


def cells_of(cells: list[dict[str, Any]]) -> list[Cell]:
    return [
        Cell(cell["source"], _grade_id(cell), cell.get("cell_type") == "code", cell.get("attachments"))
        for cell in cells
    ]


def read_answers(cells: list[Cell], questions: list[Written]) -> dict[str, str]:
    """The student's own words, by question. A question without any is left out."""
    by_name = {question.name: question for question in questions}
    parts: dict[str, list[str]] = {}
    for name, lines in sections(cells, list(by_name)):
        if words := _own_words("\n".join(lines), by_name[name]):
            parts.setdefault(name, []).append(words)
    return {name: "\n\n".join(dict.fromkeys(parts[name])) for name in by_name if name in parts}


def sections(cells: list[Cell], names: list[str]) -> list[tuple[str, list[str]]]:
    """The lines under each heading that is one of the names, or in a cell that has the name as its id.

    A section runs on through the cells of prose below it. One in a code cell ends with the cell.
    """
    spellings = {_spelling(name): name for name in names}

    def named_by(line: str, marks: tuple[str, ...] = ("#", "**")) -> str | None:
        return spellings.get(_spelling(line[:200])) if line.lstrip().startswith(marks) else None

    with_own_cell = {named_by(cell.text.lstrip().partition("\n")[0]) for cell in cells if not cell.is_code}
    found: list[tuple[str, list[str]]] = []
    prose: list[str] = []
    for cell in cells:
        lines = cell.text.strip().splitlines()[:_MOST_LINES]
        if cell.grade_id in names and not cell.is_code:
            found.append((cell.grade_id, prose := []))
        section = [] if cell.is_code else prose
        section.append("")
        title = next((line for line in lines if line.startswith("#")), "")
        is_sheet = cell.grade_id in names or "answer" in title.casefold() or named_by(title)
        for line in lines:
            name = named_by(line, ("##",)) if cell.is_code else named_by(line)
            # The task's own text may have a heading for a question that is asked further down.
            if name and (is_sheet or line is lines[0] or name not in with_own_cell):
                found.append((name, section := []))
            else:
                section.append(line)
        prose = prose if cell.is_code else section
    return found


def picture_targets(text: str) -> Iterator[str]:
    """The addresses of the pictures that some Markdown shows."""
    return map(_target, _PICTURE.finditer(text))


def replace_pictures(text: str, rename: Callable[[str], str | None]) -> str:
    """Give each picture the address that `rename` gives for its own. With None, it stays as it was typed."""

    def renamed(picture: re.Match[str]) -> str:
        name = rename(_target(picture))
        return f"![{picture['alt'] or ''}]({name}){picture['title'] or ''}" if name else picture[0]

    return _PICTURE.sub(renamed, text)


def _target(picture: re.Match[str]) -> str:
    return unquote(picture["target"] or picture["src"]).strip()


def _grade_id(cell: dict[str, Any]) -> str:
    match cell:
        case {"metadata": {"nbgrader": {"grade_id": str(name)}}} | {"id": str(name)}:
            return name
    return ""


def _spelling(heading: str) -> str:
    """Its letters and digits, without a remark in brackets."""
    return re.sub(r"\([^()]*\)|[\W_]", "", heading).casefold()


def _own_words(text: str, question: Written) -> str:
    """Without the question, which the sheet quotes. A student's own quotations stay."""
    asked = " ".join(f"{question.prompt} ({question.points:g} points)".split())
    lines = text.replace(_PLACEHOLDER, "").strip().splitlines()
    own = (index for index, line in enumerate(lines) if not _is_part_of(line, asked))
    return "\n".join(lines[next(own, len(lines)) :]).strip()


def _is_part_of(line: str, asked: str) -> bool:
    words = " ".join(line.lstrip("> ").split())
    if line.startswith(">") and re.fullmatch(r"\([\d.]+ points\)", words):
        return True  # The course may have changed them since.
    return not words or (words in asked and (line.startswith(">") or len(words) > 40))
