"""Stands in for your subwords.py in the visible tests. Only the experiment needs that module, so this does nothing."""

IGNORE = -100


def align_labels(word_ids, word_labels):
    raise RuntimeError("the stand-in for subwords.py cannot align labels")


def labels_to_words(word_ids, piece_labels):
    raise RuntimeError("the stand-in for subwords.py cannot align labels")
