"""The kinds of cell that nbgrader knows, shared by the source notebook and the graded one."""

import re
from typing import Any

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from seqcheck.core.manifest import Exercise, Written

UNANSWERED = "YOUR ANSWER HERE"


def notebook_of(cells: list[NotebookNode]) -> NotebookNode:
    for number, cell in enumerate(cells, 1):
        cell.id = f"cell-{number}"  # In place of a random one, so that a release depends only on the course.
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    language = {"name": "python", "pygments_lexer": "ipython3"}
    return new_notebook(cells=cells, metadata={"kernelspec": kernel, "language_info": language})


def prose(text: str) -> NotebookNode:
    """Fixed text. It has no nbgrader id, as the set of those cannot change once there are submissions."""
    return new_markdown_cell(text.strip(), metadata={"editable": False, "deletable": False})


def answer_cell(exercise: Exercise, code: str) -> NotebookNode:
    return new_code_cell(code, metadata=_role(f"{exercise.name}-code", solution=True))


def grade_cell(exercise: Exercise) -> NotebookNode:
    """For a student it runs the visible tests. In grading it is never run, and gets the result as its output."""
    code = f'check("{exercise.name}")'
    return new_code_cell(code, metadata=_role(exercise.name, grade=True, locked=True, points=exercise.points))


def written_cells(question: Written, heading: str, answer: str) -> list[NotebookNode]:
    quoted = "\n".join(f"> {line}".rstrip() for line in question.prompt.strip().splitlines())
    role = _role(question.name, grade=True, solution=True, points=question.points)
    return [
        prose(f"## {heading}\n\n{quoted}\n>\n> ({question.points:g} points)"),
        new_markdown_cell(answer, metadata=role),
    ]


def verbatim(text: str) -> str:
    """Markdown that shows a student's text as it is, and wraps it. No sign is left for Markdown or MathJax to read."""
    escaped = re.sub(r"[^\w .,]|_", lambda sign: f"&#{ord(sign[0])};", text)
    return f'<pre style="white-space: pre-wrap; overflow-wrap: anywhere; word-break: normal">{escaped}</pre>'


def fenced(text: str) -> str:
    """Markdown that keeps the layout of some text."""
    fence = "`" * (3 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence}text\n{text}\n{fence}"


def _role(name: str, **role: Any) -> dict[str, Any]:
    plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False, "task": False}
    return {"nbgrader": plain | role | {"grade_id": name}}
