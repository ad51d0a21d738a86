"""What an HMM can tell, and learn, from words that have no tags.

L is the number of tags, V of words (with "<unk>") and T of tokens. No function changes its arguments.

A sentence has from 1 to 600 words, and the model gives it a probability above 0. A word that is not in `hmm.words`
counts as "<unk>". A probability in a model is 0 or at least 1e-30. The precision of float32 is enough.

The examples use `toy`, the README's model, which is `toy_model()` in `tests/hmm_examples.py`.
"""

import numpy as np
from hmm import value_recursion
from hmm_model import HMM, UNK, log_sum_exp

### BEGIN SOLUTION


def _word_ids(hmm: HMM, words: list[str]) -> list[int]:
    return [hmm.word_index.get(word, hmm.word_index[UNK]) for word in words]


def _backward(hmm: HMM, emissions: np.ndarray) -> np.ndarray:
    """Cell [t, i] of the result, (T, L), is log P(the words after t, and then the stop | tag i at t)."""
    rows = [hmm.log_stop]
    for emission in reversed(emissions[1:]):
        departures = hmm.log_trans + emission + rows[-1]  # (L, L) as [from, to]
        rows.append(log_sum_exp(departures, axis=1))
    return np.array(rows[::-1])


### END SOLUTION


def posteriors(hmm: HMM, words: list[str]) -> np.ndarray:
    """Return a (T, L) array whose cell [t, j] is P(the tag at t is j | all the words, and the stop).

    These are probabilities, not logs, so each row sums to 1. They stay accurate for hundreds of words. It takes about
    T * L**2 steps, so it cannot try every path.

    >>> posteriors(toy, ["dogs", "fish"]).round(4).tolist()  # 0.9738 is (0.0048 + 0.0576) / 0.06408
    [[0.9738, 0.0262], [0.0936, 0.9064]]
    """
    ### BEGIN SOLUTION
    alpha, log_total = value_recursion(hmm, words, log_sum_exp)
    beta = _backward(hmm, hmm.log_emit[:, _word_ids(hmm, words)].T)
    return np.exp(alpha + beta - log_total)
    ### END SOLUTION


def baum_welch_step(hmm: HMM, sentences: list[list[str]]) -> HMM:
    """Return the model that one step of Baum-Welch makes from `hmm` and from 1 to 200 sentences without tags.

    Count the starts, transitions, stops and emissions on every path of every sentence, and weigh each path by its
    probability under `hmm`, given that sentence. Add these expected counts up over the sentences. Then divide, with no
    smoothing, so that each distribution sums to 1. What follows a tag is one distribution: L tags or the stop.

    The result has the same `tags` and `words`, and its tables are NumPy arrays of natural logs. What is never counted
    gets `-inf`. Every tag has an expected count of at least 1e-9. The result stays accurate for hundreds of words.
    A sentence takes about T * L**2 steps, so it cannot try every path.

    >>> new = baum_welch_step(toy, [["dogs", "fish"]])
    >>> np.exp(new.log_start).round(4).tolist(), np.exp(new.log_stop).round(4).tolist()
    ([0.9738, 0.0262], [0.0877, 0.9719])
    """
    ### BEGIN SOLUTION
    starts, stops = np.zeros(len(hmm.tags)), np.zeros(len(hmm.tags))  # (L)
    moves, emits = np.zeros(hmm.log_trans.shape), np.zeros(hmm.log_emit.shape)  # (L, L) and (L, V)
    for words in sentences:
        ids = _word_ids(hmm, words)
        emissions = hmm.log_emit[:, ids].T  # (T, L)
        alpha, log_total = value_recursion(hmm, words, log_sum_exp)
        beta = _backward(hmm, emissions)

        tokens = np.exp(alpha + beta - log_total)  # (T, L): the posteriors
        starts += tokens[0]
        stops += tokens[-1]
        for word, token in zip(ids, tokens):
            emits[:, word] += token
        for before, after in zip(alpha[:-1], emissions[1:] + beta[1:]):
            moves += np.exp(before[:, None] + hmm.log_trans + after - log_total)

    visits = emits.sum(axis=1)  # (L): each visit to a tag emits one word, and then moves on or stops
    with np.errstate(divide="ignore"):  # log 0 is meant to be -inf
        log_start, log_stop = np.log(starts / len(sentences)), np.log(stops / visits)
        log_trans, log_emit = np.log(moves / visits[:, None]), np.log(emits / visits[:, None])
    return HMM(hmm.tags, hmm.words, log_start, log_trans, log_stop, log_emit)
    ### END SOLUTION
