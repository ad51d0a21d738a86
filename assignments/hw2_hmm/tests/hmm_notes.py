"""Notes under a public case. Each compares the expected value with the student's, in the terms of an HMM."""

import math
from collections.abc import Callable, Sequence
from typing import Any

Note = Callable[[Any, Any], str]


def aligned(*rows: Sequence[Any]) -> str:
    """Rows of cells, in columns."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(len(row[i]) for row in cells if i < len(row)) for i in range(max(map(len, cells)))]
    return "\n".join("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in cells)


def _same(first: Any, second: Any) -> bool:
    return math.isclose(float(first), float(second), rel_tol=1e-4, abs_tol=1e-4)


def _probability(log: Any) -> str:
    return f"{math.exp(float(log)):.4g}"


def cell_note(text: str, tags: str) -> Note:
    """For (trellis, total): the first wrong cell, or that the fault comes after the trellis."""
    words = text.split()

    def note(expected: Any, actual: Any) -> str:
        if [len(row) for row in actual[0]] != [len(tags)] * len(words):
            return f"The trellis should have a row per word and a column per tag: ({len(words)}, {len(tags)})."
        for t, word in enumerate(words):
            for k, tag in enumerate(tags):
                wanted, given = expected[0][t][k], actual[0][t][k]
                if not _same(wanted, given):
                    return (
                        f'The first wrong cell is [{t}, {k}]: the tag {tag} on "{word}". As a probability it should '
                        f"be {_probability(wanted)}, and yours is {_probability(given)}."
                    )
        return "Your trellis is right, so the fault is in the total."

    return note


def path_note(text: str, about: str) -> Note:
    """For (tags, score): both paths under the words, and which part is wrong."""

    def note(expected: Any, actual: Any) -> str:
        (best, best_score), (path, score) = expected, actual
        table = aligned(["", *text.split()], ["best", *best], ["yours", *path])
        if _same(best_score, score):
            return f"{about}\nYour score is right, but your path is not the one that earns it.\n{table}"
        scores = f"The best path has probability {_probability(best_score)}, and you give {_probability(score)}."
        return f"{about}\n{scores}\n{table}"

    return note
