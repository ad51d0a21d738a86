"""The exercises that score and tag a sentence."""

import itertools
import math

import hmm_oracle as oracle
import numpy as np
from hmm_cases import (
    MANY,
    hard_case,
    impossible_cases,
    long_case,
    pick,
    random_case,
    random_model,
    sparse_cases,
    underdog_case,
    uniform_model,
    unseen_cases,
)
from hmm_checks import pair, product_text
from hmm_examples import strict_model
from hmm_model import log_sum_exp
from hmm_notes import aligned
from hmm_oracle import tolerance

from seqcheck import exercise, expect, fail, plain

SIZES = [(2, 2), (3, 2), (2, 3), (2, 7), (4, 5), (6, 3)]  # (tags, tokens)
TINY_SIZES = [(3, 1), (5, 1), (1, 1), (1, 3)]


def sized_cases(rng, sizes):
    return [hard_case(rng), *(random_case(rng, *size) for size in sizes)]


def check_joint(student, hmm, words, tags):
    def note():
        return f"{aligned(words, tags)}\nThe result is the log of the product of:\n{product_text(hmm, words, tags)}"

    expect(student.log_joint(hmm, words, tags), oracle.joint(hmm, words, tags), note, **tolerance(len(words)))


def check_joints(student, rng, cases):
    for hmm, words in cases:
        check_joint(student, hmm, words, pick(rng, hmm.tags, len(words)))
    hmm, words = random_case(rng, 4, 3)
    check_joint(student, hmm, words, hmm.tags[1:])


@exercise("log_joint", weight=4)
def test_joint_general(student, rng):
    """Random models, sentences and tags"""
    check_joints(student, rng, [random_case(rng, *size) for size in SIZES])


@exercise("log_joint", promises=True)
def test_joint_tiny(student, rng):
    """One word, one tag, and the arguments left unchanged"""
    check_joints(student, rng, [random_case(rng, *size) for size in TINY_SIZES])
    hmm, words = next(unseen_cases(rng))
    student.log_joint(hmm, words, hmm.tags[::-1])  # To catch "<unk>" written into the words.


@exercise("log_joint")
def test_joint_unseen(student, rng):
    """Unseen words"""
    check_joints(student, rng, unseen_cases(rng))


@exercise("log_joint")
def test_joint_zeros(student, rng):
    """Possible and impossible pairs in a model with zeros"""
    for words, tags in (("the dog", "DN"), ("dog", "N"), ("the barks", "DV"), ("the", "D"), ("the the", "DN")):
        check_joint(student, strict_model(), words.split(), list(tags))
    check_joints(student, rng, [])


@exercise("log_joint", at_most=0.7)
def test_joint_long(student, rng):
    """A sentence of 520 rare words"""
    check_joints(student, rng, [long_case(rng)])


def check_cells(trellis, hmm, words, combine):
    """The shape of the trellis, and its cells as far as the paths can be listed."""
    size = len(hmm.tags)
    widths = [len(row) if isinstance(row, list) else 0 for row in trellis] if isinstance(trellis, list) else None
    if widths != [size] * len(words):
        fail(f"The trellis should have a row per word and a column per tag: ({len(words)}, {size}).", actual=trellis)
    for t, scores in enumerate(oracle.prefix_scores(hmm, words[:8])):
        for k, cell in enumerate(combine(scores.reshape(-1, size), axis=0)):
            note = (
                f"With {combine.__name__}, the first wrong cell is [{t}, {k}]: the tag {hmm.tags[k]} on the last "
                f'word of "{" ".join(words[: t + 1])}". As a probability it should be {math.exp(cell):.4g}.'
            )
            expect(trellis[t][k], cell, note, **tolerance(len(words)))


def right_total(hmm, words, combine):
    if combine is np.min:
        return oracle.path_scores(hmm, words).min()
    return (oracle.best_score if combine is np.max else oracle.marginal)(hmm, words)


def check_recursion(student, cases, *combines, with_cells=True, with_total=True):
    for (hmm, words), combine in itertools.product(cases, combines):
        trellis, total = pair(student.value_recursion(hmm, words, combine), "(trellis, total)")
        expected, limits = right_total(hmm, words, combine), tolerance(len(words))
        if with_cells:
            check_cells(trellis, hmm, words, combine)
            expect(combine(trellis[-1] + hmm.log_stop), expected, "The trellis's last row is wrong.", **limits)
        if with_total:
            expect(total, expected, f"With {combine.__name__}, the total over complete paths is wrong.", **limits)


@exercise("value_recursion", weight=7, at_most=0.5)
def test_recursion_cells(student, rng):
    """Every cell of the trellis, with log_sum_exp and with np.max"""
    cases = [*(random_case(rng, *size) for size in SIZES[:5]), underdog_case(rng, 6, length=2)]
    check_recursion(student, cases, log_sum_exp, np.max, with_total=False)


@exercise("value_recursion", weight=7, at_most=0.5)
def test_recursion_total(student, rng):
    """The total alone, with log_sum_exp and with np.max"""
    check_recursion(student, sized_cases(rng, SIZES[:3]), log_sum_exp, np.max, with_cells=False)


@exercise("value_recursion", at_most=0.8, promises=True)
def test_recursion_tiny(student, rng):
    """One word, one tag, and the arguments left unchanged"""
    check_recursion(student, sized_cases(rng, TINY_SIZES), log_sum_exp, np.max)
    student.value_recursion(*next(unseen_cases(rng)), np.max)  # To catch "<unk>" written into the words.


@exercise("value_recursion", at_most=0.5)
def test_recursion_other(student, rng):
    """A third way to combine paths"""
    check_recursion(student, sized_cases(rng, SIZES[:2]), np.min)


@exercise("value_recursion", at_most=0.8)
def test_recursion_unseen(student, rng):
    """Unseen words"""
    check_recursion(student, unseen_cases(rng), log_sum_exp)
    check_recursion(student, [hard_case(rng)], np.max)


@exercise("value_recursion", at_most=0.8)
def test_recursion_zeros(student, rng):
    """Unreachable cells and impossible sentences"""
    combines = log_sum_exp, np.max, np.min
    check_recursion(student, [*sparse_cases(rng), (strict_model(), ["the", "barks", "dog"])], *combines)


@exercise("value_recursion", at_most=0.7)
def test_recursion_long(student, rng):
    """A sentence of 520 rare words"""
    check_recursion(student, [long_case(rng)], log_sum_exp, np.max)


def check_forward(student, cases):
    for hmm, words in cases:

        def note(hmm=hmm, words=words):
            if len(words) > 3:
                return f"The sentence has {len(words)} words. Its probability may be too small for a float."
            if len(hmm.tags) ** len(words) > 27:
                return f"The result is the log of the sum over all {len(hmm.tags) ** len(words)} paths."
            if oracle.marginal(hmm, words) == -math.inf:
                return f'Every path for "{" ".join(words)}" has probability 0.'
            paths = zip(itertools.product(hmm.tags, repeat=len(words)), np.exp(oracle.path_scores(hmm, words)).flat)
            table = aligned([*words, "P(words, tags)"], *([*tags, f"{p:.4g}"] for tags, p in paths if p))
            return f"The result is the log of the sum over these paths (any with probability 0 are left out):\n{table}"

        expect(student.forward(hmm, words), oracle.marginal(hmm, words), note, **tolerance(len(words)))


@exercise("forward", weight=5)
def test_forward_general(student, rng):
    """Random models, against the sum over every path"""
    check_forward(student, [*sized_cases(rng, SIZES), underdog_case(rng, 12)])


@exercise("forward")
def test_forward_paths(student, rng):
    """Every path counts: all 8 or 27 for three words, and one that starts far behind"""
    for size, paths in ((2, 8), (3, 27)):
        hmm, words = uniform_model(size), list("xyz")
        expect(student.forward(hmm, words), math.log(paths) + oracle.joint(hmm, words, list("AAA")))
    check_forward(student, [hard_case(rng), underdog_case(rng, 3, gap=45), underdog_case(rng, 40, length=2)])


@exercise("forward", at_most=0.8, promises=True)
def test_forward_tiny(student, rng):
    """One word, one tag, and the arguments left unchanged"""
    check_forward(student, sized_cases(rng, TINY_SIZES))
    student.forward(*next(unseen_cases(rng)))  # To catch "<unk>" written into the words.


@exercise("forward", weight=1.5)
def test_forward_unseen(student, rng):
    """Unseen words"""
    check_forward(student, unseen_cases(rng))


@exercise("forward", weight=1.5)
def test_forward_zeros(student, rng):
    """Unreachable tags and impossible sentences"""
    check_forward(student, [hard_case(rng), *sparse_cases(rng), *impossible_cases(rng)])


@exercise("forward", weight=2, at_most=0.7)
def test_forward_long(student, rng):
    """Sentences of up to 520 rare words"""
    check_forward(student, [long_case(rng), long_case(rng, -30, 40)])


def check_viterbi(student, cases, with_score=True):
    for hmm, words in cases:
        tags, score = pair(student.viterbi(hmm, words), "(tags, score)")
        best, limits = oracle.best_score(hmm, words), tolerance(len(words))
        if best == -math.inf:
            expect(score, best, f'This is the score. Every path for "{" ".join(words)}" has probability 0.')
            continue
        if not isinstance(tags, list) or len(tags) != len(words) or any(tag not in hmm.tags for tag in tags):
            fail(f"The path should be a list with one of {hmm.tags} for each word of {words}.", actual=tags)

        def better(hmm=hmm, words=words, tags=tags):
            if not oracle.enumerable(hmm, words):
                return "Your path is not the best one: these are the two paths' log joints."
            scores = oracle.path_scores(hmm, words)
            path = [hmm.tags[k] for k in np.unravel_index(scores.argmax(), scores.shape)]
            rows = [
                [name, *row, f"{math.exp(oracle.joint(hmm, words, row)):.4g}"]
                for name, row in (("yours", tags), ("better", path))
            ]
            return "Another path has a higher log joint.\n" + aligned(["", *words, "P(words, tags)"], *rows)

        def own(hmm=hmm, words=words, tags=tags):
            table = product_text(hmm, words, tags) if len(words) < 5 else f"  ({2 * len(words) + 1} factors)"
            return f"Your path will do, but its score should be the log of the product of:\n{table}"

        expect(oracle.joint(hmm, words, tags), best, better, **limits)
        if with_score:
            expect(score, best, own, **limits)


@exercise("viterbi", weight=8, at_most=0.5)
def test_viterbi_paths(student, rng):
    """The path alone, where greedy choices lose"""
    check_viterbi(student, [hard_case(rng, length, even_stop=True) for length in (3, 4, 5, 6)], with_score=False)
    check_viterbi(student, [underdog_case(rng, 6)], with_score=False)


@exercise("viterbi", weight=8, at_most=0.5)
def test_viterbi_scores(student, rng):
    """The score alone, where greedy choices lose"""
    for hmm, words in [*sized_cases(rng, SIZES[:4]), underdog_case(rng, 6)]:
        _, score = pair(student.viterbi(hmm, words), "(tags, score)")
        expect(score, oracle.best_score(hmm, words), "This is the score.", **tolerance(len(words)))


@exercise("viterbi", at_most=0.5)
def test_viterbi_general(student, rng):
    """Path and score on random models, against every path"""
    cases = [*sized_cases(rng, SIZES), underdog_case(rng, 12), underdog_case(rng, 33, length=2)]
    for last in range(3):  # The stop alone decides the last tag, and each tag has its turn.
        hmm, words = random_case(rng, 3, 3)
        stop = np.where(np.arange(3) == last, 0.5, 1e-7)
        hmm.log_trans += (np.log1p(-stop) - log_sum_exp(hmm.log_trans, axis=1))[:, None]
        hmm.log_stop = np.log(stop)
        cases.append((hmm, words))
    check_viterbi(student, cases)


@exercise("viterbi", at_most=0.8, promises=True)
def test_viterbi_tiny(student, rng):
    """One word, one tag, tied paths, and the arguments left unchanged"""
    alternating = uniform_model(2)  # A B A B ties with B A B A, but a mixture of the two is worse.
    alternating.log_trans, alternating.log_stop = np.log([[0.1, 0.7], [0.7, 0.1]]), np.log([0.2, 0.2])
    check_viterbi(
        student, [*sized_cases(rng, TINY_SIZES), (uniform_model(3), list("xyz")), (alternating, list("xyzx"))]
    )
    student.viterbi(*next(unseen_cases(rng)))  # To catch "<unk>" written into the words.


@exercise("viterbi", at_most=0.8)
def test_viterbi_unseen(student, rng):
    """Unseen words"""
    check_viterbi(student, [hard_case(rng), *unseen_cases(rng)])


@exercise("viterbi", at_most=0.8)
def test_viterbi_zeros(student, rng):
    """Unreachable tags and impossible sentences"""
    check_viterbi(student, [hard_case(rng), *sparse_cases(rng), *impossible_cases(rng)])


@exercise("viterbi", at_most=0.7)
def test_viterbi_long(student, rng):
    """A best path that starts far behind, a sentence of 520 rare words, and a score of -100,000"""
    check_viterbi(student, [hard_case(rng), underdog_case(rng, 3, gap=300), long_case(rng), long_case(rng, -670, 150)])


@exercise("viterbi", weight=0.5)
def test_viterbi_many_tags(student, rng):
    """A model with 260 tags"""
    check_viterbi(student, [hard_case(rng), underdog_case(rng, 260, length=2)])


def check_perplexity(student, hmm, sentences):
    scores = [oracle.marginal(hmm, words) for words in sentences]
    count = sum(map(len, sentences)) + len(sentences)
    table = aligned(("sentence", "log P"), *((" ".join(w), f"{score:.4f}") for w, score in zip(sentences, scores)))
    per_word = -sum(scores) / count
    rtol = tolerance(max(map(len, sentences)))["rtol"] * min(per_word, 50) + 1e-5
    note = f"{table}\nThe model makes {count} predictions here."
    expect(plain(student.perplexity(hmm, sentences)), math.exp(per_word), note, rtol=rtol)


def check_corpus(student, rng, lengths, extra=()):
    hmm = random_model(rng, 3)
    sentences = [[*pick(rng, hmm.words[:-1], length), *extra] for length in lengths]
    check_perplexity(student, hmm, sentences + sentences[: len(sentences) // 3])


@exercise("perplexity", weight=2, promises=True)
def test_perplexity_one(student, rng):
    """One sentence, with and without unseen words, and the arguments left unchanged"""
    check_corpus(student, rng, [1])
    check_corpus(student, rng, [5])
    check_corpus(student, rng, [2], ["zebra"])


@exercise("perplexity", weight=4)
def test_perplexity_pooled(student, rng):
    """Several sentences of unequal lengths, one of them repeated"""
    for lengths in ([1, 6], [2, 1, 5], [4, 1, 1, 3]):
        check_corpus(student, rng, lengths)


@exercise("perplexity", at_most=0.3)
def test_perplexity_many(student):
    """More than a thousand sentences are pooled"""
    sentences = [["the", "dog"]] * (MANY - 40) + [["the", "dog", "barks"]] * 40
    log_probability = (MANY - 40) * math.log(0.25) + 40 * math.log(0.75)
    expect(student.perplexity(strict_model(), sentences), math.exp(-log_probability / (3 * MANY + 40)), rtol=1e-4)


@exercise("perplexity")
def test_perplexity_impossible(student, rng):
    """An impossible sentence among possible ones"""
    check_perplexity(student, strict_model(), [["the", "dog"], ["dog", "the"], ["the", "dog", "barks"]])
    check_corpus(student, rng, [1, 4])


@exercise("perplexity", at_most=0.7)
def test_perplexity_long(student, rng):
    """Text whose probability is too small for a float"""
    hmm, words = long_case(rng)
    check_perplexity(student, hmm, [words[:2], words])
