"""Whole arrays at once. The tagger hands the features that a batch uses to `gradient_step`."""

import re

import numpy as np
from logistic import gradient_step
from scipy.sparse import csr_array


def window_features(words, vocabulary):
    edge = vocabulary["<edge>"]
    ids = np.array([edge] + [vocabulary[word if word in vocabulary else "<unk>"] for word in words] + [edge])
    return list(np.stack([ids[:-2], ids[1:-1], ids[2:]], axis=1) + len(vocabulary) * np.arange(3))


def spelling_features(word):
    lower = word.lower()
    flags = {"capital": word[:1].isupper(), "digit": re.search("[0-9]", word)}
    affixes = {f"{side}={text}" for n in (3, 2, 1) for side, text in [("prefix", lower[:n]), ("suffix", lower[-n:])]}
    return affixes | {name for name, holds in flags.items() if holds}


class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.weights = np.zeros((num_labels, num_features), np.float32)
        self.bias = np.zeros(num_labels, np.float32)

    def compact(self, active):
        used, columns = np.unique(np.array([d for features in active for d in features], int), return_inverse=True)
        ends = np.cumsum([0, *map(len, active)])
        return used, csr_array((np.ones(len(columns), np.float32), columns, ends), (len(active), len(used)))

    def scores(self, active):
        used, inputs = self.compact(active)
        return (inputs @ self.weights[:, used].T + self.bias).astype(np.float32)

    def predict(self, active):
        return list(np.argmax(self.scores(active), 1))

    def update(self, active, labels, rate):
        used, inputs = self.compact(active)
        step = gradient_step(self.weights[:, used], self.bias, inputs.toarray(), np.array(labels), rate)
        self.weights[:, used], self.bias = step


def count_invalid(sequences):
    def is_valid(labels):
        return all(
            t > 0 and labels[t - 1] in (label, "B" + label[1:]) for t, label in enumerate(labels) if label[0] == "I"
        )

    return np.sum([not is_valid(labels) for labels in sequences], dtype=int)
