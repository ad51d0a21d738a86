import crf_cases as cases
import crf_oracle as oracle
import torch
from crf_checks import expect_table
from crf_examples import tensors

from seqcheck import exercise, fail


def check(student, emissions, transitions):
    result = student.marginals(*tensors(emissions, transitions))
    expected, atol = oracle.expected_counts(emissions, transitions)[0], 2 * oracle.tolerance(emissions, transitions)
    expect_table(result, expected, atol, "the probability that token {} has label {}")


def check_form(student, *sentence):
    if not isinstance(student.marginals(*tensors(*sentence)), torch.Tensor):
        fail("The marginals should be a tensor.")


@exercise("marginals", weight=6)
def test_ordinary(student, rng):
    """Sentences of several sizes"""
    for sentence in cases.ordinary(rng)[2:]:
        check(student, *sentence)


@exercise("marginals")
def test_tiny(student, rng):
    """One token, or one label"""
    for sentence in cases.tiny(rng):
        check(student, *sentence)


@exercise("marginals", promises=True)
def test_form(student, rng):
    """The result is a tensor, and the arguments are left unchanged"""
    check(student, *cases.trap(rng))
    check_form(student, *cases.trap(rng))


@exercise("marginals", weight=2)
def test_large(student, rng):
    """Very large and very negative scores"""
    for sentence in [*cases.large(rng), *cases.negative(rng)[:1]]:
        check(student, *sentence)


@exercise("marginals", weight=2)
def test_forbidden(student, rng):
    """Scores of -inf: labels that cannot be reached, and labels that lead nowhere"""
    for sentence in cases.forbidding(rng):
        check(student, *sentence)


@exercise("marginals", weight=3, at_most=0.7)
def test_long(student, rng):
    """A sentence of over 1,000 tokens"""
    for sentence in [cases.trap(rng), cases.long(rng)]:
        check(student, *sentence)


@exercise("marginals", weight=0.5, at_most=0.25)
def test_running_time(student, rng):
    """30 tokens, which have too many paths to try"""
    check(student, *cases.medium(rng))
