"""The tagger to beat, and a score that shows where a tagger goes wrong.

A corpus may have up to 2,000 sentences, and a sentence up to 600 words.
"""

from collections import Counter, defaultdict

from hmm_model import UNK, Sentence


def most_frequent_tags(sentences: list[Sentence]) -> dict[str, str]:
    """Map each training word to the tag that it has most often, and "<unk>" to the tag that the most tokens have.

    `sentences` holds at least one sentence, each a non-empty list of (word, tag), and never the word "<unk>".
    Case matters: "Fish" and "fish" are two words. Among tied tags any will do. The result has no other keys, and
    `sentences` is left unchanged.

    >>> most_frequent_tags([[("fish", "N"), ("fish", "V")], [("dogs", "N"), ("fish", "V"), ("cod", "N")]])
    {'fish': 'V', 'dogs': 'N', 'cod': 'N', '<unk>': 'N'}
    """
    ### BEGIN SOLUTION
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for sentence in sentences:
        for word, tag in sentence:
            counts[word][tag] += 1
    counts[UNK] = Counter(tag for sentence in sentences for _, tag in sentence)
    return {word: tags.most_common(1)[0][0] for word, tags in counts.items()}
    ### END SOLUTION


def split_accuracy(train: list[Sentence], test: list[Sentence], predicted: list[list[str]]) -> tuple[float, float]:
    """Return (accuracy on known words, accuracy on unseen words), each from 0 to 1.

    `predicted` holds one tag for each token of `test`. A word is known if it occurs in `train`, with any tag and in
    the same case. Each accuracy is pooled over all the test tokens of its kind, and is 0.0 if there are none.
    The arguments are left unchanged.

    >>> train = [[("dogs", "N"), ("fish", "V")]]
    >>> split_accuracy(train, [[("dogs", "N"), ("eat", "V"), ("fish", "N")]], [["N", "V", "V"]])
    (0.5, 1.0)
    """
    ### BEGIN SOLUTION
    vocabulary = {word for sentence in train for word, _ in sentence}
    known: list[bool] = []
    unseen: list[bool] = []
    for sentence, guesses in zip(test, predicted):
        for (word, tag), guess in zip(sentence, guesses):
            group = known if word in vocabulary else unseen
            group.append(guess == tag)
    known_accuracy = sum(known) / len(known) if known else 0.0
    unseen_accuracy = sum(unseen) / len(unseen) if unseen else 0.0
    return known_accuracy, unseen_accuracy
    ### END SOLUTION
