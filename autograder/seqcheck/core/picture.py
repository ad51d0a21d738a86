"""What can be drawn: grids of numbers, paths through them, and spans. An assignment says what they mean.

A picture may come from the process that ran a student's code, so each one refuses parts that do not fit together.
"""

from dataclasses import dataclass, field
from typing import Any

Span = tuple[str, int, int]  # Its type, its start, and its end, which is exclusive.
_LARGEST = 40  # Rows, columns, tokens, or spans in a row.


@dataclass(frozen=True)
class Grid:
    """A heat map of numbers or, with a path or pointers, a trellis whose columns are the steps."""

    title: str
    rows: list[str]
    columns: list[str]
    cells: list[list[float | str]]  # [row][column]. Whatever is not a finite number is a text, such as "-inf" or "".
    wrong: tuple[int, int] | None = None  # The row and column of the first wrong cell.
    pointers: list[list[int | None]] = field(default_factory=list)  # For each cell, a row of the column before.
    path: list[int] = field(default_factory=list)  # A row for each column.
    caption: str = ""

    def __post_init__(self) -> None:
        height, width = len(self.rows), len(self.columns)
        tables: list[list[Any]] = [self.cells, self.pointers] if self.pointers else [self.cells]
        has_its_shape = all([len(row) for row in table] == [width] * height for table in tables)
        steps = [*self.path, *(row for pointers in self.pointers for row in pointers if row is not None)]
        if not (has_its_shape and 0 < height <= _LARGEST and 0 < width <= _LARGEST):
            raise ValueError(f"a grid needs a cell for each row and column, and has 1 to {_LARGEST} of each")
        if len(self.path) not in (0, width) or not all(type(row) is int and 0 <= row < height for row in steps):
            raise ValueError("a path names a row for each column, and so does a pointer")


@dataclass(frozen=True)
class Spans:
    """Named rows of spans under some tokens. A span is marked unless every row has it."""

    title: str
    tokens: list[str]
    rows: dict[str, list[Span]]
    labels: list[str] = field(default_factory=list)  # One for each token.
    caption: str = ""

    def __post_init__(self) -> None:
        length = len(self.tokens)
        if max(length, len(self.rows), *map(len, self.rows.values())) > _LARGEST or len(self.labels) not in (0, length):
            raise ValueError(f"there may be up to {_LARGEST} tokens and spans, and there is a label for each token")
        for kind, start, end in (span for spans in self.rows.values() for span in spans):
            if not (isinstance(kind, str) and type(start) is type(end) is int and 0 <= start < end <= length):
                raise ValueError(f"{(kind, start, end)!r} is not a span of {length} tokens")


Picture = Grid | Spans
