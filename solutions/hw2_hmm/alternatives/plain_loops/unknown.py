"""Counts the emissions again, cell by cell."""

import numpy as np
from hmm import fit_hmm


def word_classes(word):
    shape = "lower"
    if word[0].isupper():
        shape = "capital"
    if not word[0].isalpha():
        shape = "symbol"
    for character in word:
        if character.isdigit():
            shape = "digit"
    return ["<" + shape + ":" + word.lower()[-2:] + ">", "<" + shape + ">"]


def fit_class_hmm(sentences, alpha=0.0, rare=1):
    hmm = fit_hmm(sentences, alpha)
    words = [word for sentence in sentences for word, _ in sentence]
    emitted = []
    for sentence in sentences:
        for word, tag in sentence:
            emitted.append((word, tag))
            if words.count(word) <= rare:
                emitted += [(name, tag) for name in word_classes(word)]
    hmm.words = [*sorted({word for word, _ in emitted}), "<unk>"]
    counts = np.array([[emitted.count((word, tag)) + alpha for word in hmm.words] for tag in hmm.tags])
    hmm.log_emit = np.log(counts) - np.log(counts.sum(axis=1))[:, None]
    return hmm
