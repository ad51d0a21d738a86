"""Small models and a small corpus for the visible tests and the public cases."""

import numpy as np
from hmm_model import HMM, UNK

CORPUS = [
    [("dogs", "N"), ("fish", "V")],
    [("fish", "N"), ("eat", "V"), ("fish", "N")],
    [("eat", "V"), ("cod", "N")],
    [("dogs", "N"), ("eat", "V"), ("cod", "N"), ("fish", "N")],
]


def model(tags, words, start, moves, emit):
    """Build an HMM from probabilities. The last column of `moves` is the stop, and that of `emit` is "<unk>"."""
    with np.errstate(divide="ignore"):
        start, moves, emit = np.log(start), np.log(moves), np.log(emit)
    return HMM(list(tags), [*words, UNK], start, moves[:, :-1].copy(), moves[:, -1].copy(), emit)


def toy_model():
    """The model of the README."""
    moves = [[0.1, 0.6, 0.3], [0.5, 0.1, 0.4]]
    return model("NV", ["dogs", "fish"], [0.8, 0.2], moves, [[0.5, 0.4, 0.1], [0.1, 0.6, 0.3]])


def garden_model():
    """A model in which "old" looks like an adjective until the rest of "old man boats" arrives."""
    moves = [[0.1, 0.7, 0.1, 0.1], [0.05, 0.05, 0.6, 0.3], [0.2, 0.65, 0.1, 0.05]]
    emit = [[0.02, 0.03, 0.8, 0.15], [0.4, 0.3, 0.2, 0.1], [0.05, 0.6, 0.05, 0.3]]
    return model("ANV", ["boats", "man", "old"], [0.35, 0.55, 0.1], moves, emit)


def strict_model():
    """A model with zeros: its only sentences are "the dog" and "the dog barks"."""
    moves = [[0, 1, 0, 0], [0, 0, 0.75, 0.25], [0, 0, 0, 1]]
    return model("DNV", ["barks", "dog", "the"], [1, 0, 0], moves, [[0, 0, 1, 0], [0, 1, 0, 0], [1, 0, 0, 0]])


def cycle_model():
    """A model that leaves nothing to chance and never stops: "two three one two three one ..."."""
    moves = [[0, 1, 0, 0], [0, 0, 1, 0], [1, 0, 0, 0]]
    return model("ABC", ["one", "three", "two"], [0, 1, 0], moves, [[1, 0, 0, 0], [0, 0, 1, 0], [0, 1, 0, 0]])


def rare_word_model():
    """A model in which "yak" has probability 1e-30 under either tag, and a sentence stops with probability 0.2."""
    return model("NV", ["yak"], [0.6, 0.4], [[0.7, 0.1, 0.2], [0.5, 0.3, 0.2]], [[1e-30, 1]] * 2)


def chant_model():
    """A model in which a long run of "la" is still probable, and is best tagged N V V V ..."""
    return model("NV", ["la"], [0.9, 0.1], [[0.1, 0.8, 0.1], [0.05, 0.85, 0.1]], [[0.9, 0.1], [0.9, 0.1]])
