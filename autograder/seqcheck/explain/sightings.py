"""What a checkpoint showed, and the rows of text in which it is laid out."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from seqcheck.explain.tracing import Place

WIDTH = 70


@dataclass(frozen=True)
class Sighting:
    verdict: Literal["met", "missed", "unknown"] = "unknown"  # Unknown where the code takes no declared route.
    result_is_right: bool = False  # Then there is nothing to show, whatever the verdict.
    text: str = ""
    hint: str = ""
    places: list[Place] = field(default_factory=list)


def columns(rows: Sequence[Sequence[str]]) -> list[str]:
    """The first column is set to the left, and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*rows)]
    return [" ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip() for row in rows]
