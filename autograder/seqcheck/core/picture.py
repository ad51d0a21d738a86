"""What can be drawn: grids of numbers, paths through them, and spans. An assignment says what they mean."""

from dataclasses import dataclass, field

Span = tuple[str, int, int]  # Its type, its start, and its end, which is exclusive.


@dataclass(frozen=True)
class Grid:
    """A heat map of numbers or, with a path or pointers, a trellis whose columns are the steps."""

    title: str
    rows: list[str]
    columns: list[str]
    cells: list[list[float | None]]  # [row][column], with None for a cell that has no value.
    wrong: tuple[int, int] | None = None  # The row and column of the first wrong cell.
    pointers: list[list[int | None]] = field(default_factory=list)  # For each cell, a row of the column before.
    path: list[int] = field(default_factory=list)  # A row for each column.
    caption: str = ""


@dataclass(frozen=True)
class Spans:
    """Named rows of spans under some tokens. With `compare`, a span is marked unless every row has it."""

    title: str
    tokens: list[str]
    rows: dict[str, list[Span]]
    labels: list[str] = field(default_factory=list)  # One for each token.
    compare: bool = True
    caption: str = ""


Picture = Grid | Spans
