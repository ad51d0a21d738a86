"""Searching the list for each word's first piece."""


def align_labels(word_ids, word_labels):
    labels = [-100] * len(word_ids)
    for word, label in enumerate(word_labels):
        if word in word_ids:
            labels[word_ids.index(word)] = label
    return labels


def labels_to_words(word_ids, piece_labels):
    return [piece_labels[word_ids.index(word)] for word in sorted(set(word_ids) - {None})]
