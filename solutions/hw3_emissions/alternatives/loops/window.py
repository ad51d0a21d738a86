"""Plain Python, one number at a time. The last of tied labels wins."""

import math

import numpy as np


def window_features(words, vocabulary):
    rows = []
    for position in range(len(words)):
        row = []
        for block, place in enumerate([position - 1, position, position + 1]):
            word = words[place] if 0 <= place < len(words) else "<edge>"
            if word not in vocabulary:
                word = "<unk>"
            row.append(block * len(vocabulary) + vocabulary[word])
        rows.append(tuple(row))
    return rows


def spelling_features(word):
    found = ["capital"] if word[0] != word[0].lower() else []
    found += ["digit" for character in word if "0" <= character <= "9"]
    for n in range(1, min(3, len(word)) + 1):
        found += [f"prefix={word[:n].lower()}", f"suffix={word[len(word) - n :].lower()}"]
    return frozenset(found)


class LogLinearTagger:
    def __init__(self, num_features, num_labels):
        self.num_labels = num_labels
        self.weights = np.zeros((num_labels, num_features))
        self.bias = np.zeros(num_labels)

    def scores(self, active):
        scores = np.zeros((len(active), self.num_labels))
        for n, features in enumerate(active):
            for k in range(self.num_labels):
                scores[n, k] = self.bias[k] + sum(self.weights[k, d] for d in features)
        return scores

    def predict(self, active):
        return [max(reversed(range(self.num_labels)), key=row.__getitem__) for row in self.scores(active)]

    def update(self, active, labels, rate):
        gradient = np.zeros_like(self.weights)
        for features, label, row in zip(active, labels, self.scores(active)):
            odds = [math.exp(score - max(row)) for score in row]
            for k in range(self.num_labels):
                error = ((k == label) - odds[k] / sum(odds)) / len(active)
                self.bias[k] += rate * error
                for d in features:
                    gradient[k, d] += error
        self.weights = self.weights + rate * gradient


def count_invalid(sequences):
    count = 0
    for labels in sequences:
        open_type = None
        for label in labels:
            prefix, _, kind = label.partition("-")
            if prefix == "I" and kind != open_type:
                count += 1
                break
            open_type = None if prefix == "O" else kind
    return count
