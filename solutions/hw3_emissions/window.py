"""A log-linear tagger that looks at a word, its two neighbours and its spelling."""

import numpy as np

EDGE = "<edge>"  # stands for the missing neighbour before the first word and after the last
UNKNOWN = "<unk>"  # stands for every word that is not in the vocabulary


def window_features(words: list[str], vocabulary: dict[str, int]) -> list[list[int]]:
    """Return, for each word, where the three ones are in its feature vector of length 3V.

    `vocabulary` numbers V words from 0 to V - 1, in any order. EDGE and UNKNOWN are two of them.
    The feature vector is three one-hot blocks of length V, end to end: the previous word, the word itself
    and the next word. Give the three indices in that order. Words are looked up exactly as they are
    spelt, capitals included. There may be over 1,000 words, and no words give [].
    The arguments are left unchanged.

    Example: with the vocabulary {"<edge>": 0, "<unk>": 1, "Alice": 2, "left": 3}, the words
    ["Alice", "Smith", "left"] give [[0, 6, 9], [2, 5, 11], [1, 7, 8]].
    """
    ### BEGIN SOLUTION
    size = len(vocabulary)
    ids = [vocabulary.get(word, vocabulary[UNKNOWN]) for word in [EDGE, *words, EDGE]]
    return [[ids[t], size + ids[t + 1], 2 * size + ids[t + 2]] for t in range(len(words))]
    ### END SOLUTION


def spelling_features(word: str) -> set[str]:
    """Return the names of the spelling features that a non-empty word has.

    "capital"   Its first character is an upper-case letter, in any alphabet.
    "digit"     It has a digit, anywhere.
    "prefix=p"  For each p that is the first 1, 2 or 3 characters of the word in lower case.
    "suffix=s"  For each s that is the last 1, 2 or 3 characters of the word in lower case.

    The whole of a short word counts as a prefix and as a suffix.

    Example: "B52s" gives {"capital", "digit", "prefix=b", "prefix=b5", "prefix=b52", "suffix=s",
    "suffix=2s", "suffix=52s"}, and "a" gives {"prefix=a", "suffix=a"}.
    """
    ### BEGIN SOLUTION
    features = set()
    if word[0].isupper():
        features.add("capital")
    if any(character.isdigit() for character in word):
        features.add("digit")
    lower = word.lower()
    for length in (1, 2, 3):
        features.add("prefix=" + lower[:length])
        features.add("suffix=" + lower[-length:])
    return features
    ### END SOLUTION


class LogLinearTagger:
    """A logistic distribution over L labels, for D features that are each 0 or 1, and nearly all 0.

    Its parameters are two float NumPy arrays, which start at zero and which a user may replace:
    `self.weights` (L, D) and `self.bias` (L). On window features D = 3V, so there are 3V * L + L of them.

    Every method takes `active`: for each of N >= 1 tokens, the list of its features that are 1. A list has
    distinct indices in any order, and may be empty; lists may differ in length and share features.
    D can be a million and N several thousand, so never spell out a token's whole feature vector.
    The arguments are left unchanged, and only `update` changes the tagger.

    Example: after `tagger = LogLinearTagger(3, 2)` and `tagger.update([[0, 2]], [1], 1.0)`, the weights are
    [[-0.5, 0, -0.5], [0.5, 0, 0.5]] and the bias is [-0.5, 0.5]. Then `tagger.scores([[0], []])` is
    [[-1, 1], [-0.5, 0.5]], and `tagger.predict([[0], []])` is [1, 1].
    """

    def __init__(self, num_features: int, num_labels: int) -> None:
        ### BEGIN SOLUTION
        self.weights = np.zeros((num_labels, num_features))
        self.bias = np.zeros(num_labels)
        ### END SOLUTION

    def scores(self, active: list[list[int]]) -> np.ndarray:
        """Return the raw scores (N, L): those that the logistic distribution has before its softmax."""
        ### BEGIN SOLUTION
        return np.array([self.weights[:, features].sum(axis=1) for features in active]) + self.bias
        ### END SOLUTION

    def predict(self, active: list[list[int]]) -> list[int]:
        """Return each token's most probable label. Of tied labels, any will do."""
        ### BEGIN SOLUTION
        return self.scores(active).argmax(axis=1).tolist()
        ### END SOLUTION

    def update(self, active: list[list[int]], labels: list[int], rate: float) -> None:
        """Move the parameters by one step of gradient ascent on the mean log-likelihood of these N tokens.

        `labels` has the right label of each token. Scores may be anywhere from -1000 to 1000.
        """
        ### BEGIN SOLUTION
        scores = self.scores(active)  # (N, L)
        expected = np.exp(scores - scores.max(axis=1, keepdims=True))
        expected /= expected.sum(axis=1, keepdims=True)
        steps = rate * (np.eye(len(self.bias))[labels] - expected) / len(active)  # (N, L)
        for features, step in zip(active, steps):
            self.weights[:, features] += step[:, None]  # a feature that is 0 has no gradient
        self.bias += steps.sum(axis=0)
        ### END SOLUTION


def count_invalid(sequences: list[list[str]]) -> int:
    """Return how many of the label sequences break the BIO rule at least once.

    Labels are "O", "B-X" and "I-X", where the type X is any non-empty text. The rule is that "I-X" directly
    follows "B-X" or "I-X" in its own sequence. An empty sequence is valid. There may be over 1,000
    sequences, or labels in one. The argument is left unchanged.

    Example: [["O", "I-PER", "O"], ["B-PER", "I-PER"], ["I-LOC", "I-ORG"]] gives 2.
    """
    ### BEGIN SOLUTION
    count = 0
    for labels in sequences:
        pairs = zip(["O", *labels], labels)
        count += any(label.startswith("I-") and previous not in ("B" + label[1:], label) for previous, label in pairs)
    return count
    ### END SOLUTION
