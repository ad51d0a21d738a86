"""NumPy arrays and iterators, with NumPy scalars in the results."""

from itertools import chain, pairwise, takewhile

import numpy as np


def label_list(types):
    return ["O", *chain.from_iterable((f"B-{kind}", f"I-{kind}") for kind in types)]


def is_valid_transition(previous, label):
    return np.bool_(label[:2] != "I-" or (previous or "O")[2:] == label[2:])


def bio_encode(spans, seq_len):
    labels, cover = np.full(seq_len, "O", dtype=object), np.zeros(seq_len, dtype=int)
    for kind, start, end in spans:
        if start not in range(seq_len) or end not in range(start + 1, seq_len + 1):
            raise ValueError((kind, start, end))
        labels[start:end] = f"I-{kind}"
        labels[start] = f"B-{kind}"
        cover[start:end] += 1
    if (cover > 1).any():
        raise ValueError("overlap")
    return list(labels)


def bio_decode(labels):
    starts = np.flatnonzero([label[0] == "B" for label in labels])
    tails = [list(takewhile(f"I{labels[start][1:]}".__eq__, labels[start + 1 :])) for start in starts]
    return [(labels[start][2:], start, start + 1 + len(tail)) for start, tail in zip(starts, tails)]


def is_valid_sequence(labels):
    return np.all([is_valid_transition(*step) for step in pairwise(["O", *labels])])
