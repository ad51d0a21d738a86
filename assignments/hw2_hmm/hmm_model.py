"""Given code: the tables of a hidden Markov model. Grading uses its own copy of this file."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

UNK = "<unk>"

Sentence = list[tuple[str, str]]  # (word, tag) for each token


@dataclass(eq=False)
class HMM:
    """A model with L tags and V words. The tables hold natural logs, so probability 0 is `-inf`.

    As probabilities, `log_start` sums to 1, each row of `log_emit` sums to 1, and each row of `log_trans` sums to 1
    together with that tag's `log_stop`.
    """

    tags: list[str]  # (L) sorted
    words: list[str]  # (V) sorted, then "<unk>", which stands for every other word
    log_start: np.ndarray  # (L) log P(the first tag is j)
    log_trans: np.ndarray  # (L, L) as [from, to]: log P(the next tag is j | this tag is i)
    log_stop: np.ndarray  # (L) log P(the sentence ends here | this tag is i)
    log_emit: np.ndarray  # (L, V) log P(the word is v | its tag is j)

    @cached_property
    def tag_index(self) -> dict[str, int]:
        """The position of each tag in `tags`, built on first use."""
        return {tag: position for position, tag in enumerate(self.tags)}

    @cached_property
    def word_index(self) -> dict[str, int]:
        """The position of each word in `words`, built on first use. Far quicker than searching the list."""
        return {word: position for position, word in enumerate(self.words)}


def log_sum_exp(values: ArrayLike, axis: int | None = None) -> np.ndarray:
    """Add probabilities that are held as logs: log(sum(exp(values))), without underflow and safe for `-inf`.

    As in `np.max`, `axis` is the axis that disappears, and None leaves one number.
    """
    return np.logaddexp.reduce(values, axis=axis)
