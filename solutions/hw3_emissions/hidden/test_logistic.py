"""The oracle is PyTorch's log_softmax, and its automatic derivative."""

import numpy as np
import torch

from seqcheck import exercise, expect

SHAPES = [(5, 3, 4), (2, 7, 3), (4, 4, 4), (9, 2, 12)]  # N, L, D
THIN = [(1, 3, 4), (4, 3, 1), (1, 2, 1), (3, 1, 2), (3, 5, 2)]
MANY = [(1030, 2, 2), (2, 3, 1030), (2, 1030, 2)]


def draw(rng, count, classes, features):
    return rng.normal(size=(classes, features)), rng.normal(size=classes), rng.normal(size=(count, features))


def draw_large(rng):
    """Rows of scores near 1000, near -1000 and spread between. Eighths are exact in float32 too."""
    weights = np.column_stack([np.full(3, 990.0), [990.0, 0.0, -990.0], rng.integers(-16, 17, 3) / 8])
    return weights, rng.integers(-16, 17, 3) / 8, np.array([[1.0, 0, 1], [-1, 0, 1], [0, 1, 1], [0, 0, 2]])


def log_probs(weights, bias, inputs):
    return torch.log_softmax(torch.nn.functional.linear(torch.tensor(inputs), weights, bias), dim=1)


def check_log_probs(student, weights, bias, inputs, atol=1e-4):
    expected = log_probs(torch.tensor(weights), torch.tensor(bias), inputs)
    actual = student.logistic_log_probs(weights.copy(), bias.copy(), inputs.copy())
    note = "Each row has one input's log-probabilities, so its exponentials should add up to 1"
    expect(actual, expected, lambda: f"{note}. Yours add up to {np.exp(actual).sum(axis=1).round(4)}.", atol=atol)


@exercise("logistic_log_probs", at_most=0.7)
def test_log_probs_many(student, rng):
    """Over 1,000 inputs, features or classes"""
    for shape in MANY:
        check_log_probs(student, *draw(rng, *shape))


def stepped(weights, bias, inputs, classes, rate):
    old = [torch.tensor(array, requires_grad=True) for array in (weights, bias)]
    log_probs(*old, inputs)[range(len(classes)), classes].mean().backward()
    return [parameter.detach() + rate * parameter.grad for parameter in old]


@exercise("logistic_log_probs", weight=4)
def test_log_probs_random(student, rng):
    """Random weights, biases and inputs of several shapes"""
    for shape in SHAPES:
        check_log_probs(student, *draw(rng, *shape))


@exercise("logistic_log_probs")
def test_log_probs_thin(student, rng):
    """One input, one feature or one class"""
    for shape in THIN:
        check_log_probs(student, *draw(rng, *shape))


@exercise("logistic_log_probs", weight=2)
def test_log_probs_large(student, rng):
    """Inputs with scores near 1000 and near -1000, in one batch"""
    check_log_probs(student, *draw_large(rng), atol=1e-3)


@exercise("logistic_log_probs", promises=True)
def test_log_probs_unchanged(student, rng):
    """The result is right and the arguments are left unchanged"""
    arguments = draw(rng, 3, 4, 2)
    check_log_probs(student, *arguments)


def check_step(student, weights, bias, inputs, classes, rate, atol=1e-4, parts=("weights", "bias")):
    new_weights, new_bias = student.gradient_step(weights.copy(), bias.copy(), inputs.copy(), np.array(classes), rate)
    right_weights, right_bias = stepped(weights, bias, inputs, classes, rate)
    if "weights" in parts:
        expect(new_weights, right_weights, "These are the new weights.", rtol=1e-6, atol=atol)
    if "bias" in parts:
        expect(new_bias, right_bias, "This is the new bias.", rtol=1e-6, atol=atol)


def random_steps(rng):
    for count, classes, features in SHAPES:
        labels = [*rng.integers(1, classes, count - 1), classes - 1]
        yield *draw(rng, count, classes, features), labels, rng.uniform(0.1, 0.9)


@exercise("gradient_step", weight=4.5)
def test_step_weights(student, rng):
    """The new weights for random batches and rates, with classes that repeat or never occur"""
    for arguments in random_steps(rng):
        check_step(student, *arguments, parts=["weights"])


@exercise("gradient_step", weight=2)
def test_step_bias(student, rng):
    """The new bias for random batches and rates"""
    for arguments in random_steps(rng):
        check_step(student, *arguments, parts=["bias"])


@exercise("gradient_step", weight=2)
def test_step_one_input(student, rng):
    """A single input, with one feature or several"""
    for classes, features in [(3, 4), (2, 1), (5, 5)]:
        for label in (0, classes - 1):
            check_step(student, *draw(rng, 1, classes, features), [label], rng.uniform(1.1, 2))


@exercise("gradient_step")
def test_step_large(student, rng):
    """Scores near 1000 and near -1000"""
    check_step(student, *draw_large(rng), [0, 1, 2, 1], 0.5, atol=1e-3)


@exercise("gradient_step", promises=True)
def test_step_unchanged(student, rng):
    """The step is right and the old parameters are left unchanged"""
    arguments = *draw(rng, 4, 3, 2), np.array([2, 0, 1, 0]), 0.3
    expected = stepped(*arguments)
    expect(student.gradient_step(*arguments), expected, atol=1e-4)


@exercise("gradient_step", weight=0.5, at_most=0.7)
def test_step_many(student, rng):
    """Over 1,000 inputs, features or classes"""
    for count, classes, features in MANY:
        check_step(student, *draw(rng, count, classes, features), rng.integers(classes, size=count), 5.0)
