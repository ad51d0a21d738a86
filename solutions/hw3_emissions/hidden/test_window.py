"""The oracles spell out what the exercises keep sparse or do in a loop: dense vectors, autograd, patterns."""

import re
import unicodedata

import numpy as np
import torch

from seqcheck import exercise, expect, expect_unchanged, fail, plain

WORDS = ["the", "The", "Oslo", "saw", "bank", ",", "Ada"]
STRANGERS = ["oslo", "Bank", "zebra"]


def shuffled(rng, items):
    return [items[index] for index in rng.permutation(len(items))]


def numbered(rng, words):
    """Neither special entry has the id 0 or 1, nor the last, and the dict is not in the order of its ids."""
    words = shuffled(rng, words)
    words[2:2] = shuffled(rng, ["<edge>", "<unk>"])
    return dict(shuffled(rng, [(word, index) for index, word in enumerate(words)]))


def check_window(student, words, vocabulary, places=slice(None)):
    entries = np.array(sorted(vocabulary, key=vocabulary.get))
    known = ["<edge>", *(word if word in vocabulary else "<unk>" for word in words), "<edge>"]
    windows = [known[t : t + 3] for t in range(len(words))]
    expected = [np.flatnonzero(np.array(window)[:, None] == entries) for window in windows]
    note = f"V is {len(entries)}. The windows are " + "; ".join(" ".join(window) for window in windows[:20])
    expect(student.window_features(list(words), dict(vocabulary))[places], expected[places], note)


@exercise("window_features", weight=3)
def test_window_inner(student, rng):
    """Words that have a neighbour on both sides"""
    for words in (WORDS[2:], list("abcdefgh")):
        words = [word.lower() for word in words]
        check_window(student, shuffled(rng, words), numbered(rng, words), slice(1, -1))


@exercise("window_features", at_most=0.7)
def test_window_long(student, rng):
    """A sentence of over 1,000 different words"""
    words = [f"w{number}" for number in range(1030)]
    vocabulary = numbered(rng, words)
    ids = np.array([vocabulary[word] for word in ["<edge>", *words, "<edge>"]])
    expected = np.lib.stride_tricks.sliding_window_view(ids, 3) + len(vocabulary) * np.arange(3)
    expect(student.window_features(words, vocabulary), expected)


@exercise("window_features", weight=3)
def test_window_known(student, rng):
    """Known words, some of them repeated, with vocabularies of several sizes"""
    for words in (["the", "saw", "bank"], ["a", "b", "c", "d", "e", "f"]):
        check_window(student, shuffled(rng, words * 2), numbered(rng, words))


@exercise("window_features", weight=3)
def test_window_unknown(student, rng):
    """Unknown words, and words that differ only in their capitals"""
    check_window(student, ["yak", *shuffled(rng, WORDS + STRANGERS), "emu"], numbered(rng, WORDS))


@exercise("window_features")
def test_window_short(student, rng):
    """Sentences of no, one and two words"""
    for words in ([], ["saw"], ["bank", "the"]):
        check_window(student, words, numbered(rng, WORDS))


@exercise("window_features", promises=True)
def test_window_unchanged(student, rng):
    """The result is right, and the sentence and vocabulary are left unchanged"""
    words, vocabulary = ["the", "zebra", "saw"], numbered(rng, WORDS)
    check_window(student, words, vocabulary)


def check_spelling(student, word, starting=""):
    """Only the features whose names begin with `starting` are compared."""
    lower = word.lower()
    cuts = [(lower[:cut], lower[cut:]) for cut in range(len(lower) + 1)]
    expected = {f"prefix={start}" for start, _ in cuts if 1 <= len(start) <= 3}
    expected |= {f"suffix={end}" for _, end in cuts if 1 <= len(end) <= 3}
    expected |= {"capital"} if unicodedata.category(word[0]) == "Lu" else set()
    expected |= {"digit"} if re.search(r"\d", word) else set()
    expected, actual = (
        sorted(name for name in names if name.startswith(starting))
        for names in (expected, student.spelling_features(word))
    )
    note = f"Missing: {sorted(set(expected) - set(actual))}. Not wanted: {sorted(set(actual) - set(expected))}."
    expect(actual, expected, note)


def letters(rng, length):
    return "".join(shuffled(rng, "abcdefghijklmnopqrstuvwxyz")[:length])


@exercise("spelling_features", weight=3)
def test_spelling_ordinary(student, rng):
    """Ordinary words in lower case"""
    for length in (4, 5, 9, 26):
        check_spelling(student, letters(rng, length))


@exercise("spelling_features", weight=2)
def test_spelling_flags(student, rng):
    """The features "capital" and "digit" of ordinary words, whatever their prefixes and suffixes"""
    stem = letters(rng, 4)
    for word in (stem, stem.title(), stem + "4", stem * 30 + "2"):
        check_spelling(student, word, ("capital", "digit"))


@exercise("spelling_features")
def test_spelling_short(student, rng):
    """Words of one, two and three letters"""
    for word in (letters(rng, 1), letters(rng, 1).upper(), letters(rng, 2), letters(rng, 3)):
        check_spelling(student, word)


@exercise("spelling_features", weight=2)
def test_spelling_capitals(student, rng):
    """Capitals in any place and alphabet, and words that start with no letter"""
    stem = letters(rng, 4)
    for word in (
        stem.title(),
        stem.upper(),
        "Mc" + stem.title(),
        "e" + stem.title(),
        "É" + stem,
        "Ж" + stem,
        "@" + stem.title(),
        "...",
    ):
        check_spelling(student, word)


@exercise("spelling_features")
def test_spelling_digits(student, rng):
    """Digits at the start, in the middle and at the end"""
    stem = letters(rng, 3)
    for word in ("1984", "7" + stem, stem + "0", stem.title() + "5" + stem, *(stem + digit for digit in "234689")):
        check_spelling(student, word)


def dense(active, features):
    vectors = torch.zeros(len(active), features, dtype=torch.float64)
    for vector, ones in zip(vectors, active):
        vector[ones] = 1
    return vectors


def draw_active(rng, lengths, features):
    return [rng.permutation(features)[:length].tolist() for length in lengths]


def make_tagger(student, weights, bias):
    tagger = student.LogLinearTagger(weights.shape[1], len(bias))
    tagger.weights, tagger.bias = weights.copy(), bias.copy()
    return tagger


def check_scores(student, weights, bias, active, predict=True):
    tagger = make_tagger(student, weights, bias)
    scores = dense(active, weights.shape[1]).numpy() @ weights.T + bias
    expect(expect_unchanged(tagger.scores, active), scores, "These are the scores, a row for each token.", atol=1e-5)
    labels = plain(expect_unchanged(tagger.predict, active)) if predict else scores.argmax(1)
    best = [np.flatnonzero(row > row.max() - 1e-5).tolist() for row in scores]
    if len(labels) != len(best) or any(label not in tied for label, tied in zip(labels, best)):
        fail(f"These are the predictions, where the scores are {scores.tolist()}.", [tied[0] for tied in best], labels)
    expect((tagger.weights, tagger.bias), (weights, bias), "Scoring or predicting changed (weights, bias).")


def check_updates(student, weights, bias, batches, rate, atol=1e-4):
    tagger = make_tagger(student, weights, bias)
    expected = [torch.tensor(weights), torch.tensor(bias)]
    for active, labels in batches:
        old = [parameter.detach().requires_grad_() for parameter in expected]
        scores = torch.nn.functional.linear(dense(active, weights.shape[1]), *old)
        torch.nn.functional.cross_entropy(scores, torch.tensor(labels)).backward()
        expected = [parameter - rate * parameter.grad for parameter in old]
        expect_unchanged(tagger.update, active, labels, rate)
        expect((tagger.weights, tagger.bias), expected, "These are (weights, bias) after the update.", 1e-6, atol)


@exercise("LogLinearTagger")
def test_tagger_start(student, rng):
    """Each new tagger has 3V * L + L parameters, all zero, and learns from there"""
    for words, labels in [(int(rng.integers(5, 20)), 7), (4, 3), (4, 3)]:
        tagger = student.LogLinearTagger(3 * words, labels)
        expect((tagger.weights, tagger.bias), (np.zeros((labels, 3 * words)), np.zeros(labels)))
        tagger.update([[1, words]], [2], 0.25)
        expect(tagger.scores([[words]]), [0.5 * (np.eye(labels)[2] - 1 / labels)])


@exercise("LogLinearTagger", weight=2)
def test_tagger_scores(student, rng):
    """Scores from known weights, for tokens with no features or up to 300"""
    for features, lengths in [(6, [3, 1, 0, 6]), (320, [300, 2])]:
        weights, bias = rng.integers(-8, 9, (3, features)) / 8, rng.normal(size=3)
        check_scores(student, weights, bias, draw_active(rng, lengths, features), predict=False)


@exercise("LogLinearTagger", weight=2)
def test_tagger_predictions(student, rng):
    """Predictions from known weights, for tokens with few, many or no features"""
    for labels, features, lengths in [(3, 12, [3, 3, 3, 3]), (5, 5, [1, 5, 0, 2, 4, 1, 1]), (4, 6, [2]), (2, 3, [0])]:
        weights, bias = rng.normal(size=(labels, features)), rng.normal(size=labels) - 9
        check_scores(student, weights, bias, draw_active(rng, lengths, features))
    check_scores(student, np.eye(4)[rng.permutation(4)], np.zeros(4), [[0], [1], [2], [3], [1, 2]])


@exercise("LogLinearTagger", weight=2)
def test_tagger_one_token(student, rng):
    """Several updates, each on one token"""
    batches = [(draw_active(rng, [3], 6), [int(label)]) for label in rng.permutation(4)]
    check_updates(student, rng.normal(size=(4, 6)), rng.normal(size=4), batches, rng.uniform(0.2, 0.8))


@exercise("LogLinearTagger", weight=4, at_most=0.45)
def test_tagger_batches(student, rng):
    """Updates on batches whose tokens share features and labels"""
    batches = [
        (draw_active(rng, n, 5), rng.integers(0, 3, len(n)).tolist()) for n in ([3] * 7, [4, 0, 1, 5, 2], [3] * 3)
    ]
    check_updates(student, rng.normal(size=(3, 5)), rng.normal(size=3), batches, rng.uniform(1.2, 2))


@exercise("LogLinearTagger")
def test_tagger_large(student, rng):
    """An update where scores are near 1000 and near -1000"""
    weights = np.array([[990, -990, 990], [990, -990, 0], [990, -990, -990]]) + rng.integers(-9, 9, (3, 3)) / 8
    check_updates(student, weights, np.zeros(3), [([[0], [1], [2]], [0, 1, 2])], 0.75, atol=1e-3)


@exercise("LogLinearTagger", at_most=0.45)
def test_tagger_sparse(student, rng):
    """A million features and 2,000 tokens"""
    count, features = 2000, 10**6
    active = (rng.integers(0, 250, (count, 2)) + 250 * rng.permutation(2 * count).reshape(count, 2)).tolist()
    labels = rng.permutation(count) % 2
    tagger = student.LogLinearTagger(features, 2)
    tagger.update(active, labels.tolist(), float(count))
    expect(tagger.scores(active[:9]), 2 * np.eye(2)[labels[:9]] - 1, atol=1e-3)  # each of two features moves by 1/2
    expect(tagger.predict(active), labels)


def check_invalid(student, sequences):
    valid = re.compile(r"(O;|B-([^;]+);(I-\2;)*)*")
    broken = [labels for labels in sequences if not valid.fullmatch("".join(f"{label};" for label in labels))]
    note = "Invalid: " + ("; ".join(" ".join(labels) for labels in broken) or "none")
    expect(student.count_invalid(sequences), len(broken), note)


def valid_labels(rng):
    parts = [["O"], ["B-PER"], ["B-LOC", "I-LOC"], ["B-PER", "I-PER", "I-PER"], ["B-ORG", "I-ORG"]]
    return [label for part in shuffled(rng, parts) for label in part]


@exercise("count_invalid", weight=3, promises=True)
def test_invalid_after_outside(student, rng):
    """Valid sequences among those with an I- label after O, once or twice"""
    for count in range(4):
        broken = [[*valid_labels(rng), *["O", "I-PER"] * (1 + n % 2)] for n in range(count)]
        check_invalid(student, shuffled(rng, broken + [valid_labels(rng) for _ in range(rng.integers(4, 8))]))


@exercise("count_invalid", weight=2, at_most=0.4)
def test_invalid_type_changes(student, rng):
    """An I- label after an entity of another type"""
    for first, second in [("PER", "LOC"), ("ORG", "PER")]:
        for start in ([f"B-{first}"], [f"B-{first}", f"I-{first}"]):
            check_invalid(student, [["O", *start, "O"], *[["O", *start, f"I-{second}"]] * int(rng.integers(2, 5))])


@exercise("count_invalid", at_most=0.7)
def test_invalid_long(student, rng):
    """Over 1,000 sequences, and an entity of over 1,000 tokens"""
    check_invalid(student, [["O", "B-PER"]] * 1020 + [["O", "I-PER"]] * int(rng.integers(2, 9)))
    entity = ["B-LOC", *["I-LOC"] * 1030]
    check_invalid(student, [entity, [*entity, "O", "I-LOC"]])


@exercise("count_invalid")
def test_invalid_awkward_types(student, rng):
    """Types of any spelling"""
    for first, second in [
        ("art-film", "art-book"),
        ("a-X", "b-X"),
        ("AB", "B"),
        ("O", "I"),
        ("aX", "bX"),
    ]:
        good, bad = [f"B-{first}", f"I-{first}"], f"I-{second}"
        check_invalid(student, [valid_labels(rng), good])
        check_invalid(student, [[good[0], bad], [*good, bad], ["O", good[1]], [*valid_labels(rng), *good]])


@exercise("count_invalid", weight=2)
def test_invalid_starts(student, rng):
    """An I- label at the start, whatever came before, and empty input"""
    good = [*valid_labels(rng), "B-PER"]
    for sequences in ([], [[]], [["I-LOC"]], [good, ["I-PER", "O"], [], ["I-PER", *good]]):
        check_invalid(student, sequences)
