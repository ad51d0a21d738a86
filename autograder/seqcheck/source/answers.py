"""The answers to the written questions, in an answer sheet or a notebook."""

import re
from typing import Any

from seqcheck.core.manifest import Written

Prose = list[tuple[str, str]]  # Markdown, each part with its nbgrader grade_id or "".
_PLACEHOLDER = "YOUR ANSWER HERE"
_LONGEST_PART = 2**20


def prose_of(cells: list[dict[str, Any]]) -> Prose:
    return [(_grade_id(cell), cell["source"]) for cell in cells if cell.get("cell_type") in ("markdown", "raw")]


def read_answers(prose: Prose, questions: list[Written], notebook: bool) -> dict[str, str]:
    """The student's own words, by question. A question without any is left out."""
    texts = under_headings(prose, [question.name for question in questions], notebook)
    texts |= {grade_id: text for grade_id, text in prose if text.replace(_PLACEHOLDER, "").strip()}
    answers = {question.name: _own_words(texts.get(question.name, ""), question) for question in questions}
    return {name: text for name, text in answers.items() if text}


def under_headings(prose: Prose, names: list[str], notebook: bool) -> dict[str, str]:
    """The lines after a heading that is one of the names. In a notebook, only a cell's first line is a heading."""
    spellings = {_spelling(name): name for name in names}
    found: dict[str, list[str]] = {}
    lines: list[str] = []
    for _, text in prose:
        for index, line in enumerate(text[:_LONGEST_PART].strip().splitlines()):
            heading = line.lstrip().startswith(("#", "**")) and not (notebook and index)
            if heading and (name := spellings.get(_spelling(line[:200]))):
                lines = found.setdefault(name, [])
            else:
                lines.append(line)
    return {name: "\n".join(lines) for name, lines in found.items()}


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
