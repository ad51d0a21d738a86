"""The forward and backward tables. Each cell of a short sentence is checked as the log Z of a part of it."""

import crf_cases as cases
import crf_oracle as oracle
import numpy as np
import torch
from crf_checks import expect_table
from crf_examples import tensors

from seqcheck import exercise, fail

SHORT = 8


def only(labels):
    """Row j allows label j alone."""
    return np.where(np.eye(labels), 0, -np.inf)


def alpha(emissions, transitions):
    if len(emissions) > SHORT:
        return oracle.suffixes(emissions[::-1], transitions.T, np.logaddexp)[::-1]
    choices = only(len(transitions))
    parts = [[[*emissions[:t], row + choice] for choice in choices] for t, row in enumerate(emissions)]
    return np.array([[oracle.log_z(part, transitions) for part in row] for row in parts])


def beta(emissions, transitions):
    if len(emissions) > SHORT:  # The long sentences have finite emissions.
        return oracle.suffixes(emissions, transitions, np.logaddexp) - emissions
    choices = only(len(transitions))
    parts = [[[choice, *emissions[t + 1 :]] for choice in choices] for t in range(len(emissions))]
    return np.array([[oracle.log_z(part, transitions) for part in row] for row in parts])


def check(function, right, sentences):
    for sentence in sentences:
        result = function(*tensors(*sentence))
        expect_table(result, right(*sentence), oracle.tolerance(*sentence), "at token {}, label {}")
    return result


def check_form(function, right, rng):
    if not isinstance(check(function, right, [cases.trap(rng)]), torch.Tensor):
        fail("The table should be one tensor.")


@exercise("forward_table", weight=6)
def test_forward_ordinary(student, rng):
    """Sentences of several sizes"""
    check(student.forward_table, alpha, cases.ordinary(rng)[2:])


@exercise("forward_table")
def test_forward_tiny(student, rng):
    """One token, or one label"""
    check(student.forward_table, alpha, cases.tiny(rng))


@exercise("forward_table", weight=3, promises=True)
def test_forward_form(student, rng):
    """The result is a tensor, and the arguments are left unchanged"""
    check_form(student.forward_table, alpha, rng)


@exercise("forward_table", weight=2)
def test_forward_large(student, rng):
    """Very large and very negative scores"""
    check(student.forward_table, alpha, [*cases.large(rng), *cases.negative(rng)])


@exercise("forward_table", weight=2)
def test_forward_forbidden(student, rng):
    """Scores of -inf, up to a sentence with no possible path"""
    check(student.forward_table, alpha, [*cases.forbidding(rng), *cases.impossible(rng)])


@exercise("forward_table", weight=3)
def test_forward_long(student, rng):
    """A sentence of over 1,000 tokens"""
    check(student.forward_table, alpha, [cases.trap(rng), cases.long(rng)])


@exercise("forward_table", weight=0.5, at_most=0.25)
def test_forward_running_time(student, rng):
    """30 tokens, which have too many paths to try"""
    check(student.forward_table, alpha, [cases.medium(rng)])


@exercise("backward_table", weight=6)
def test_backward_ordinary(student, rng):
    """Sentences of several sizes"""
    check(student.backward_table, beta, cases.ordinary(rng)[2:])


@exercise("backward_table")
def test_backward_tiny(student, rng):
    """One token, or one label"""
    check(student.backward_table, beta, cases.tiny(rng))


@exercise("backward_table", weight=3, promises=True)
def test_backward_form(student, rng):
    """The result is a tensor, and the arguments are left unchanged"""
    check_form(student.backward_table, beta, rng)


@exercise("backward_table", weight=2)
def test_backward_large(student, rng):
    """Very large and very negative scores"""
    check(student.backward_table, beta, [*cases.large(rng), *cases.negative(rng)])


@exercise("backward_table", weight=2)
def test_backward_forbidden(student, rng):
    """Scores of -inf, up to a sentence with no possible path"""
    check(student.backward_table, beta, [*cases.forbidding(rng), *cases.impossible(rng)])


@exercise("backward_table", weight=3)
def test_backward_long(student, rng):
    """A sentence of over 1,000 tokens"""
    check(student.backward_table, beta, [cases.trap(rng), cases.long(rng)])


@exercise("backward_table", weight=0.5, at_most=0.25)
def test_backward_running_time(student, rng):
    """30 tokens, which have too many paths to try"""
    check(student.backward_table, beta, [cases.medium(rng)])
