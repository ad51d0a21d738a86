"""A student's work as text, from modules or from a notebook."""

import ast
import json
import re
import warnings
from dataclasses import dataclass, field
from typing import Any

_CELL = "# %% cell "
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "writefile", "file", "prun")


@dataclass(frozen=True)
class Source:
    filename: str
    text: str

    def place(self, line: int) -> str:
        """Where a line is, as the student would look for it."""
        lines = self.text.split("\n")
        for index in reversed(range(min(line, len(lines)) if self.filename.lower().endswith(".ipynb") else 0)):
            if lines[index].startswith(_CELL):
                return f"{self.filename}, cell {lines[index].removeprefix(_CELL)}, line {line - index - 1}"
        return f"{self.filename}, line {line}"


@dataclass(frozen=True)
class Program:
    """Sources by module name. Names with equal sources are one module: that is how a notebook answers to several."""

    modules: dict[str, Source]
    given: dict[str, Source] = field(default_factory=dict)  # Trusted, and free to import anything.
    replacements: dict[str, str] = field(default_factory=dict)  # Source that takes the place of an exercise.


def text_of(data: bytes) -> str:
    return data.decode("utf-8-sig", errors="replace")


def read_cells(text: str) -> list[dict[str, Any]]:
    """A notebook's cells, each with its `source` as one string. Raises ValueError if the text is no notebook."""
    try:
        return [{**cell, "source": "".join(cell.get("source") or "")} for cell in json.loads(text)["cells"]]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise ValueError("it is not a readable Jupyter notebook") from error


def notebook_source(filename: str, text: str) -> Source:
    """A notebook's code cells as one module, without IPython's own syntax."""
    cells = enumerate(read_cells(text), 1)
    parts = [
        f"{_CELL}{number}\n{python_of(cell['source'])}\n" for number, cell in cells if cell.get("cell_type") == "code"
    ]
    return Source(filename, "".join(parts).encode(errors="replace").decode())


def python_of(cell: str) -> str:
    """A cell with `%magic` and `!shell` lines made harmless. Lines keep their numbers."""
    cell = re.sub(r"\r\n?", "\n", cell)
    cell = re.sub(r"""(?m)^(check\(["']\w+["']\)|export\(\))$""", "", cell)  # The notebook's own check cells.
    if magic := re.match(r"\s*%%(\w+).*", cell):
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :] if magic[1] in _PYTHON_CELL_MAGICS else ""
    if not re.search(r"(?m)^[ \t]*[%!?]|\?$", cell):
        return cell
    # A line may also start with `%` or `!=` in the middle of an expression, so change only those that Python rejects.
    lines = cell.split("\n")
    for _ in range(min(len(lines), 100)):
        try:
            with warnings.catch_warnings(action="ignore"):
                ast.parse("\n".join(lines))
            break
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            index = min(getattr(error, "lineno", None) or 1, len(lines)) - 1
            if not (match := re.fullmatch(r"(\s*)(?:%time (.*)|[%!?].*|[\w.]+\?+)", lines[index])):
                break
            lines[index] = match[1] + (match[2] or "pass")
    return "\n".join(lines)
