"""Inputs on which common mistakes give themselves away."""

import numpy as np
from hmm_examples import CORPUS, cycle_model, garden_model, model, rare_word_model, strict_model, toy_model
from hmm_model import log_sum_exp

from seqcheck import call, expect_unchanged, plain

GARDEN = ["old", "man", "boats"]
LONGER = ["old", "old", "boats", "man", "man"]
UNSEEN = ["old", "yachts", "Man", "boats"]
YAKS = ["yak"] * 100
# "run" is first an N, last an A, and mostly a V. V has the most tokens, and N the most words.
CONTESTED = [
    [("run", "N"), ("run", "V"), ("run", "V"), ("run", "V"), ("run", "A")],
    [("Run", "N"), ("old", "V"), ("old", "A"), ("old", "A"), ("cats", "N"), ("dogs", "N"), ("go", "V"), ("go", "V")],
]
TEST = [
    [("dogs", "N"), ("chase", "V")],
    [("Cod", "N"), ("eat", "V"), ("eat", "V"), ("dogs", "V"), ("cats", "N"), ("cats", "N"), ("cod", "N")],
]
# "Ann" and "ran" occur once, "cats" twice with one tag, and "fish" twice with two.
RARE = [[("Ann", "N"), ("ran", "V")], [("cats", "N"), ("fish", "V"), ("cats", "N")], [("fish", "N")]]


def tiny_alike(value):
    """Logs of very small probabilities, which stand in for 0 in many ways, all become one word."""
    if isinstance(value, list):
        return [tiny_alike(item) for item in value]
    return "tiny" if isinstance(value, float) and -np.inf < value < -9 else value


def fitted(name, fields, *args):
    """Some fields of a fitted model."""

    def probe(student):
        hmm = call(name, *args)(student)
        return tiny_alike(plain([getattr(hmm, field) for field in fields.split()]))

    return probe


def best_score(hmm, words):
    """Viterbi's score alone, for when the path is not unique."""
    return lambda student: call("viterbi", hmm, words)(student)[1]


def impossible(probe):
    """The score of an impossible sentence, with all stand-ins for -inf alike."""
    return lambda student: tiny_alike(plain(probe(student)))


def leaves_model(name, *args):
    """Whether a call leaves the model as it was."""

    def probe(student):
        expect_unchanged(getattr(student, name), garden_model(), GARDEN, *args)

    return probe


def sentences_of(hmm, max_length):
    """The different sentences that are drawn. In these models each is likely enough to turn up."""

    def probe(student):
        sentences = plain(student.sample(hmm, 300, max_length, np.random.default_rng(0)))
        return sorted({" ".join("/".join(token) for token in sentence) for sentence in sentences})

    return probe


def repeats(student):
    """Whether a seed gives the same sentences again, and whether another seed does."""
    first, again, other = (plain(student.sample(toy_model(), 60, 3, np.random.default_rng(s))) for s in (0, 0, 1))
    return first == again, first == other


TABLES = "tags words log_start log_trans log_stop log_emit"

PROBES = {
    "most_frequent_tags": [call("most_frequent_tags", CONTESTED), call("most_frequent_tags", CORPUS)],
    "split_accuracy": [
        call("split_accuracy", CORPUS, TEST, [["N", "V"], ["V", "V", "V", "N", "V", "V", "N"]]),
        call("split_accuracy", CORPUS, TEST, [["V", "N"], ["N", "V", "V", "V", "N", "N", "V"]]),
        call("split_accuracy", CORPUS, [[("dogs", "N"), ("fish", "N")]], [["N", "V"]]),
    ],
    "fit_hmm": [
        fitted("fit_hmm", TABLES, CORPUS, 0.0),
        fitted("fit_hmm", TABLES, CORPUS, 1.0),
        fitted("fit_hmm", TABLES, [[("go", "V"), ("Ann", "N")], *CORPUS], 0.5),
    ],
    "log_joint": [
        call("log_joint", garden_model(), GARDEN, ["A", "N", "V"]),
        call("log_joint", garden_model(), ["man", "old"], ["V", "A"]),
        call("log_joint", garden_model(), UNSEEN, ["A", "N", "V", "N"]),
        call("log_joint", rare_word_model(), YAKS, ["N"] * 100),
    ],
    "sample": [
        sentences_of(cycle_model(), 4),
        sentences_of(strict_model(), 5),
        sentences_of(model("AB", "ab", [0.6, 0.4], [[0, 0, 1]] * 2, [[0.6, 0.4, 0], [0, 0.4, 0.6]]), 3),
        repeats,
    ],
    "value_recursion": [
        call("value_recursion", garden_model(), GARDEN, np.max),
        call("value_recursion", garden_model(), GARDEN, log_sum_exp),
        call("value_recursion", garden_model(), ["man", "yachts"], np.max),
        call("value_recursion", garden_model(), ["old", "man"], np.min),
    ],
    "forward": [
        call("forward", garden_model(), GARDEN),
        call("forward", garden_model(), ["man", "old"]),
        call("forward", garden_model(), UNSEEN),
        call("forward", strict_model(), ["the", "dog", "barks"]),
        impossible(call("forward", strict_model(), ["dog", "the"])),
        call("forward", rare_word_model(), YAKS),
        leaves_model("forward"),
    ],
    "viterbi": [
        call("viterbi", garden_model(), GARDEN),
        call("viterbi", garden_model(), LONGER),
        call("viterbi", garden_model(), UNSEEN),
        call("viterbi", garden_model(), ["man", "old"]),
        call("viterbi", model("NV", "a", [0.4, 0.6], [[0.1, 0.1, 0.8]] * 2, [[0.9, 0.1], [0.2, 0.8]]), ["b", "a"]),
        impossible(best_score(strict_model(), ["dog", "the"])),
        best_score(rare_word_model(), YAKS),
        leaves_model("viterbi"),
    ],
    "perplexity": [
        call("perplexity", garden_model(), [GARDEN]),
        call("perplexity", garden_model(), [["man"], LONGER, GARDEN]),
        call("perplexity", strict_model(), [["the", "dog"], ["dog"]]),
    ],
    "word_classes": [
        call("word_classes", word) for word in ("Walking", "NASA", "eBay", "MP3", "1984", "#tags", "e-mail", "Émile")
    ],
    "fit_class_hmm": [fitted("fit_class_hmm", TABLES, RARE, 0.0, 1), fitted("fit_class_hmm", TABLES, RARE, 0.5, 2)],
}
