"""The exercises that count: the baseline, its score, and fitting."""

import math
from collections import Counter

import pytest
from hmm_cases import LONGEST, MANY, pick, random_corpus, some
from hmm_checks import FIELDS, check_estimates, corpus_text, pair
from hmm_model import UNK
from hmm_notes import aligned

from seqcheck import exercise, expect, fail, plain


def check_baseline(table, sentences, unseen=True):
    table, tokens = plain(table), [token for sentence in sentences for token in sentence]
    intro = f"Training data:\n{corpus_text(sentences)}\n"
    words = sorted({word for word, _ in tokens}) + [UNK] * unseen
    if not isinstance(table, dict) or {*table} - {UNK} != {*words} - {UNK}:
        fail(f'{intro}The result should be a dict whose keys are the training words and "<unk>".', actual=table)
    for word in words:
        tally = Counter(tag for other, tag in tokens if word in (other, UNK))
        best = [tag for tag in tally if tally[tag] == max(tally.values())]
        if table.get(word) not in best:
            fail(f'{intro}The tag of "{word}" comes from the counts {dict(tally)}.', best[0], table.get(word))


def contested_corpus(rng):
    """Each tag wins some word, without being the first or the last that the word has."""
    tags = some(rng, ["ADJ", "NOUN", "VERB"], 3)
    return random_corpus(rng) + [
        [(word, tag) for tag in [tags[i - 1], *[tags[i]] * 3, tags[i - 2]]] for i, word in enumerate(["x", "X", "y"])
    ]


@exercise("most_frequent_tags", weight=3)
def test_baseline_words(student, rng):
    """Ambiguous words, tied tags, and words that differ only in case"""
    for _ in range(3):
        sentences = contested_corpus(rng)
        check_baseline(student.most_frequent_tags(sentences), sentences, unseen=False)


@exercise("most_frequent_tags", weight=2, at_most=0.4)
def test_baseline_unseen(student, rng):
    """The tag for "<unk>", when one tag has the most tokens and another the most words"""
    for often, varied in (("N", "V"), ("V", "N")):
        sentences = [[(f"w{i}", varied)] for i in range(30)] + contested_corpus(rng)
        sentences.insert(15, [("of", often)] * 60 + [("of", varied)])
        check_baseline(student.most_frequent_tags(sentences), sentences)
    sentences = [[("of", "P")] * 6, [(word, "N") for word in "abcdefg"], [("of", "X")]]
    check_baseline(student.most_frequent_tags(sentences), sentences)


@exercise("most_frequent_tags", promises=True)
def test_baseline_edges(student, rng):
    """A corpus of one token, and the sentences left unchanged"""
    for sentences in (contested_corpus(rng), [[("go", "V")]]):
        check_baseline(student.most_frequent_tags(sentences), sentences, unseen=False)


@exercise("most_frequent_tags", weight=0.5, at_most=0.5)
def test_baseline_many(student):
    """More than a thousand sentences, of which the last decides"""
    sentences = [[("fly", "N")], [("fly", "V")]] * (MANY // 2) + [[("fly", "N")], [("bank", "N")] * LONGEST]
    sentences[-1] += [("fly", "V"), ("fly", "V"), ("can", "V")]
    check_baseline(student.most_frequent_tags(sentences), sentences, unseen=False)


def check_split(student, rng, known, unseen, recase=False, part=slice(None)):
    """Build a test set with given (right, wrong) counts of known and of unseen tokens."""
    train = [[("the", "D"), ("Bank", "N")], [("can", "V")]]
    new = ["The", "bank"] if recase else ["yak", "emu"]
    rows = []
    for words, (right, wrong) in ((["can", "the", "Bank"], known), (new, unseen)):
        for i, tag in enumerate(pick(rng, ["N", "V"], right + wrong)):
            rows.append((words[i % len(words)], tag, tag if i < right else "D"))
    rows = [rows[i] for i in rng.permutation(len(rows))]
    parts = [part for part in (rows[:1], rows[1:4], rows[4:]) if part]
    test, predicted = [[row[:2] for row in part] for part in parts], [[row[2] for row in part] for part in parts]
    expected = [right / max(right + wrong, 1) for right, wrong in (known, unseen)]
    table = aligned(*zip(("word", "gold", "predicted"), *rows))
    note = f"Training data:\n{corpus_text(train)}\nThe test tokens of all sentences:\n{table}"
    result = pair(student.split_accuracy(train, test, predicted), "(known, unseen)")
    expect(result[part], expected[part], note)


@exercise("split_accuracy", weight=6, at_most=0.45)
@pytest.mark.parametrize("part", [slice(0, 1), slice(1, 2)], ids=["known", "unseen"])
def test_split_pooled(student, rng, part):
    """One accuracy alone, on sentences of unequal lengths with repeated words ({id})"""
    for _ in range(4):
        check_split(student, rng, (int(rng.integers(5, 12)), 3), (2, int(rng.integers(3, 9))), part=part)
    check_split(student, rng, (4, 0), (3, 0), part=part)


@exercise("split_accuracy", weight=0.5, at_most=0.4)
def test_split_many(student):
    """More than a thousand sentences are pooled"""
    train = [[("the", "D")]] * MANY + [[("can", "V")]]
    test = [[("the", "D"), ("yak", "N")]] * MANY + [[("can", "V"), ("emu", "N")] * 10] * 40
    predicted = [["D", "V"]] * MANY + [["N", "N"] * 10] * 40
    expect(student.split_accuracy(train, test, predicted), (MANY / (MANY + 400), 400 / (MANY + 400)))


@exercise("split_accuracy", promises=True)
def test_split_case(student, rng):
    """Test words that differ from training words only in case, and the arguments left unchanged"""
    check_split(student, rng, (int(rng.integers(5, 12)), 2), (2, 5), recase=True)


@exercise("split_accuracy")
def test_split_empty(student, rng):
    """No known words, no unseen words, or no right answers"""
    for known, unseen in (((5, 2), (0, 0)), ((0, 0), (2, 7)), ((0, 3), (0, 2)), ((4, 3), (1, 2))):
        check_split(student, rng, known, unseen)


def check_arrays(hmm):
    for field in FIELDS[2:]:
        if not hasattr(getattr(hmm, field), "shape"):
            fail(f"`{field}` should be a NumPy array.")


def check_fit(student, rng, alphas, fields):
    for size, alpha in enumerate(alphas, 2):
        sentences = random_corpus(rng, size)
        check_estimates(student.fit_hmm(sentences, alpha), sentences, alpha, fields, exact_zeros=False)


@exercise("fit_hmm", weight=2)
def test_fit_names(student, rng):
    """The order of tags and words, and start probabilities with and without smoothing"""
    check_fit(student, rng, (0.0, 1.0, 0.3), ("tags", "words", "log_start"))


@exercise("fit_hmm", weight=2, at_most=0.35)
def test_fit_transitions(student, rng):
    """Transition and stop probabilities without smoothing"""
    check_fit(student, rng, (0.0, 0.0, 0.0), ("log_trans", "log_stop"))


@exercise("fit_hmm", weight=2, at_most=0.35)
def test_fit_emissions(student, rng):
    """Emission probabilities without smoothing"""
    check_fit(student, rng, (0.0, 0.0, 0.0), ("log_emit",))


@exercise("fit_hmm", weight=2)
def test_fit_smooth_transitions(student, rng):
    """Transition and stop probabilities with whole, fractional and tiny values of alpha"""
    check_fit(student, rng, (2, 0.1, float(rng.uniform(0.2, 0.9)), 0.001), ("log_trans", "log_stop"))


@exercise("fit_hmm", weight=2)
def test_fit_smooth_emissions(student, rng):
    """Emission probabilities with whole, fractional and tiny values of alpha"""
    check_fit(student, rng, (2, 0.1, float(rng.uniform(0.2, 0.9)), 0.001), ("log_emit",))


@exercise("fit_hmm", weight=0.5, at_most=0.4)
def test_fit_unseen_pairs(student):
    """With smoothing, a transition or an emission that was never seen gets a share"""
    hmm = student.fit_hmm([[("a", "A"), ("b", "B")], [("a", "A"), ("b", "B")]], 2.0)
    for field in ("log_trans", "log_emit"):
        probability = math.exp(getattr(hmm, field)[1][0])
        if not 0.1 < probability < 0.9:  # Loose, since the tests above judge the denominator.
            fail(
                f"`{field}[1][0]` has a count of 0, to which alpha is added. This is its probability.",
                0.25,
                probability,
            )


@exercise("fit_hmm", weight=0.5, at_most=0.5)
def test_fit_many(student, rng):
    """More than a thousand sentences, and one of 520 words"""
    sentences = [[("ha", "X")]] * MANY + [[("ho", "X")] * LONGEST, *random_corpus(rng)]
    check_estimates(student.fit_hmm(sentences, 0.0), sentences, 0.0, exact_zeros=False)


@exercise("fit_hmm", weight=2)
def test_fit_edges(student, rng):
    """One-token sentences, a single tag, a tag that only ends sentences, and counts in the hundreds"""
    ending = [[*sentence, (".", "PUNCT")] for sentence in random_corpus(rng)]
    single = [[token] for token in random_corpus(rng)[0]]
    for sentences in (ending, single + random_corpus(rng), single, [[("go", "V")]], [[("ha", "X")] * 300, *single]):
        for alpha in (0.0, 0.5):
            check_estimates(student.fit_hmm(sentences, alpha), sentences, alpha, exact_zeros=False)


@exercise("fit_hmm")
def test_fit_zeros(student, rng):
    """Without smoothing, a start, transition, stop or word that was never seen is exactly -inf"""
    sentences = [[("(", "OPEN"), *sentence] for sentence in random_corpus(rng)]
    check_estimates(student.fit_hmm(sentences, 0.0), sentences, 0.0)


@exercise("fit_hmm", promises=True)
def test_fit_interface(student, rng):
    """alpha is 0 by default, the tables are NumPy arrays, and the sentences are left unchanged"""
    sentences = random_corpus(rng)
    hmm = student.fit_hmm(sentences)
    check_estimates(hmm, sentences, 0.0, exact_zeros=False)
    check_arrays(hmm)
