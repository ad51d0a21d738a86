# Generated from solutions/hw2_hmm/untagged.py. Make changes there. [71ac36e7]
"""What an HMM can tell, and learn, from words that have no tags.

L is the number of tags, V of words (with "<unk>") and T of tokens. No function changes its arguments.

A sentence has from 1 to 600 words, and the model gives it a probability above 0. A word that is not in `hmm.words`
counts as "<unk>". A probability in a model is 0 or at least 1e-30. The precision of float32 is enough.

The examples use `toy`, the README's model, which is `toy_model()` in `tests/hmm_examples.py`.
"""

import numpy as np
from hmm import value_recursion
from hmm_model import HMM, UNK, log_sum_exp


def posteriors(hmm: HMM, words: list[str]) -> np.ndarray:
    """Return a (T, L) array whose cell [t, j] is P(the tag at t is j | all the words, and the stop).

    These are probabilities, not logs, so each row sums to 1. They stay accurate for hundreds of words. It takes about
    T * L**2 steps, so it cannot try every path.

    >>> posteriors(toy, ["dogs", "fish"]).round(4).tolist()  # 0.9738 is (0.0048 + 0.0576) / 0.06408
    [[0.9738, 0.0262], [0.0936, 0.9064]]
    """
    raise NotImplementedError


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
    raise NotImplementedError
