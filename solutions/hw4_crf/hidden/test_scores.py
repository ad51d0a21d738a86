"""crf_score, log_partition and negative_log_likelihood: the three that return a differentiable number."""

import crf_cases as cases
import crf_oracle as oracle
import numpy as np
import torch
from crf_checks import expect_gradients, if_short, paths_table, terms
from crf_examples import ALICE, backward, expect_scalar_tensor, gradient, number, tensors

from seqcheck import exercise, expect


def tagged(rng, sentences):
    """Give each sentence a path. The first goes round the labels, so that it never undoes a transition."""
    for place, (emissions, transitions) in enumerate(sentences):
        length, labels = emissions.shape
        tags = rng.integers(labels, size=length) if place else (np.arange(length) + 1) % labels
        yield emissions, transitions, tags.tolist()


def arguments(emissions, transitions, *tags, grad=False):
    return [*tensors(emissions, transitions, grad=grad), *map(torch.tensor, tags)]


def check_form(function, *case):
    expect_scalar_tensor(function(*arguments(*case)))


def check_gradients(function, case, expected, scale):
    """`scale` shows whether a hand-written backward pass uses the gradient that it is given."""
    given = arguments(*case, grad=True)
    backward(function(*given), scale)
    expect_gradients([gradient(leaf) / scale for leaf in given[:2]], expected, oracle.tolerance(*case[:2]))


def check_score(student, emissions, transitions, tags):
    def note():
        emitted = oracle.path_score(emissions, np.zeros_like(transitions), tags)
        moved = oracle.path_score(np.zeros_like(emissions), transitions, tags)
        table = paths_table(emissions, transitions, {"label": tags})
        return f"{table}\nThe emissions give {emitted:g} and the transitions {moved:g}."

    result = student.crf_score(*arguments(emissions, transitions, tags))
    expected, atol = oracle.path_score(emissions, transitions, tags), oracle.tolerance(emissions, transitions)
    expect(number(result), expected, if_short(emissions, note), rtol=0, atol=atol)


def check_score_gradients(student, emissions, transitions, tags, scale=1):
    expected = oracle.path_counts(tags, len(transitions))
    check_gradients(student.crf_score, (emissions, transitions, tags), expected, scale)


@exercise("crf_score", weight=4)
def test_score_ordinary(student, rng):
    """Random paths through sentences of several sizes, and the README's 11.7 against 4.8"""
    for case in tagged(rng, cases.ordinary(rng)):
        check_score(student, *case)
    expect(number(student.crf_score(*arguments(*ALICE, [1, 2, 0]))), 11.7)
    expect(number(student.crf_score(*arguments(*ALICE, [1, 3, 0]))), 4.8)


@exercise("crf_score")
def test_score_tiny(student, rng):
    """One token, or one label, and the gradient when no transition is used"""
    for case in tagged(rng, cases.tiny(rng)):
        check_score(student, *case)
    check_score_gradients(student, *cases.random(rng, 1, 3), [2])


@exercise("crf_score", weight=4)
def test_score_gradients(student, rng):
    """Gradients, also when a transition is used more than once"""
    for case in tagged(rng, [cases.trap(rng), cases.random(rng, 9, 2)]):
        check_score_gradients(student, *case, scale=-2)


@exercise("crf_score", weight=1.5, promises=True)
def test_score_form(student, rng):
    """The result is a 0-d tensor, and the arguments are left unchanged"""
    for case in tagged(rng, [cases.trap(rng), cases.random(rng, 1, 3)]):
        check_score(student, *case)
        check_form(student.crf_score, *case)


@exercise("crf_score", weight=1.5)
def test_score_large(student, rng):
    """Large and negative scores"""
    for case in tagged(rng, [*cases.large(rng), *cases.negative(rng)]):
        check_score(student, *case)


@exercise("crf_score", weight=2, at_most=0.7)
def test_score_long(student, rng):
    """A sentence of over 1,000 tokens, and one with 258 labels"""
    for case in tagged(rng, [cases.trap(rng), cases.long(rng)]):
        check_score(student, *case)
    check_score(student, *cases.many_labels(rng), [257, 256])


def check_partition(student, emissions, transitions):
    result = student.log_partition(*tensors(emissions, transitions))
    expected, atol = oracle.log_z(emissions, transitions), oracle.tolerance(emissions, transitions)
    expect(number(result), expected, if_short(emissions, lambda: terms(emissions, transitions)), rtol=0, atol=atol)


def check_partition_gradients(student, *sentence, scale=1):
    check_gradients(student.log_partition, sentence, oracle.expected_counts(*sentence), scale)


@exercise("log_partition", weight=5)
def test_partition_ordinary(student, rng):
    """Sentences of several sizes, against the sum over every path, and the README's 11.8765"""
    for sentence in cases.ordinary(rng) + cases.tied(rng)[1:]:
        check_partition(student, *sentence)
    expect(number(student.log_partition(*tensors(*ALICE))), 11.876514)


@exercise("log_partition")
def test_partition_tiny(student, rng):
    """One token, or one label, and the gradient when no transition is used"""
    for sentence in cases.tiny(rng):
        check_partition(student, *sentence)
    check_partition_gradients(student, *cases.random(rng, 1, 3))


@exercise("log_partition", weight=2, promises=True)
def test_partition_form(student, rng):
    """The result is a 0-d tensor, and the arguments are left unchanged"""
    check_partition(student, *cases.trap(rng))
    for sentence in [cases.trap(rng), cases.random(rng, 1, 3)]:
        check_form(student.log_partition, *sentence)


@exercise("log_partition", weight=4, at_most=0.6)
def test_partition_gradients(student, rng):
    """Gradients with respect to emissions and transitions, for small and large scores"""
    for sentence in [cases.trap(rng), cases.random(rng, 5, 4), *cases.large(rng)[1::3]]:
        check_partition_gradients(student, *sentence, scale=-2)


@exercise("log_partition", weight=1.5)
def test_partition_large(student, rng):
    """Very large and very negative scores"""
    for sentence in cases.large(rng) + cases.negative(rng):
        check_partition(student, *sentence)


@exercise("log_partition", weight=1.5)
def test_partition_forbidden(student, rng):
    """Scores of -inf: labels that cannot be reached, and sentences with no possible path"""
    for sentence in cases.forbidding(rng) + cases.impossible(rng):
        check_partition(student, *sentence)


@exercise("log_partition", weight=3, at_most=0.7)
def test_partition_long(student, rng):
    """A sentence of over 1,000 tokens, and one with 40 labels"""
    for sentence in [cases.trap(rng), cases.long(rng), cases.random(rng, 2, 40)]:
        check_partition(student, *sentence)


@exercise("log_partition", weight=0.5, at_most=0.25)
def test_partition_running_time(student, rng):
    """30 tokens, which have too many paths to try"""
    check_partition(student, *cases.medium(rng))


def check_loss(student, emissions, transitions, tags):
    def note():
        table = paths_table(emissions, transitions, {"label": tags})
        return f"{table}\nlog Z is {oracle.log_z(emissions, transitions):g}."

    result = student.negative_log_likelihood(*arguments(emissions, transitions, tags))
    expected, atol = oracle.loss(emissions, transitions, tags), 2 * oracle.tolerance(emissions, transitions)
    expect(number(result), expected, if_short(emissions, note), rtol=0, atol=atol)


def check_loss_gradients(student, emissions, transitions, tags):
    pairs = zip(oracle.expected_counts(emissions, transitions), oracle.path_counts(tags, len(transitions)))
    expected = [on_average - on_the_path for on_average, on_the_path in pairs]
    check_gradients(student.negative_log_likelihood, (emissions, transitions, tags), expected, 1)


@exercise("negative_log_likelihood", weight=3)
def test_loss_ordinary(student, rng):
    """Random paths through sentences of several sizes, and the README's 0.1765"""
    for case in tagged(rng, [*cases.tiny(rng), cases.random(rng, 5, 4)]):
        check_loss(student, *case)
    expect(number(student.negative_log_likelihood(*arguments(*ALICE, [1, 2, 0]))), 0.176514, atol=1e-4)


@exercise("negative_log_likelihood", weight=3, at_most=0.6)
def test_loss_gradients(student, rng):
    """Gradients with respect to emissions and transitions"""
    for case in tagged(rng, [cases.trap(rng), cases.random(rng, 5, 2)]):
        check_loss_gradients(student, *case)


@exercise("negative_log_likelihood", promises=True)
def test_loss_form(student, rng):
    """The result is a 0-d tensor, and the arguments are left unchanged"""
    for case in tagged(rng, [cases.trap(rng)]):
        check_loss(student, *case)
        check_form(student.negative_log_likelihood, *case)


@exercise("negative_log_likelihood")
def test_loss_improbable(student, rng):
    """Large scores, and a path too improbable for a float"""
    for case in tagged(rng, cases.large(rng)[1::2]):
        check_loss(student, *case)
    emissions, transitions = cases.large(rng)[-1]
    check_loss(student, emissions, transitions, oracle.best_path(-emissions, -transitions))


@exercise("negative_log_likelihood", weight=2, at_most=0.7)
def test_loss_long(student, rng):
    """A sentence of over 1,000 tokens"""
    for case in tagged(rng, [cases.trap(rng), cases.long(rng)]):
        check_loss(student, *case)
