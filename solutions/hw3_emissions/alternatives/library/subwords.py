"""Runs of equal word ids, and one function built on the other."""

from itertools import groupby


def align_labels(word_ids, word_labels):
    labels = []
    for word, pieces in groupby(word_ids):
        labels += [-100 if word is None else word_labels[word]] + [-100] * (len(list(pieces)) - 1)
    return labels


def labels_to_words(word_ids, piece_labels):
    words = 1 + max((word for word in word_ids if word is not None), default=0)
    return [label for label, mark in zip(piece_labels, align_labels(word_ids, [0] * words)) if mark == 0]
