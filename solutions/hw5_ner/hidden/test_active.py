import math

import crf_oracle
import numpy as np
import torch
from ner_oracle import scores

from seqcheck import exercise, expect, fail


def tensors(emissions, transitions, grad=False):
    return [torch.tensor(values, dtype=torch.float32, requires_grad=grad) for values in (emissions, transitions)]


def check_confidence(student, emissions, transitions):
    best = math.exp(crf_oracle.best_score(emissions, transitions) - crf_oracle.log_z(emissions, transitions))
    note = f"The best path is {crf_oracle.best_path(emissions, transitions)}, and has the probability {best:.4f}."
    found = student.least_confidence(*tensors(emissions, transitions))
    expect(found, 1 - best, note, atol=2 * crf_oracle.tolerance(emissions, transitions))


def check_entropy(student, emissions, transitions):
    p = crf_oracle.expected_counts(emissions, transitions)[0]
    each = -np.log(p**p).sum(axis=1)

    def note():
        return f"The words have the marginals {p.round(4).tolist()}, and the entropies {each.round(4).tolist()}."

    found = student.token_entropy(*tensors(emissions, transitions))
    expect(found, float(each.mean()), note, atol=3 * crf_oracle.tolerance(emissions, transitions))


def check_random(check, student, rng, shapes):
    for length, labels in shapes:
        check(student, scores(rng, length, labels, scale=1.5), scores(rng, labels, labels, scale=1.5))


def check_long(check, student, rng):
    """Z is far outside the range of a float, yet the last three words stay in real doubt."""
    for length, offset in ((70, -24), (300, 0)):
        emissions = scores(rng, length, 3, scale=0.3) + offset
        emissions[:, 1] += 10 * (np.arange(length) < length - 3)
        check(student, emissions, scores(rng, 3, 3, scale=0.2))
    for offset in (840, -840):
        check(student, scores(rng, 2, 3, scale=0.5) + offset, scores(rng, 3, 3, scale=0.5))


def check_many_paths(check, student, rng):
    """Too many paths to list, with scores so mild that nothing overflows or rounds to 0."""
    emissions = scores(rng, 40, 4, scale=0.3) - [0, 5, 5, 5]
    check(student, emissions, scores(rng, 4, 4, scale=0.1))


def check_manners(function, rng):
    found = function(*tensors(scores(rng, 3, 4), scores(rng, 4, 4), grad=True))
    if isinstance(found, torch.Tensor):
        fail("The result should be a plain number, not a tensor.")


@exercise("least_confidence", weight=4, at_most=0.2)
def test_confidence(student, rng):
    """Random sentences, and one whose best path avoids each word's best label"""
    check_random(check_confidence, student, rng, [(3, 4), (5, 2), (2, 7), (4, 3)])
    check_confidence(student, scores(rng, 2, 2, scale=0.1) + np.array([1, 0]), [[0, 0], [0, 4]])


@exercise("least_confidence")
def test_impossible(student, rng):
    """Forbidden labels and steps, and tied best paths"""
    emissions, transitions = scores(rng, 4, 3), scores(rng, 3, 3)
    emissions[0, 2] = transitions[0, 2] = -np.inf
    check_confidence(student, emissions, transitions)
    check_confidence(student, np.zeros((2, 3)), np.zeros((3, 3)))


@exercise("least_confidence", promises=True)
def test_confidence_manners(student, rng):
    """Tensors that require gradients give a plain number and are unchanged; one word or one label"""
    check_manners(student.least_confidence, rng)
    check_random(check_confidence, student, rng, [(3, 3), (1, 3), (3, 1)])


@exercise("least_confidence", weight=2, at_most=0.75)
def test_confidence_long(student, rng):
    """Long sentences and large scores"""
    check_long(check_confidence, student, rng)


@exercise("least_confidence", at_most=0.25)
def test_confidence_many_paths(student, rng):
    """A sentence of 40 words, whose paths are too many to list"""
    check_many_paths(check_confidence, student, rng)


@exercise("token_entropy", weight=4, at_most=0.2)
def test_entropy(student, rng):
    """Random sentences, and one whose transitions settle what its emissions leave open"""
    check_random(check_entropy, student, rng, [(3, 4), (5, 2), (2, 7), (4, 3)])
    check_entropy(student, scores(rng, 2, 2, scale=0.1), [[0, 0], [0, 4]])


@exercise("token_entropy", weight=2)
def test_zero_probability(student, rng):
    """Labels whose probability rounds to 0"""
    for low in (-120, -800):
        emissions = scores(rng, 3, 4)
        emissions[1, 2] = low
        check_entropy(student, emissions, scores(rng, 4, 4))


@exercise("token_entropy", promises=True)
def test_entropy_manners(student, rng):
    """Tensors that require gradients give a plain number and are unchanged; one word or one label"""
    check_manners(student.token_entropy, rng)
    check_random(check_entropy, student, rng, [(3, 3), (1, 3), (3, 1)])


@exercise("token_entropy", at_most=0.75)
def test_entropy_long(student, rng):
    """Long sentences and large scores"""
    check_long(check_entropy, student, rng)
    emissions = scores(rng, 300, 3, scale=0.1)
    emissions[:256, 1] += 5  # the words after these hold most of the entropy
    check_entropy(student, emissions, np.zeros((3, 3)))


@exercise("token_entropy", at_most=0.25)
def test_entropy_many_paths(student, rng):
    """A sentence of 40 words, whose paths are too many to list"""
    check_many_paths(check_entropy, student, rng)


def check_choice(student, uncertainty, lengths, labelled, budget):
    expected, left = [], budget
    costs = np.array(lengths, dtype=float)
    costs[list(labelled)] = np.inf
    while (costs <= left).any():  # what does not fit now never will, so take the most uncertain that does
        expected.append(int(np.where(costs <= left, uncertainty, -np.inf).argmax()))
        left -= lengths[expected[-1]]
        costs[expected[-1]] = np.inf
    found = student.choose_sentences(list(uncertainty), list(lengths), list(labelled), budget)
    expect(found, expected, f"The expected sentences cost {[lengths[n] for n in expected]} of the budget of {budget}.")


def pool(rng, lengths):
    """A shuffled pool, in which sentences of these lengths rank in this order. Also returns their indices."""
    places = rng.permutation(len(lengths))
    ranks = np.argsort(places)
    uncertainty = np.sort(rng.uniform(0.1, 3, len(lengths)))[::-1][ranks]
    return uncertainty.tolist(), np.array(lengths)[ranks].tolist(), places.tolist()


@exercise("choose_sentences", weight=2, at_most=0.2)
def test_which_sentences(student, rng):
    """The most uncertain sentences, as far as the budget of words goes"""
    uncertainty, lengths, places = pool(rng, [3, 5, 2, 4, 9, 8, 7, 6, 5, 4])
    found = student.choose_sentences(uncertainty, lengths, [], 15)
    expect(sorted(found), sorted(places[:4]), "The chosen indices, here sorted.")


@exercise("choose_sentences", weight=2)
def test_ranking(student, rng):
    """The most uncertain first, with room for all or for some"""
    uncertainty, lengths, _ = pool(rng, [3, 5, 2, 4, 9, 8, 7, 6, 5, 4])
    check_choice(student, uncertainty, lengths, [], 15)
    check_choice(student, [value - 4 for value in uncertainty], lengths, [], 99)


@exercise("choose_sentences", at_most=0.75)
def test_large_pool(student, rng):
    """Over 1,000 sentences, most of which fit"""
    uncertainty, lengths, places = pool(rng, [2] * 1100)
    check_choice(student, uncertainty, lengths, places[-3:], 2101)


@exercise("choose_sentences", weight=3)
def test_budget(student, rng):
    """Sentences that do not fit, or fit exactly"""
    uncertainty, lengths, _ = pool(rng, [12, 4, 7, 3, 5, 2, 1, 1])
    for budget in (0, 1, 4, 9, 10, 13, 16):
        check_choice(student, uncertainty, lengths, [], budget)


@exercise("choose_sentences", weight=2, at_most=0.6)
def test_labelled(student, rng):
    """Labelled sentences are not chosen, and cost nothing"""
    uncertainty, lengths, places = pool(rng, [3, 2, 4, 2, 3, 5])
    for labelled in ([places[2], places[0]], [0], places):
        check_choice(student, uncertainty, lengths, labelled, 8)


@exercise("choose_sentences", promises=True)
def test_equal(student, rng):
    """Equal uncertainties, an empty pool, and unchanged arguments"""
    uncertainty, lengths = (rng.integers(0, 3, 40) / 2).tolist(), rng.integers(1, 5, 40).tolist()
    check_choice(student, uncertainty, lengths, [7, 2], 70)
    check_choice(student, [], [], [], 5)
