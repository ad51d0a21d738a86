import itertools
import math

import crf_cases as cases
import crf_oracle as oracle
import numpy as np
import torch
from crf_checks import expect_table
from crf_examples import tensors

from seqcheck import exercise, expect, fail, plain


def random_hmm(rng, labels, zeros=0.0):
    """Probabilities: the start, the transitions, the stop and the emissions. About `zeros` of them are 0."""

    def rows(count, outcomes):
        weights = rng.random((count, outcomes)) + 0.05
        weights[(rng.random(weights.shape) < zeros) & (weights < weights.max(axis=1, keepdims=True))] = 0
        return weights / weights.sum(axis=1, keepdims=True)

    moves = rows(labels, labels + 1)
    return rows(1, labels)[0], moves[:, :-1], moves[:, -1], rows(labels, labels + 3)


def log_joint(hmm, words, path):
    """By the HMM's own story, one draw at a time."""
    start, trans, stop, emit = hmm
    draws = [start[path[0]], *(trans[step] for step in itertools.pairwise(path)), stop[path[-1]]]
    draws += [emit[label, word] for label, word in zip(path, words)]
    return math.fsum(map(math.log, draws)) if all(draws) else -math.inf


def check_paths(student, rng, length, labels, zeros=0.0, words=None):
    hmm = random_hmm(rng, labels, zeros)
    words = rng.permutation(labels + 3)[:length] if words is None else words
    result = student.hmm_to_crf(*(table.log() for table in tensors(*hmm)), torch.tensor(words))
    emissions, transitions = plain(result)
    shapes = [np.shape(emissions), np.shape(transitions)]
    expect(shapes, [(length, labels), (labels, labels)], "These are the shapes of the emissions and the transitions.")
    few = length <= 5
    for path in itertools.product(range(labels), repeat=length) if few else rng.integers(labels, size=(3, length)):
        note = f"This is the score of the path {list(map(int, path[:8]))}{'' if few else ' and so on'}."
        expect(oracle.path_score(emissions, transitions, path), log_joint(hmm, words, path), note, atol=1e-4)
    return result


@exercise("hmm_to_crf", weight=6)
def test_hmm_ordinary(student, rng):
    """Every path keeps its probability, in sentences of several sizes"""
    for length, labels in [(2, 2), (2, 5), (3, 3), (5, 2), (4, 3), (3, 1)]:
        check_paths(student, rng, length, labels)


@exercise("hmm_to_crf", weight=2)
def test_hmm_one_word(student, rng):
    """A sentence of one word"""
    for length, labels in [(3, 2), (1, 3), (1, 1)]:
        check_paths(student, rng, length, labels)


@exercise("hmm_to_crf", weight=2)
def test_hmm_repeated_words(student, rng):
    """The first and the last word also occur inside the sentence"""
    check_paths(student, rng, 5, 2, words=[3, 0, 3, 0, 0])


@exercise("hmm_to_crf", weight=2)
def test_hmm_zeros(student, rng):
    """Probabilities of 0"""
    for zeros in (0, 0.2, 0.2, 0.4, 0.4, 0.6):
        check_paths(student, rng, 3, 4, zeros)


@exercise("hmm_to_crf", weight=3, promises=True)
def test_hmm_form(student, rng):
    """The results are tensors, and the arguments are left unchanged"""
    if not all(isinstance(table, torch.Tensor) for table in check_paths(student, rng, 3, 2)):
        fail("The emissions and the transitions should both be tensors.")


@exercise("hmm_to_crf")
def test_hmm_long(student, rng):
    """A sentence of over 1,000 words"""
    check_paths(student, rng, cases.LONG, 3, words=rng.integers(6, size=cases.LONG))


EMISSIONS, TRANSITIONS = 0, 1


def check_gradient(student, sentences, parts=(EMISSIONS, TRANSITIONS), grad=False):
    for sentence in sentences:
        result = student.partition_gradient(*tensors(*sentence, grad=grad))
        expected, atol = oracle.expected_counts(*sentence), 2 * oracle.tolerance(*sentence)
        if EMISSIONS in parts:
            expect_table(result[0], expected[0], atol, "the gradient of emissions[{}, {}]")
        if TRANSITIONS in parts:
            expect_table(result[1], expected[1], atol * len(sentence[0]), "the gradient of transitions[{}, {}]")
    return result


@exercise("partition_gradient", weight=5)
def test_gradient_of_emissions(student, rng):
    """The gradient of the emissions, in sentences of several sizes"""
    check_gradient(student, cases.ordinary(rng)[2:], [EMISSIONS])


@exercise("partition_gradient", weight=5)
def test_gradient_of_transitions(student, rng):
    """The gradient of the transitions, in sentences of several sizes"""
    check_gradient(student, cases.ordinary(rng)[2:], [TRANSITIONS])


@exercise("partition_gradient", weight=2)
def test_gradient_tiny(student, rng):
    """One token, or one label"""
    check_gradient(student, cases.tiny(rng))


@exercise("partition_gradient", weight=2)
def test_gradient_switched_off(student, rng):
    """A call inside `torch.no_grad()`"""
    with torch.no_grad():
        check_gradient(student, [cases.trap(rng)])


@exercise("partition_gradient")
def test_gradient_of_parameters(student, rng):
    """Arguments that already require gradients"""
    check_gradient(student, [cases.trap(rng)], grad=True)


@exercise("partition_gradient", promises=True)
def test_gradient_form(student, rng):
    """The results are two tensors, and the arguments are left unchanged"""
    if [isinstance(table, torch.Tensor) for table in check_gradient(student, [cases.trap(rng)])] != [True, True]:
        fail("The result should be a pair of tensors.")


@exercise("partition_gradient", weight=2)
def test_gradient_large(student, rng):
    """Very large and very negative scores"""
    check_gradient(student, [*cases.large(rng), *cases.negative(rng)[:1]])


@exercise("partition_gradient", weight=2)
def test_gradient_long(student, rng):
    """A sentence of over 1,000 tokens"""
    check_gradient(student, [cases.trap(rng), cases.long(rng)])
