from math import inf, log

import numpy as np
from hmm_examples import CORPUS, chant_model, cycle_model, garden_model, rare_word_model, strict_model, toy_model
from hmm_model import log_sum_exp

from seqcheck import exercise, expect, expect_unchanged, fail, plain

GARDEN = ["old", "man", "boats"]
UNDERFLOW = "The probability is too small for a float, but its log is not."
CHANT = ["la"] * 40
TOO_MANY = "Listing every path cannot work for a real sentence. Share the work between paths, one word at a time."


def logs(probabilities):
    with np.errstate(divide="ignore"):
        return np.log(probabilities)


def pair(result):
    match plain(result):
        case [first, second]:
            return first, second
    fail("The result should be a pair.", actual=result)


def on_chant(function, *args):
    """The result for a sentence whose paths are too many to list."""
    try:
        return function(chant_model(), CHANT, *args)
    except MemoryError:
        fail(f"Your code ran out of memory. {TOO_MANY}")


def is_near(value, expected):
    return isinstance(value, float) and abs(value - expected) < 0.001


@exercise("fit_hmm", promises=True)
def test_fit_counts(student):
    """Without smoothing, probabilities are shares of counts"""
    hmm = student.fit_hmm(CORPUS)
    expect(hmm.tags, ["N", "V"], "This is `tags`.")
    expect(hmm.words, ["cod", "dogs", "eat", "fish", "<unk>"], "This is `words`.")
    expect(hmm.log_start, logs([3 / 4, 1 / 4]), "`log_start`: three of the four sentences start with N.")
    after = "N occurs 7 times: once before N, 3 times before V, and 3 times at the end of a sentence."
    expect(hmm.log_trans, logs([[1 / 7, 3 / 7], [3 / 4, 0]]), f"`log_trans`: {after}")
    expect(hmm.log_stop, logs([3 / 7, 1 / 4]), f"`log_stop`: {after}")
    emit = [[2 / 7, 2 / 7, 0, 3 / 7, 0], [0, 0, 3 / 4, 1 / 4, 0]]
    expect(hmm.log_emit, logs(emit), '`log_emit`: N is "cod" twice, "dogs" twice and "fish" 3 times.')


@exercise("fit_hmm")
def test_fit_smoothing(student):
    """With alpha = 0.5, every outcome gains half a count"""
    hmm = student.fit_hmm(CORPUS, 0.5)
    expect(hmm.log_start, logs([3.5 / 5, 1.5 / 5]), "`log_start`: 4 sentences, 2 outcomes.")
    expect(hmm.log_trans[0], logs([1.5 / 8.5, 3.5 / 8.5]), "`log_trans[0]`: 7 tokens of N, 3 outcomes.")
    expect(hmm.log_stop, logs([3.5 / 8.5, 1.5 / 5.5]), "`log_stop`: 7 tokens of N and 4 of V, 3 outcomes.")
    expect(hmm.log_emit[1], logs(np.array([0.5, 0.5, 3.5, 1.5, 0.5]) / 6.5), "`log_emit[1]`: 4 of V, 5 outcomes.")


@exercise("log_joint")
def test_joint_example(student):
    """The README's example: start, emit, move, emit, stop"""
    expect(student.log_joint(toy_model(), ["dogs", "fish"], ["N", "V"]), log(0.8 * 0.5 * 0.6 * 0.6 * 0.4))


@exercise("log_joint")
def test_joint_edges(student):
    """An unseen word is "<unk>", and an impossible pair is -inf"""
    expect(student.log_joint(toy_model(), ["cats", "fish"], ["V", "N"]), log(0.2 * 0.3 * 0.5 * 0.4 * 0.3))
    expect(student.log_joint(strict_model(), ["the"], ["D"]), -inf, "No sentence stops after D.")


@exercise("sample")
def test_sample_limit(student):
    """A model that never stops is cut at max_length"""
    sentence = [("two", "B"), ("three", "C"), ("one", "A"), ("two", "B")]
    expect(student.sample(cycle_model(), 2, 4, np.random.default_rng(0)), [sentence, sentence])


@exercise("sample")
def test_sample_shares(student):
    """Sentences come about as often as they should, and a seed repeats them"""
    # By Hoeffding's bound, a share of 400 is 0.18 away from its probability with chance below 1.2e-11.
    sentences = plain(student.sample(strict_model(), 400, 9, np.random.default_rng(0)))
    short = [["the", "D"], ["dog", "N"]]
    for sentence in sentences:
        if sentence not in (short, [*short, ["barks", "V"]]):
            fail('The only possible sentences are "the dog" and "the dog barks".', actual=sentence)
    expect(len(sentences), 400, "This is the number of sentences.")
    expect(sentences.count(short) / 400, 0.25, 'This is the share of "the dog", give or take 0.18.', atol=0.18)
    first, again = (student.sample(toy_model(), 20, 3, np.random.default_rng(1)) for _ in range(2))
    expect(again, first, "Two generators with the same seed gave different sentences.")


@exercise("value_recursion", promises=True)
def test_recursion_trellis(student):
    """The README's trellis, with np.max and with log_sum_exp"""
    for combine, last_row in [(np.max, [0.016, 0.144]), (log_sum_exp, [0.02, 0.1452])]:
        trellis, _ = pair(student.value_recursion(toy_model(), ["dogs", "fish"], combine))
        expect(trellis, logs([[0.4, 0.02], last_row]), f"This is the trellis, with {combine.__name__}.")


@exercise("value_recursion")
def test_recursion_total(student):
    """The README's total, with np.max and with log_sum_exp"""
    for combine, probability in [(np.max, 0.0576), (log_sum_exp, 0.06408)]:
        _, total = pair(student.value_recursion(toy_model(), ["dogs", "fish"], combine))
        expect(total, log(probability), f"This is the total, with {combine.__name__}.")


@exercise("value_recursion", weight=0.5, at_most=0.25)
def test_recursion_speed(student):
    """40 words have 2**40 paths, too many to try one by one"""
    trellis, total = pair(on_chant(student.value_recursion, np.max))
    best = log(0.9 * 0.8 * 0.85**38 * 0.9**40)
    if not is_near(total, best + log(0.1)):  # Either part shows that the recursion got through.
        expect(np.ravel(trellis)[-1], best, "The total is wrong, and so is this, the last cell.", atol=0.001)


@exercise("forward", promises=True)
def test_forward_example(student):
    """The README's example: the sum over four paths"""
    result = student.forward(toy_model(), ["dogs", "fish"])
    expect(result, log(0.0048 + 0.0576 + 0.0012 + 0.00048))


@exercise("forward")
def test_forward_edges(student):
    """An unseen word, a model with zeros, and an impossible sentence"""
    expect(student.forward(toy_model(), ["cats"]), log(0.8 * 0.1 * 0.3 + 0.2 * 0.3 * 0.4), '"cats" is "<unk>".')
    expect(student.forward(strict_model(), ["the", "dog", "barks"]), log(0.75), '"the dog barks" has one path.')
    expect(student.forward(strict_model(), ["dog", "the"]), -inf, '"dog the" has no path.')


@exercise("forward")
def test_forward_long(student):
    """A sentence of 12 very rare words"""
    # Whatever the tags, each word has probability 1e-30, and the sentence goes on 11 times and then stops.
    expected = 12 * log(1e-30) + 11 * log(0.8) + log(0.2)
    expect(student.forward(rare_word_model(), ["yak"] * 12), expected, UNDERFLOW, rtol=3e-5)


@exercise("forward", weight=0.5, at_most=0.25)
def test_forward_speed(student):
    """40 words have 2**40 paths, too many to try one by one"""
    note = "Whatever the tags, each word has probability 0.9, and the sentence goes on 39 times and then stops."
    expect(on_chant(student.forward), log(0.9**40 * 0.9**39 * 0.1), note, atol=0.001)


@exercise("viterbi", promises=True)
def test_viterbi_paths(student):
    """The path: the README's example, and a sentence whose best first tag only shows later"""
    expect(pair(student.viterbi(toy_model(), ["dogs", "fish"]))[0], ["N", "V"], "This is the path.")
    note = 'On its own "old" is best as A, but in "old man boats" the old are the ones who man the boats.'
    expect(pair(student.viterbi(garden_model(), GARDEN))[0], ["N", "V", "N"], note)


@exercise("viterbi")
def test_viterbi_scores(student):
    """The score, for the same two sentences"""
    expect(pair(student.viterbi(toy_model(), ["dogs", "fish"]))[1], log(0.0576), "This is the score of N V.")
    expect(pair(student.viterbi(garden_model(), GARDEN))[1], log(0.0030888), "This is the score of N V N.")


@exercise("viterbi")
def test_viterbi_edges(student):
    """An unseen word, a model with zeros, and an impossible sentence"""
    expect(student.viterbi(toy_model(), ["dogs", "bark"]), (["N", "V"], log(0.0288)), '"bark" is "<unk>".')
    expect(student.viterbi(strict_model(), ["the", "dog", "barks"]), (["D", "N", "V"], log(0.75)))
    expect(student.viterbi(strict_model(), ["dog", "the"])[1], -inf, 'This is the score. "dog the" has no path.')


@exercise("viterbi")
def test_viterbi_long(student):
    """A sentence of 12 very rare words"""
    expected = ["N"] * 12, log(0.6) + 12 * log(1e-30) + 11 * log(0.7) + log(0.2)
    expect(student.viterbi(rare_word_model(), ["yak"] * 12), expected, UNDERFLOW, rtol=3e-5)


@exercise("viterbi", weight=0.5, at_most=0.25)
def test_viterbi_speed(student):
    """40 words have 2**40 paths, too many to try one by one"""
    tags, score = pair(on_chant(student.viterbi))
    if not is_near(score, log(0.9 * 0.8 * 0.85**38 * 0.9**40 * 0.1)):  # Either part shows that the search got through.
        expect(tags, ["N"] + ["V"] * 39, "The score is wrong, and so is this, the path.")


@exercise("perplexity")
def test_perplexity_example(student):
    """Two words and a stop are three predictions"""
    expect(student.perplexity(toy_model(), [["dogs", "fish"]]), 0.06408 ** (-1 / 3))


@exercise("perplexity")
def test_perplexity_pooled(student):
    """Sentences are pooled, and an impossible one gives inf"""
    sentences = [["the", "dog"], ["the", "dog", "barks"]]
    note = "The sentences have probabilities 0.25 and 0.75, and take 7 predictions."
    expect(student.perplexity(strict_model(), sentences), (0.25 * 0.75) ** (-1 / 7), note)
    expect(student.perplexity(strict_model(), [*sentences, ["dog"]]), inf, '"dog" is impossible.')
