"""What the public cases compare, and the notes that lay a wrong result beside the right one."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from seqcheck import plain

Note = Callable[[Any, Any], str]


def in_range(result: Any) -> str:
    """Whether a result overflowed at all. How it did depends on details that no hint is about."""
    parts = result if isinstance(result, tuple | list) else [result]
    return "finite" if all(np.isfinite(plain(part)).all() for part in parts) else "out of range"


def row_sums(_: Any, actual: Any) -> str:
    sums = np.exp(np.array(actual, dtype=float)).sum(axis=1).round(4).tolist()
    return f"The exponentials of each row should add up to 1. Yours add up to {sums}."


def weights_and_bias(about: str) -> Note:
    def note(expected: Any, actual: Any) -> str:
        def verdict(right: Any, found: Any) -> str:
            same = np.shape(found) == np.shape(right) and np.allclose(np.array(found, dtype=float), right, atol=1e-4)
            return "right" if same else "wrong"

        weights, bias = map(verdict, expected, actual)
        return f"{about} Your weights are {weights}, and your bias is {bias}."

    return note


def first_wrong_word(words: Sequence[str], size: int) -> Note:
    def note(expected: Any, actual: Any) -> str:
        if len(actual) != len(words):
            return f"There should be {len(words)} lists, one for each word."
        place = next(place for place, found in enumerate(actual) if found != expected[place])
        return f"V is {size}. The first wrong list is that of word {place}, `{words[place]}`."

    return note


def missing_features(expected: Any, actual: Any) -> str:
    return f"Missing: {sorted(set(expected) - set(actual))}. Not wanted: {sorted(set(actual) - set(expected))}."


def columns(**rows: Sequence[Any]) -> str:
    return "\n".join(f"{name:<9}" + "".join(f"{cell!s:>6}" for cell in row) for name, row in rows.items())


def under_pieces(word_ids: Sequence[int | None]) -> Note:
    return lambda expected, actual: columns(word_ids=word_ids, expected=expected, yours=actual)


def first_wrong_row(expected: Any, actual: Any) -> str:
    if len(actual) != len(expected):
        return f"There should be {len(expected)} lists, one for each row of the batch."
    row = next(row for row, found in enumerate(actual) if found != expected[row])
    return f"Row {row} is wrong. Its mask keeps {len(expected[row])} of its positions."
