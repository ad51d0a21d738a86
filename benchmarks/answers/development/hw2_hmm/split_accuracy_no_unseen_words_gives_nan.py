# module=baseline.py exercise=split_accuracy bugs=1 kind=edge ta=0.85 bug=The mean of an empty group is NaN rather than 0.0 when there are no unseen or no known words.
import numpy as np


def split_accuracy(train, test, predicted):
    vocab = {w for s in train for w, _ in s}
    known, unseen = [], []
    for sent, guess in zip(test, predicted):
        for (w, t), g in zip(sent, guess):
            (known if w in vocab else unseen).append(t == g)
    return float(np.mean(known)), float(np.mean(unseen))  # BUG
