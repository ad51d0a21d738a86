"""What a linear-chain CRF should compute, in float64 NumPy and by other routes than the reference solution.

Short sentences are settled by scoring every path. Longer ones go right to left, where the reference goes left to right.
Emissions are (T, L) and transitions (L, L) as [from, to]; lists, arrays and detached tensors all do.
"""

import functools
import itertools
from collections.abc import Callable, Sequence

import numpy as np
from numpy.typing import ArrayLike

MOST_PATHS = 1024


def _floats(values: ArrayLike) -> np.ndarray:
    return np.asarray(values, dtype=np.float64)


def _remembered(function: Callable[[ArrayLike, ArrayLike], float]) -> Callable[[ArrayLike, ArrayLike], float]:
    """Every submission of a class gets the same sentences, so the answer for a small one is worked out once."""

    @functools.lru_cache(maxsize=2000)
    def answer(*tables: tuple[bytes, tuple[int, ...]]) -> float:
        return function(*(np.frombuffer(data).reshape(shape) for data, shape in tables))

    @functools.wraps(function)
    def ask(emissions: ArrayLike, transitions: ArrayLike) -> float:
        rows, moves = _floats(emissions), _floats(transitions)
        if rows.size + moves.size > 1000:
            return function(rows, moves)
        return answer((rows.tobytes(), rows.shape), (moves.tobytes(), moves.shape))

    return ask


@functools.cache
def _paths(length: int, labels: int) -> np.ndarray:
    return np.array(list(itertools.product(range(labels), repeat=length)))


def path_score(emissions: ArrayLike, transitions: ArrayLike, path: Sequence[int]) -> float:
    """The score of one path."""
    rows, moves = _floats(emissions), _floats(transitions)
    emitted = sum(row[label] for row, label in zip(rows, path, strict=True))
    return float(emitted + sum(moves[pair] for pair in itertools.pairwise(path)))


def all_scores(emissions: ArrayLike, transitions: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Every path, (L^T, T), and the score of each."""
    rows, moves = _floats(emissions), _floats(transitions)
    paths = _paths(*rows.shape)
    return paths, rows[np.arange(len(rows)), paths].sum(1) + moves[paths[:, :-1], paths[:, 1:]].sum(1)


def suffixes(emissions: ArrayLike, transitions: ArrayLike, combine: np.ufunc) -> np.ndarray:
    """Cell [t, j] combines, by `np.maximum` or `np.logaddexp`, the paths from label j at token t to the end."""
    table, moves = _floats(emissions).copy(), _floats(transitions)
    for t in range(len(table) - 2, -1, -1):
        table[t] += combine.reduce(moves + table[t + 1], axis=1)
    return table


def _total(emissions: ArrayLike, transitions: ArrayLike, combine: np.ufunc) -> float:
    length, labels = np.shape(emissions)
    if labels**length <= MOST_PATHS:
        return float(combine.reduce(all_scores(emissions, transitions)[1]))
    return float(combine.reduce(suffixes(emissions, transitions, combine)[0]))


@_remembered
def best_score(emissions: ArrayLike, transitions: ArrayLike) -> float:
    """The highest score of any path."""
    return _total(emissions, transitions, np.maximum)


@_remembered
def log_z(emissions: ArrayLike, transitions: ArrayLike) -> float:
    """The log of the sum of exp(score) over all paths."""
    return _total(emissions, transitions, np.logaddexp)


def loss(emissions: ArrayLike, transitions: ArrayLike, path: Sequence[int]) -> float:
    """Minus the log probability of one path."""
    return log_z(emissions, transitions) - path_score(emissions, transitions, path)


def best_path(emissions: ArrayLike, transitions: ArrayLike) -> list[int]:
    """One of the best paths. Others may tie with it, so judge a student's path by its score."""
    table, moves = suffixes(emissions, transitions, np.maximum), _floats(transitions)
    path = [int(table[0].argmax())]
    for row in table[1:]:
        path.append(int((moves[path[-1]] + row).argmax()))
    return path


def path_counts(path: Sequence[int], labels: int) -> tuple[np.ndarray, np.ndarray]:
    """How often a path uses each emission, (T, L), and each transition, (L, L). This is the gradient of its score."""
    used = np.eye(labels)[list(path)]
    return used, used[:-1].T @ used[1:]


def expected_counts(emissions: ArrayLike, transitions: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """The mean of `path_counts` under the CRF: the gradient of log Z. Its first part is the marginals.

    The CRF is rewritten as a Markov chain with one transition matrix per token, and probability is pushed along it.
    At least one path must be possible.
    """
    table = suffixes(emissions, transitions, np.logaddexp)
    steps = _normalise(_floats(transitions) + table[1:, None, :])  # (T - 1, L, L): P(next label | this label)
    tokens = np.array(list(itertools.accumulate(steps, np.matmul, initial=_normalise(table[0]))))
    return tokens, np.einsum("ti,tij->ij", tokens[:-1], steps)


def _normalise(scores: np.ndarray) -> np.ndarray:
    """Softmax over the last axis, with zeros for a row that is all -inf."""
    totals = np.logaddexp.reduce(scores, axis=-1, keepdims=True)
    return np.exp(scores - np.where(np.isfinite(totals), totals, 0))


def bio_masks(labels: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
    """0 where BIO allows a first label, (L), or a transition, (L, L), and -inf where it does not."""

    def row(before: str) -> list[float]:
        continuation = "I" + before[1:] if before != "O" else None
        return [0.0 if label[0] != "I" or label == continuation else -np.inf for label in labels]

    return np.array(row("O")), np.array([row(before) for before in labels])


def constrain(
    emissions: ArrayLike, transitions: ArrayLike, constraints: tuple[ArrayLike, ArrayLike]
) -> tuple[np.ndarray, np.ndarray]:
    """Emissions and transitions with a (start, transitions) pair of constraints folded in."""
    rows = _floats(emissions).copy()
    rows[0] += _floats(constraints[0])
    return rows, _floats(transitions) + _floats(constraints[1])


@_remembered
def tolerance(emissions: ArrayLike, transitions: ArrayLike) -> float:
    """How far float32 rounding may move a score, a log Z or a marginal.

    Every token rounds a running total a few times. The total is at most `size`, and the errors add like a random walk.
    """
    rows, moves = (np.abs(np.where(np.isfinite(x), x, 0)) for x in (_floats(emissions), _floats(transitions)))
    size = rows.max(axis=1).sum() + (len(rows) - 1) * moves.max()
    return float(5e-5 + np.finfo(np.float32).eps * size * (4 + 2 * np.sqrt(len(rows))))
