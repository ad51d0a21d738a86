"""What the public cases compare, and the notes that lay a wrong result beside the right one."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from crf_examples import number

from seqcheck import plain

Note = Callable[[Any, Any], str]


def path_and_score(result: Any) -> list[Any]:
    path, score = result
    return [path, number(score)]


def score_alone(result: Any) -> Any:
    return number(result[1])


def in_range(result: Any) -> str:
    """Whether a result overflowed at all. How it did depends on details that no hint is about."""
    return "finite" if np.isfinite(np.array(plain(result), dtype=float)).all() else "out of range"


def finite_or_not(result: Any) -> str:
    """The first value that is not finite, if there is one."""
    values = np.ravel(plain(result)).tolist()
    return next((f"has {value}" for value in values if not math.isfinite(value)), "finite")


def signs(result: Any) -> list[str]:
    """Constraints as text, first token first: `.` for 0, `x` for -inf, `-` for another negative score, else `+`."""

    def sign(score: float) -> str:
        return "." if score == 0 else "x" if score == -math.inf else "-" if score < 0 else "+"

    start, transitions = plain(result)
    return ["".join(map(sign, row)) for row in [start, *transitions]]


def first_wrong_cell(cell: str, about: str = "") -> Note:
    """`cell` describes a cell of a table, with {} for its row and its column."""

    def note(expected: Any, actual: Any) -> str:
        right, found = np.array(expected, dtype=float), np.array(actual, dtype=float)
        if found.shape != right.shape:
            return f"The shape should be {right.shape}, and yours is {found.shape}."
        place = tuple(np.argwhere(~np.isclose(found, right, rtol=1e-4, atol=1e-4))[0])
        values = f"It should be {right[place]:.5g}, and yours is {found[place]:.5g}."
        return f"{about} The first wrong cell is {cell.format(*place)}. {values}".strip()

    return note


def step_note(expected: Any, actual: Any) -> str:
    for label, (right, found) in enumerate(zip(zip(*expected), zip(*actual))):
        if not np.allclose(np.array(found, dtype=float), np.array(right, dtype=float)):
            wanted = f"The best way into label {label} comes from label {right[1]} and scores {right[0]}."
            return f"{wanted} Yours comes from label {found[1]} and scores {found[0]}."
    return "The scores and the pointers each have one entry for each label."


def under_tokens(best: Sequence[int], yours: Sequence[int]) -> str:
    rows = {"token": range(len(best)), "best": best, "yours": yours}
    return "\n".join(f"{name:<6}" + "".join(f"{item:>3}" for item in row) for name, row in rows.items())


def path_note(expected: Any, actual: Any) -> str:
    (best, best_score), (path, score) = expected, actual
    if path == best:
        return "Your path is right, but the score that you return with it is not."
    verdict = "Your score is right, but your path is not." if np.isclose(score, best_score) else "Both parts are wrong."
    return f"{verdict}\n{under_tokens(best, path)}"


def batch_note(about: str) -> Note:
    def note(expected: Any, actual: Any) -> str:
        if len(actual) != len(expected):
            return f"{about} There should be {len(expected)} paths, one for each sentence."
        row = next(row for row, path in enumerate(actual) if path != expected[row])
        return f"{about} The path of sentence {row} is wrong.\n{under_tokens(expected[row], actual[row])}"

    return note


def constraint_note(labels: Sequence[str]) -> Note:
    def note(expected: Any, actual: Any) -> str:
        if list(map(len, actual)) != list(map(len, expected)):
            return f"`start` should have the shape ({len(labels)},), and `transitions` ({len(labels)}, {len(labels)})."
        places = ["on the first token", *(f"after `{before}`" for before in labels)]
        cells = ((place, *cell) for place, *rows in zip(places, expected, actual) for cell in zip(labels, *rows))
        place, label, right, _ = next(cell for cell in cells if cell[2] != cell[3])
        verdict = "allowed, so it should score 0" if right == "." else "forbidden, so it should score -inf"
        return f"`{label}` {place} is {verdict}."

    return note
