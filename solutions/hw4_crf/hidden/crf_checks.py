"""Comparisons that several exercises share, with notes in terms of tokens, labels and paths."""

from collections.abc import Callable, Sequence
from typing import Any

import crf_oracle as oracle
import numpy as np

from seqcheck import expect, fail, plain


def paths_table(emissions: np.ndarray, transitions: np.ndarray, paths: dict[str, Sequence[int]]) -> str:
    """Paths under their tokens, each with its score."""
    lines = [f"{'token':<10}" + "".join(f"{t:>3}" for t in range(len(emissions)))]
    for name, path in paths.items():
        score = oracle.path_score(emissions, transitions, path)
        lines.append(f"{name:<10}" + "".join(f"{label:>3}" for label in path) + f"   scores {score:g}")
    return "\n".join(lines)


def terms(emissions: np.ndarray, transitions: np.ndarray) -> str:
    """The scores that log Z sums over."""
    scores = oracle.all_scores(emissions, transitions)[1]
    listed = ", ".join(f"{score:g}" for score in sorted(scores, reverse=True)[:9])
    return f"The {len(scores)} paths score {listed}{', and so on' if len(scores) > 9 else ''}."


def if_short(emissions: np.ndarray, note: Callable[[], str]) -> Callable[[], str] | str:
    """A note that lays out paths, unless the sentence is too long for that."""
    return note if emissions.size <= 24 else f"The sentence has {len(emissions)} tokens."


def expect_best_path(path: Any, emissions: np.ndarray, transitions: np.ndarray) -> None:
    """Judge a path by its score, so that any of several tied paths passes."""
    path, (length, labels) = plain(path), emissions.shape
    if not isinstance(path, list) or len(path) != length or not all(label in range(labels) for label in path):
        note = f"The path should have one label from 0 to {labels - 1} for each token: {length} in all."
        fail(note, oracle.best_path(emissions, transitions), path)
    path = [int(label) for label in path]
    lowest = oracle.best_score(emissions, transitions) - oracle.tolerance(emissions, transitions)
    if oracle.path_score(emissions, transitions, path) < lowest:
        best = oracle.best_path(emissions, transitions)
        fail(
            if_short(emissions, lambda: paths_table(emissions, transitions, {"yours": path, "better": best})),
            best,
            path,
        )


def expect_table(actual: Any, expected: np.ndarray, atol: float, cell: str) -> None:
    """Compare two tables. `cell` describes the first wrong one, with {} for its row and its column."""

    def note() -> str:
        found = np.array(plain(actual), dtype=float)
        if found.shape != expected.shape:
            return f"The shape should be {expected.shape}, and yours is {found.shape}."
        row, column = np.argwhere(~np.isclose(found, expected, rtol=0, atol=atol))[0]
        values = f"It should be {expected[row, column]:.6g}, and yours is {found[row, column]:.6g}."
        return f"The first wrong cell is {cell.format(row, column)}. {values}"

    expect(actual, expected, note, rtol=0, atol=atol)


def expect_gradients(found: Sequence[np.ndarray], expected: Sequence[np.ndarray], atol: float) -> None:
    """Compare the gradients of one sentence's emissions and of the transitions."""
    expect_table(found[0], expected[0], atol, "the gradient of emissions[{}, {}]")
    expect_table(found[1], expected[1], atol * len(expected[0]), "the gradient of transitions[{}, {}]")
