"""Sampling, graded by how often things happen.

Among n independent sentences, the number in which some event happens is binomial, whichever random numbers went where.
By Chernoff's bound, its share q strays so far from its probability p that n * KL(q, p) > c with chance at most
2 exp(-c). `check_sample` sets c so that this, summed over all its events, is FALSE_FAILURE. The graded tests below call
it 5 times on models that involve chance (5e-11); two seeds give the same 60 sentences with chance below 0.5**60; and
the visible tests add less than 3e-11. So a correct sampler loses points with probability below 1e-10.
"""

import math

import numpy as np
from hmm_cases import LONGEST, MANY, TAGS, WORDS, some
from hmm_examples import cycle_model, model

from seqcheck import exercise, expect, fail, plain

FALSE_FAILURE = 1e-11
EVENTS = [(0,), (2,), (0, 1), (0, 2), (0, 1, 2)]  # Which of a token's (tag, word, what follows) an event fixes.


def chances(hmm, max_length):
    """[position, tag, word, what follows]: the probability that a sentence has such a token."""
    emit, moves = np.exp(hmm.log_emit), np.exp(np.c_[hmm.log_trans, hmm.log_stop])
    tables, reach = [], np.exp(hmm.log_start)
    for position in range(max_length):
        if position == max_length - 1:
            moves = np.c_[np.zeros_like(hmm.log_trans), np.ones(len(hmm.tags))]
        tables.append(np.einsum("k,kv,kj->kvj", reach, emit, moves))
        reach = reach @ moves[:, :-1]
    return np.array(tables)


def tally(sentences, hmm, n, max_length):
    """The counts that go with `chances`, after checking the form of the result."""
    if not isinstance(sentences, list) or len(sentences) != n:
        fail(f"The result should be a list of {n} sentences.", actual=sentences)
    size = len(hmm.tags)
    found = np.zeros((max_length, size, len(hmm.words), size + 1))
    tokens = [[word, tag] for word in hmm.words for tag in hmm.tags]
    for sentence in sentences:
        if not isinstance(sentence, list) or not all(token in tokens for token in sentence):
            fail("A sentence should be a list of (word, tag), with the model's words and tags.", actual=sentence)
        if not 1 <= len(sentence) <= max_length:
            fail(f"A sentence should have at least 1 token and at most {max_length}.", actual=sentence)
        path = [*(hmm.tag_index[tag] for _, tag in sentence), size]
        for position, (word, _) in enumerate(sentence):
            found[position, path[position], hmm.word_index[word], path[position + 1]] += 1
    return found


def check_sample(student, rng, hmm, n, max_length):
    sentences = plain(student.sample(hmm, n, max_length, np.random.default_rng(rng.integers(2**32))))
    found, expected = tally(sentences, hmm, n, max_length), chances(hmm, max_length)
    limit = math.log(2 * len(EVENTS) * found.size / FALSE_FAILURE)  # No kind of event has more than `size` cases.
    phrases = [
        [f"has the tag {tag}" for tag in hmm.tags],
        [f'is "{word}"' for word in hmm.words],
        [*(f"is followed by the tag {tag}" for tag in hmm.tags), "is the last"],
    ]
    for position, event in ((position, event) for position in range(max_length) for event in EVENTS):
        others = tuple({0, 1, 2} - {*event})
        count, chance = found[position].sum(others), expected[position].sum(others)
        q, p = (np.clip(share, 1e-300, 1 - 1e-15) for share in (count / max(n, 1), chance))
        surprise = n * (q * np.log(q / p) + (1 - q) * np.log((1 - q) / (1 - p)))
        if surprise.max() > limit:
            cell = np.unravel_index(surprise.argmax(), surprise.shape)
            what = " and ".join(phrases[axis][index] for axis, index in zip(event, cell))
            note = f"In how many of {n} sentences is it true that token {position + 1} {what}? The model expects about"
            fail(f"{note} {n * chance[cell]:.0f}, and you have {count[cell]:.0f}. Chance cannot explain that gap.")


def relabelled(rng, start, moves, emit):
    """A model with random names, and its emission columns in a random order."""
    tags, words = sorted(some(rng, TAGS, len(start))), sorted(some(rng, WORDS, len(emit[0]) - 1))
    return model(tags, words, start, moves, rng.permutation(emit, axis=1))


def lopsided_model(rng):
    """Its rows differ so widely that drawing from a wrong one, or by wrong weights, moves some event a long way."""
    moves = [[0.03, 0.5, 0.07, 0.4], [0.1, 0.05, 0.75, 0.1], [0.45, 0.15, 0.1, 0.3]]
    emit = [[0.55, 0.35, 0.05, 0.05], [0.05, 0.1, 0.7, 0.15], [0.25, 0.05, 0.05, 0.65]]
    return relabelled(rng, [0.7, 0.1, 0.2], moves, emit)


@exercise("sample", weight=4, at_most=0.35)
def test_sample_frequencies(student, rng):
    """How often each tag, word, transition and stop occurs in 1,000 sentences"""
    check_sample(student, rng, lopsided_model(rng), 1000, 4)


@exercise("sample", weight=2)
def test_sample_first_token(student, rng):
    """The first tag and its word, with a length limit of 1"""
    check_sample(student, rng, lopsided_model(rng), 300, 1)


@exercise("sample", weight=2)
def test_sample_zeros(student, rng):
    """What has probability 0 never happens, and "<unk>" is drawn like any word"""
    moves, emit = [[0, 1, 0], [0.3, 0, 0.7]], [[0.5, 0, 0.5], [0, 1, 0]]
    check_sample(student, rng, relabelled(rng, [1, 0], moves, emit), 120, 5)
    check_sample(student, rng, model("X", "a", [1], [[0, 1]], [[0, 1]]), 3, 2)


@exercise("sample")
def test_sample_limits(student, rng):
    """Sentences cut at the length limit, and a request for none"""
    for n, max_length in ((1, 1), (0, 3), (3, 2), (2, int(rng.integers(25, 35)))):
        check_sample(student, rng, cycle_model(), n, max_length)
    check_sample(student, rng, lopsided_model(rng), 120, 2)


@exercise("sample", weight=0.5, at_most=0.7)
def test_sample_sizes(student, rng):
    """A sentence of 520 words, and more than a thousand sentences"""
    cycle = [("two", "B"), ("three", "C"), ("one", "A")] * LONGEST
    expect(student.sample(cycle_model(), 1, LONGEST, np.random.default_rng(0)), [cycle[:LONGEST]])
    check_sample(student, rng, cycle_model(), MANY, 1)


def check_seeds(student, hmm, seed, n):
    def draw(seed):
        return plain(student.sample(hmm, n, 2, np.random.default_rng(seed)))

    first = draw(seed)
    expect(draw(seed), first, "Two generators with the same seed gave different sentences.")
    if draw(seed + 1) == first:
        fail("Two generators with different seeds gave the same sentences.")


@exercise("sample", at_most=0.6, promises=True)
def test_sample_seeds(student, rng):
    """Equal seeds give equal sentences, other seeds give others, and the model is left unchanged"""
    check_seeds(student, lopsided_model(rng), int(rng.integers(2**32)), 60)
    check_sample(student, rng, lopsided_model(rng), 120, 2)
