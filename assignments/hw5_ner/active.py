# Generated from solutions/hw5_ner/active.py. Make changes there. [7c93ebb0]
"""Active learning: ask for labels where the CRF is least sure. `crf` is your own earlier module.

No function here changes its arguments. As in `crf`, emissions are (T, L), transitions are (L, L)
as [from, to], and there is no start or end score. T is from 1 to 300, so there can be far too
many paths to list. Every finite score lies between -1000 and 1000, and float32 is accurate enough.
"""

import math

import torch
from crf import log_partition, marginals, viterbi
from torch import Tensor


def least_confidence(emissions: Tensor, transitions: Tensor) -> float:
    """Return the probability, under the CRF, that its best path is not the right one.

    That is 1 minus the probability of the best path, as a plain number. Scores may be -inf,
    as long as some path is possible, and the tensors may require gradients.

    Example: with 2 words, 2 labels and all scores 0, each of the 4 paths has probability 0.25,
    so the result is 0.75.
    """
    raise NotImplementedError


def token_entropy(emissions: Tensor, transitions: Tensor) -> float:
    """Return the entropy of a word's label under the CRF, in nats, averaged over the words.

    The entropy of word t is -sum over labels y of p log p, where p is the marginal probability
    that word t has label y. A label with p = 0 adds nothing. The result is a plain number.
    Scores are finite, but may be so far apart that p rounds to 0, and the tensors may require
    gradients.

    Example: with any number of words, 2 labels and all scores 0, the result is log 2 = 0.6931.
    """
    raise NotImplementedError


def choose_sentences(uncertainty: list[float], lengths: list[int], labelled: list[int], budget: int) -> list[int]:
    """Choose which sentences of a pool to have labelled next, when each word costs 1.

    Sentence i has `uncertainty[i]`, which may be any finite number, and `lengths[i]` words, at
    least 1. `labelled` lists the indices that are labelled already, which are never chosen.
    Go through the others from the most uncertain to the least, the lower index first among
    equals. Choose each one that fits in what is left of `budget` (0 or more), and pass over
    each one that does not. Return the chosen indices in that order. The pool may be empty,
    or hold up to 1,200 sentences.

    Example: uncertainty [0.2, 0.9, 0.8, 0.7], lengths [2, 3, 4, 5], labelled [1] and a budget
    of 6 give [2, 0].
    """
    raise NotImplementedError
