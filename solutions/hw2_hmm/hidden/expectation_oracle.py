"""Posteriors and expected counts: from every path of a short sentence, and for a long one as a Markov chain."""

import crf_oracle
import numpy as np
from hmm_model import HMM, UNK
from hmm_oracle import column, enumerable, path_scores


def expectations(hmm: HMM, words: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The probability of each tag at each token, (T, L), and the expected count of each transition, (L, L)."""
    if not enumerable(hmm, words):
        emissions = np.array([column(hmm, word) for word in words])
        emissions[[0, -1]] += [hmm.log_start, hmm.log_stop]
        return crf_oracle.expected_counts(emissions, hmm.log_trans)
    scores = path_scores(hmm, words)  # One axis for each token.
    weights = np.exp(scores - scores.max())
    weights /= weights.sum()
    axes = list(range(len(words)))
    tokens = np.array([np.einsum(weights, axes, [t]) for t in axes])
    return tokens, sum((np.einsum(weights, axes, [t - 1, t]) for t in axes[1:]), np.zeros(hmm.log_trans.shape))


def reestimated(hmm: HMM, sentences: list[list[str]]) -> dict[str, np.ndarray]:
    """The tables after one step, as probabilities, by the names of their fields."""
    starts, following, emits = [], [], []
    for words in sentences:
        tokens, moves = expectations(hmm, words)
        is_word = [[known == (word if word in hmm.words else UNK) for known in hmm.words] for word in words]
        starts.append(tokens[0])
        following.append(np.column_stack([moves, tokens[-1]]))
        emits.append(tokens.T @ is_word)
    totals = (np.sum(counts, axis=0) for counts in (starts, following, emits))
    start, after, emit = (counts / counts.sum(axis=-1, keepdims=True) for counts in totals)
    return {"log_start": start, "log_trans": after[:, :-1], "log_stop": after[:, -1], "log_emit": emit}
