"""A table of tests, and the classes as one-token sentences."""

from dataclasses import replace

import numpy as np
from hmm import fit_hmm


def word_classes(word):
    fits = {"digit": any(map(str.isdigit, word)), "symbol": not word[0].isalpha(), "capital": word[0].isupper()}
    shape = next((name for name in fits if fits[name]), "lower")
    return [f"<{shape}{ending}>" for ending in (":" + word[-2:].lower(), "")]


def fit_class_hmm(sentences, alpha=0.0, rare=1):
    tokens = np.concatenate(sentences)
    _, ids, counts = np.unique(tokens[:, 0], return_inverse=True, return_counts=True)
    more = [[(name, tag)] for word, tag in tokens[counts[ids] <= rare] for name in word_classes(word)]
    wide = fit_hmm(sentences + more, alpha)
    return replace(fit_hmm(sentences, alpha), words=wide.words, log_emit=wide.log_emit)
