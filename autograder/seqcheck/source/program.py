"""A student's work as text, from modules or from a notebook."""

import functools
import json
import re
from bisect import bisect_right
from dataclasses import dataclass, field
from typing import Any

from seqcheck.source.blocks import CELL, bare_code, with_unix_lines

_MAGIC_LINE = re.compile(r"^([ \t]*+)(?:%time (.*)|[%!?].*|[\w.]++\?+)$", re.MULTILINE)
_PYTHON_CELL_MAGICS = ("time", "timeit", "capture", "writefile", "file", "prun")


@dataclass(frozen=True)
class Source:
    filename: str
    text: str

    def place(self, line: int) -> str:
        """Where a line is, as the student would look for it."""
        cell, line = self.cell_and_line(line)
        return f"{self.filename}, line {line}" if cell is None else f"{self.filename}, cell {cell}, line {line}"

    def cell_and_line(self, line: int) -> tuple[int | None, int]:
        """In a notebook, a line is counted within its cell."""
        heads = _cell_heads(self.text) if self.filename.lower().endswith(".ipynb") else []
        if above := bisect_right(heads, line, key=lambda head: head[0]):
            start, number = heads[above - 1]
            return number, line - start
        return None, line


@functools.lru_cache(4)
def _cell_heads(text: str) -> list[tuple[int, int]]:
    """The line of each cell's head, and the cell's number."""
    lines = enumerate(text.split("\n"), 1)
    return [(number, int(head[1])) for number, line in lines if (head := re.fullmatch(rf"{CELL}(\d{{1,9}})", line))]


@dataclass(frozen=True)
class Program:
    """Sources by module name. Names with equal sources are one module: that is how a notebook answers to several.

    A helper package has dotted names, such as `helpers.util`. `helpers` is its `__init__.py`, if it has one.
    """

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
        f"{CELL}{number}\n{python_of(cell['source'])}\n" for number, cell in cells if cell.get("cell_type") == "code"
    ]
    return Source(filename, "".join(parts).encode(errors="replace").decode())


def python_of(cell: str) -> str:
    """A cell with `%magic` and `!shell` lines made harmless. Lines keep their numbers."""
    cell = with_unix_lines(cell)
    cell = re.sub(r"""(?m)^(check\(["']\w+["']\)|export\(\))$""", "", cell)  # The notebook's own check cells.
    if magic := re.match(r"\s*%%(\w+).*", cell):
        cell = "\n" * magic[0].count("\n") + cell[magic.end() :] if magic[1] in _PYTHON_CELL_MAGICS else ""
    if not _MAGIC_LINE.search(cell):
        return cell
    code = bare_code(cell)

    def harmless(match: re.Match[str]) -> str:
        """A line may also start with `%` or `!=` in the middle of an expression or a string."""
        continues = match.start() > 0 and code[match.start() - 1] != "\n"
        return match[0] if continues else match[1] + (match[2] or "pass")

    return _MAGIC_LINE.sub(harmless, cell)
