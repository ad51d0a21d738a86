"""NumPy throughout. The alphabetically first of tied tags wins."""

import numpy as np


def most_frequent_tags(sentences):
    words, tags = np.concatenate(sentences).T

    def commonest(items):
        names, counts = np.unique(items, return_counts=True)
        return names[counts.argmax()]

    return {"<unk>": commonest(tags)} | {word: commonest(tags[words == word]) for word in np.unique(words)}


def split_accuracy(train, test, predicted):
    known = np.isin([word for sentence in test for word, _ in sentence], np.concatenate(train)[:, 0])
    right = np.array([a[1] == b for sentence, tags in zip(test, predicted) for a, b in zip(sentence, tags)])
    return tuple(right[part].mean(dtype=np.float32) if part.any() else 0.0 for part in (known, ~known))
