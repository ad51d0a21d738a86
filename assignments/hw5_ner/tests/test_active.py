"""These run on the modules in stand_ins/, which handle sentences of at most two words."""

import math

import torch

from seqcheck import exercise, expect

ZEROS = torch.zeros(2, 2)
# With these transitions and no emissions, the four paths have the probabilities 0.1, 0.6, 0.1 and 0.2.
SKEWED = torch.tensor([[1.0, 6.0], [1.0, 2.0]]).log()


@exercise("least_confidence")
def test_confidence(student):
    """Four equally likely paths, then four of which the best has probability 0.6"""
    expect(student.least_confidence(ZEROS.clone(), ZEROS.clone()), 0.75, atol=1e-4)
    expect(student.least_confidence(ZEROS.clone(), SKEWED.clone()), 0.4, atol=1e-4)


@exercise("token_entropy")
def test_entropy(student):
    """Even marginals, then those of two words at 0.7 to 0.3 and at 0.2 to 0.8"""
    expect(student.token_entropy(ZEROS.clone(), ZEROS.clone()), math.log(2), atol=1e-4)
    expect(student.token_entropy(ZEROS.clone(), SKEWED.clone()), (0.61086 + 0.50040) / 2, atol=1e-4)


@exercise("choose_sentences")
def test_example(student):
    """The example of the docstring"""
    expect(student.choose_sentences([0.2, 0.9, 0.8, 0.7], [2, 3, 4, 5], [1], 6), [2, 0])


@exercise("choose_sentences")
def test_ties(student):
    """Among equals, the lower index goes first"""
    expect(student.choose_sentences([0.5, 0.1, 0.5, 0.5], [1, 1, 1, 1], [], 2), [0, 2])
