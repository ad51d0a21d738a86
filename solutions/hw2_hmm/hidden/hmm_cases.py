"""Seeded models, sentences and corpora."""

import itertools
from collections.abc import Iterator

import numpy as np
from hmm_examples import model, strict_model
from hmm_model import HMM, UNK, Sentence
from hmm_oracle import path_scores, prefix_scores

# Some words sort before "<unk>" and some after it, and some differ only in case.
WORDS = [",", "1984", "Bank", "Fly", "The", "a", "bank", "can", "fly", "old", "run", "the", "well", "über"]
UNSEEN = ["BANK", "Old", "THE", "zebra", "0", "unk", UNK]
TAGS = ["ADJ", "B-LOC", "DET", "I-LOC", "NOUN", "O", "VERB", "X", "adv"]

Case = tuple[HMM, list[str]]
LONGEST = 520  # Words in a sentence: past every round limit, and within what the docstrings promise.
MANY = 1030  # Sentences in a corpus, likewise.


def pick(rng: np.random.Generator, items: list[str], count: int) -> list[str]:
    """`count` items, with repeats."""
    return [items[i] for i in rng.integers(len(items), size=count)]


def some(rng: np.random.Generator, items: list[str], count: int) -> list[str]:
    """`count` different items, in random order."""
    return [items[i] for i in rng.permutation(len(items))[:count]]


def shares(weights: np.ndarray) -> np.ndarray:
    return weights / weights.sum(axis=-1, keepdims=True)


def random_model(rng: np.random.Generator, size: int, zeros: float = 0.0) -> HMM:
    """A lopsided model with `size` tags and more words than tags. About `zeros` of its probabilities are 0."""

    def table(rows: int, columns: int) -> np.ndarray:
        weights = rng.random((rows, columns)) ** 2 + 0.02
        return shares(weights * ((rng.random((rows, columns)) >= zeros) | (weights == weights.max(1, keepdims=True))))

    tags = sorted(some(rng, TAGS, size))
    words = sorted(some(rng, WORDS, size + int(rng.integers(1, 4))))
    return model(tags, words, table(1, size)[0], table(size, size + 1), table(size, len(words) + 1))


def random_case(rng: np.random.Generator, size: int, length: int, zeros: float = 0.0) -> Case:
    hmm = random_model(rng, size, zeros)
    return hmm, pick(rng, hmm.words[:-1], length)


def hard_case(rng: np.random.Generator, length: int = 4, even_stop: bool = False) -> Case:
    """A case with one clearly best path, which is no palindrome and which no greedy rule finds."""
    while True:
        hmm, words = random_case(rng, 3, length)
        if even_stop:
            hmm.log_trans, hmm.log_stop = np.log(0.75 * shares(np.exp(hmm.log_trans))), np.log(np.full(3, 0.25))
        scores = path_scores(hmm, words)
        best = [int(k) for k in np.unravel_index(scores.argmax(), scores.shape)]
        prefixes = prefix_scores(hmm, words)
        stepwise: list[int] = []
        for prefix in prefixes:
            stepwise.append(int(prefix[tuple(stepwise)].argmax()))
        by_row = [int(prefix.argmax()) % 3 for prefix in prefixes]
        by_word = [int(hmm.log_emit[:, hmm.word_index[word]].argmax()) for word in words]
        second, first = np.sort(scores, axis=None)[-2:]
        greedy = any(best[:-1] == path[:-1] for path in (stepwise, by_row, by_word))
        if first - second > 0.01 and best != best[::-1] and not greedy:
            return hmm, words


def underdog_case(rng: np.random.Generator, size: int, gap: float = 3.0, length: int = 3) -> Case:
    """A case that pruning gets wrong: the best path trails the other tags by `gap`, as a log, until the last word.

    It starts in the last tag. Every other path then meets a step that costs more than the gap.
    """
    path = [size - 1, *rng.permutation(size - 1)[: length - 1]]
    start, moves, emit = (rng.uniform(0.8, 1, shape) for shape in (size, (size, size + 1), (size, length + 1)))
    penalty = np.exp(-gap - 4)
    start[path[0]] *= np.exp(-gap)
    for here, following in itertools.pairwise(path):
        moves[np.arange(size) != here, following] *= penalty
    emit[np.arange(size) != path[-1], length - 1] *= penalty
    words = sorted(some(rng, WORDS, length))
    return model([f"T{k:03}" for k in range(size)], words, shares(start), shares(moves), shares(emit)), words


def unseen_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Each kind of unseen word, and one in each position."""
    for number, word in enumerate(UNSEEN):
        hmm, words = random_case(rng, 3, 3)
        words[number % 3] = word
        yield hmm, words
    tables = (shares(rng.random(shape) + 0.1) for shape in (2, (2, 3), (2, 4)))
    yield model("NV", ["Fly", "bank", "old"], *tables), ["Fly", "Bank", "fly", "OLD"]


def sparse_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Possible sentences in models with zeros. In the first, no transition at all leads to one of the tags."""
    moves = shares(np.array([[0, 1, 1, 1]]) * (rng.random((3, 4)) + 0.1))
    yield model("ABC", "xyz", [0.7, 0.3, 0], moves, shares(rng.random((3, 4)) + 0.1)), list("xzyx")
    for length in (2, 3, 5):
        case = random_case(rng, 4, length, zeros=0.35)
        while path_scores(*case).max() == -np.inf:
            case = random_case(rng, 4, length, zeros=0.35)
        yield case


def impossible_cases(rng: np.random.Generator) -> Iterator[Case]:
    """Sentences ruled out by only the start, a transition, the stop, or an emission."""
    for text in ("dog barks", "the barks", "the", "the dog dog barks"):
        yield strict_model(), text.split()
    hmm, words = random_case(rng, 3, 3)
    with np.errstate(divide="ignore"):
        hmm.log_emit = np.log(shares(np.exp(hmm.log_emit) * (np.array(hmm.words) != UNK)))
    yield hmm, [words[0], "zebra", words[2]]


def long_case(rng: np.random.Generator, log_rarity: float = -6.0, length: int = LONGEST) -> Case:
    """A sentence too improbable for a float: each known word is made rarer by `log_rarity`."""
    hmm, words = random_case(rng, 3, length)
    hmm.log_emit[:, :-1] += log_rarity
    hmm.log_emit[:, -1] = np.log1p(-np.exp(hmm.log_emit[:, :-1]).sum(axis=1))
    return hmm, words


def uniform_model(size: int) -> HMM:
    """Every path is as good as every other."""
    return model(
        "ABC"[:size], "xyz", shares(np.ones(size)), shares(np.ones((size, size + 1))), np.full((size, 4), 0.25)
    )


def random_corpus(rng: np.random.Generator, size: int = 3, count: int = 8) -> list[Sentence]:
    """Sentences of skewed tags and ambiguous words, first met out of sorted order. One sentence occurs twice."""
    tags = sorted(some(rng, TAGS, size))
    skewed = [tag for weight, tag in enumerate(some(rng, tags, size), 1) for _ in range(weight)]
    words = ["the", "The", "1984", *some(rng, WORDS, size + 2)]
    sentences = [list(zip(words, itertools.cycle(reversed(tags))))]
    for length in rng.integers(2, 6, size=count):
        sentences.append(list(zip(pick(rng, words, length), pick(rng, skewed, length))))
    return [*sentences, list(sentences[-1])]
