"""viterbi_step, viterbi_trellis and viterbi."""

import numbers

import crf_cases as cases
import crf_oracle as oracle
import numpy as np
import torch
from crf_checks import expect_best_path, expect_table
from crf_examples import ALICE, expect_plain_path, number, passes, tensors

from seqcheck import exercise, expect, fail, plain


def step_arguments(emissions, transitions):
    """The first two rows of a sentence serve as the previous scores and the new emission."""
    return tensors(emissions[0], transitions, emissions[1])


def check_step(student, emissions, transitions, parts=("scores", "pointers")):
    labels, atol = len(transitions), oracle.tolerance(emissions[:2], transitions)
    candidates = oracle.all_scores(emissions[:2], transitions)[1].reshape(labels, labels)
    scores, pointers = plain(student.viterbi_step(*step_arguments(emissions, transitions)))
    expect(np.shape(scores) + np.shape(pointers), (labels, labels), "Scores and pointers each have one entry a label.")
    for label, (score, pointer, column) in enumerate(zip(scores, pointers, candidates.T)):

        def note(label=label, column=column):
            listed = ", ".join(f"{value:g} from label {origin}" for origin, value in enumerate(column))
            return f"Label {label} can be reached with {listed}."

        if "scores" in parts:
            expect(score, column.max(), note, rtol=0, atol=atol)
        if "pointers" in parts and (pointer not in range(labels) or column[int(pointer)] < column.max() - atol):
            fail(f"{note()} Its pointer is wrong.", column.argmax(), pointer)


def ordinary_steps(rng):
    return [*cases.traps(rng), *(cases.random(rng, 2, labels) for labels in (1, 2, 9)), cases.underdog(rng, 12)]


def check_step_form(student, *sentence):
    scores, pointers = student.viterbi_step(*step_arguments(*sentence))
    if not (isinstance(scores, torch.Tensor) and isinstance(pointers, torch.Tensor) and pointers.dtype == torch.long):
        fail("Both results should be tensors, and the pointers should have the dtype torch.long.")


@exercise("viterbi_step", weight=2.5)
def test_step_scores(student, rng):
    """The scores, for several numbers of labels"""
    for sentence in ordinary_steps(rng):
        check_step(student, *sentence, parts=["scores"])


@exercise("viterbi_step", weight=2.5)
def test_step_pointers(student, rng):
    """The pointers, for several numbers of labels"""
    for sentence in ordinary_steps(rng):
        check_step(student, *sentence, parts=["pointers"])


@exercise("viterbi_step")
def test_step_negative(student, rng):
    """Negative scores, and ties"""
    for sentence in cases.negative(rng) + cases.tied(rng)[1:3]:
        check_step(student, *sentence)


@exercise("viterbi_step")
def test_step_forbidden(student, rng):
    """Scores of -inf"""
    for sentence in cases.forbidding(rng) + cases.impossible(rng)[:1]:
        check_step(student, *sentence)


@exercise("viterbi_step", promises=True)
def test_step_form(student, rng):
    """The results are tensors, the pointers long, and the arguments are left unchanged"""
    check_step(student, *cases.trap(rng))
    check_step_form(student, *cases.trap(rng))


def check_trellis(student, emissions, transitions):
    expected = oracle.suffixes(emissions[::-1], transitions.T, np.maximum)[::-1]  # The sentence, read backwards.
    result = student.viterbi_trellis(*tensors(emissions, transitions))
    expect_table(result, expected, oracle.tolerance(emissions, transitions), "at token {}, label {}")


def check_trellis_form(student, *sentence):
    if not isinstance(student.viterbi_trellis(*tensors(*sentence)), torch.Tensor):
        fail("The trellis should be a tensor.")


@exercise("viterbi_trellis", weight=3)
def test_trellis_ordinary(student, rng):
    """Every cell, for sentences of several sizes and for `Alice Smith left`"""
    for sentence in [*cases.ordinary(rng)[2:], cases.underdog(rng, 12), cases.sentence(*ALICE)]:
        check_trellis(student, *sentence)


@exercise("viterbi_trellis")
def test_trellis_tiny(student, rng):
    """One token, or one label"""
    for sentence in cases.tiny(rng):
        check_trellis(student, *sentence)


@exercise("viterbi_trellis")
def test_trellis_forbidden(student, rng):
    """Negative scores, and scores of -inf"""
    for sentence in cases.negative(rng)[:2] + cases.forbidding(rng)[1:5] + cases.impossible(rng)[1:2]:
        check_trellis(student, *sentence)


@exercise("viterbi_trellis", promises=True)
def test_trellis_form(student, rng):
    """The result is a tensor, and the arguments are left unchanged"""
    check_trellis(student, *cases.trap(rng))
    check_trellis_form(student, *cases.trap(rng))


@exercise("viterbi_trellis", weight=2, at_most=0.7)
def test_trellis_long(student, rng):
    """A sentence of over 1,000 tokens"""
    for sentence in [cases.trap(rng), cases.long(rng)]:
        check_trellis(student, *sentence)


@exercise("viterbi_trellis", weight=0.25, at_most=0.25)
def test_trellis_running_time(student, rng):
    """30 tokens, which have too many paths to try"""
    check_trellis(student, *cases.medium(rng))


def expect_best_score(score, emissions, transitions):
    expected, atol = oracle.best_score(emissions, transitions), oracle.tolerance(emissions, transitions)
    expect(number(score), expected, "This is the score of the best path.", rtol=0, atol=atol)


def check_viterbi(student, *sentence):
    path, score = student.viterbi(*tensors(*sentence))
    expect_best_path(path, *sentence)
    expect_best_score(score, *sentence)


def check_viterbi_form(student, *sentence):
    path, score = student.viterbi(*tensors(*sentence))
    expect_plain_path(path)
    if not isinstance(score[()] if isinstance(score, np.ndarray) else score, numbers.Real):
        fail("The score should be a float, not a tensor or a list.")


@exercise("viterbi", weight=5.5)
def test_viterbi_scores(student, rng):
    """The best score, for sentences of several sizes and for best paths that fall behind on the way"""
    for sentence in cases.ordinary(rng) + cases.underdogs(rng):
        expect_best_score(student.viterbi(*tensors(*sentence))[1], *sentence)


@exercise("viterbi", weight=5.5, at_most=0.45)
def test_viterbi_paths(student, rng):
    """The best path, for sentences of several sizes and for best paths that fall behind on the way"""
    for sentence in cases.ordinary(rng) + cases.underdogs(rng):
        expect_best_path(student.viterbi(*tensors(*sentence))[0], *sentence)


@exercise("viterbi")
def test_viterbi_tiny(student, rng):
    """One token, one label, and paths that tie"""
    for sentence in cases.tiny(rng) + cases.tied(rng)[1:]:
        check_viterbi(student, *sentence)


@exercise("viterbi", weight=2.5, promises=True)
def test_viterbi_form(student, rng):
    """The result is a list of ints and a float, and the arguments are left unchanged"""
    check_viterbi(student, *cases.trap(rng))
    for sentence in [cases.trap(rng), cases.random(rng, 1, 3)]:
        check_viterbi_form(student, *sentence)


@exercise("viterbi", weight=1.5)
def test_viterbi_large(student, rng):
    """Scores that are all negative, or very large"""
    for sentence in [
        *cases.negative(rng),
        *cases.large(rng)[::2],
    ]:
        check_viterbi(student, *sentence)


@exercise("viterbi", weight=1.5)
def test_viterbi_forbidden(student, rng):
    """Scores of -inf: labels that cannot be reached, and sentences with no possible path"""
    for sentence in cases.forbidding(rng) + cases.impossible(rng):
        check_viterbi(student, *sentence)


@exercise("viterbi", weight=3.5, at_most=0.7)
def test_viterbi_long(student, rng):
    """A sentence of over 1,000 tokens, and short ones with up to 258 labels"""
    for sentence in [cases.trap(rng), cases.long(rng), cases.underdog(rng, 70), cases.many_labels(rng)]:
        check_viterbi(student, *sentence)


@exercise("viterbi", weight=2, at_most=0.25)
def test_viterbi_running_time(student, rng):
    """The best path or its score for 30 tokens, which have too many paths to try"""
    sentence = cases.medium(rng)
    path, score = student.viterbi(*tensors(*sentence))
    if not passes(expect_best_path, path, *sentence):
        expect_best_score(score, *sentence)
