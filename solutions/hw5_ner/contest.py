"""An open exercise: the best tagger that you can train."""

### BEGIN SOLUTION
import random
from collections import defaultdict

import numpy as np


def _features(words: list[str], position: int) -> list[str]:
    """What a word and its neighbours are, how they end, and which of them have a capital."""
    padded = ["<s>", *words, "</s>"]
    before, word, after = window = padded[position : position + 3]
    capitals = [other[0].isupper() for other in window]
    return [
        "bias",
        f"word {word.lower()}",
        f"before {before.lower()}",
        f"after {after.lower()}",
        f"ending {word[-2:]} {capitals[1]}",
        f"capital {capitals[1]} {len(word)}",
        f"capitals {capitals}",
        f"lengths {len(before)} {len(word)} {len(after)}",
    ]


def _best_path(emissions: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Viterbi. The last row of `steps` scores the first label of a sentence."""
    scores, pointers = steps[-1] + emissions[0], []
    for row in emissions[1:]:
        candidates = scores[:, None] + steps[:-1]
        pointers.append(candidates.argmax(axis=0))
        scores = candidates.max(axis=0) + row
    path = [scores.argmax()]
    for back in reversed(pointers):
        path.append(back[path[-1]])
    return np.array(path[::-1])


### END SOLUTION


def best_tagger(
    labels: list[str], training: list[list[tuple[str, str]]], sentences: list[list[str]]
) -> list[list[str]]:
    """Train any tagger on `training`, and return its labels for each of `sentences`.

    `labels` are the BIO labels, with "O" first. A training sentence is a list of (word, label),
    and each of `sentences` is a list of words. No sentence is empty. The result has a list for
    each sentence, with one of `labels` for each word. You may change the arguments.

    Each of the three hidden tests makes up a language as `practice.py` does, gives you 500
    training sentences and 1,000 to label, and compares your strict entity F1 with a bar from
    `practice.BARS`. Work that misses the lowest bar earns nothing. The F1 in the test with the
    highest bar is the one that is ranked. Run `python practice.py` to see where you stand.

    The budget is 40 seconds of processor time for those three calls and the visible test's
    together. The grading machine may be slower than yours, so aim at 5 seconds a call. Seed
    any generator that you make, so that your score is the same each time.

    The visible test checks only the form of the result. Its sentences have at most two words
    and its types are PER and LOC, so that the stand-ins for your earlier modules can cope.

    Example: if "Ada" is always B-PER in training and "sings" is always O, the sentences
    `[["Ada", "sings"]]` should get `[["B-PER", "O"]]`.
    """
    ### BEGIN SOLUTION
    # An averaged perceptron with a margin: where a wrong path scores nearly as well as the gold one, move apart.
    epochs, margin = 8, 8.0
    ids: dict[str, int] = defaultdict(lambda: len(ids))

    def encode(words: list[str]) -> np.ndarray:
        return np.array([[ids[name] for name in _features(words, position)] for position in range(len(words))])

    examples = [(encode([word for word, _ in s]), np.array([labels.index(tag) for _, tag in s])) for s in training]
    inputs = [encode(words) for words in sentences]
    weights, steps = np.zeros((len(ids), len(labels))), np.zeros((len(labels) + 1, len(labels)))
    summed_weights, summed_steps = np.zeros_like(weights), np.zeros_like(steps)
    shuffler = random.Random(0)
    for _ in range(epochs):
        for rows, gold in shuffler.sample(examples, len(examples)):
            handicap = margin * np.eye(len(labels))[gold]
            rival = _best_path(weights[rows].sum(axis=1) - handicap, steps)
            for path, sign in ((gold, 1), (rival, -1)):
                np.add.at(weights, (rows, path[:, None]), sign)
                previous_tags = np.append(-1, path[:-1])
                np.add.at(steps, (previous_tags, path), sign)
        summed_weights += weights
        summed_steps += steps

    for after, label in enumerate(labels):
        for before, previous in enumerate([*labels, "O"]):
            if label.startswith("I-") and previous[2:] != label[2:]:
                summed_steps[before, after] = -np.inf
    paths = [_best_path(summed_weights[rows].sum(axis=1), summed_steps) for rows in inputs]
    return [[labels[tag] for tag in path] for path in paths]
    ### END SOLUTION
