import torch
from crf_examples import NEW_YORK, tensors

from seqcheck import exercise, expect


def toy_hmm():
    """The README's HMM. Its labels are N and V, and its words are "dogs", "fish" and any other."""
    tables = tensors([0.8, 0.2], [[0.1, 0.6], [0.5, 0.1]], [0.3, 0.4], [[0.5, 0.4, 0.1], [0.1, 0.6, 0.3]])
    return [table.log() for table in tables]


@exercise("hmm_to_crf", promises=True)
def test_two_words(student):
    """The four paths of `dogs fish` keep their probabilities"""
    emissions, transitions = student.hmm_to_crf(*toy_hmm(), torch.tensor([0, 1]))
    expect([list(emissions.shape), list(transitions.shape)], [[2, 2], [2, 2]], "These are the two shapes.")
    scores = emissions[0, :, None] + transitions + emissions[1]
    note = "This is exp(score) for the paths [[N N, N V], [V N, V V]]."
    expect(scores.exp(), [[0.0048, 0.0576], [0.0012, 0.00048]], note, rtol=1e-3)


@exercise("hmm_to_crf")
def test_three_words(student):
    """The path V N N of `fish dogs fish` keeps its probability"""
    emissions, transitions = student.hmm_to_crf(*toy_hmm(), torch.tensor([1, 0, 1]))
    score = emissions[0, 1] + transitions[1, 0] + emissions[1, 0] + transitions[0, 0] + emissions[2, 0]
    expect(score.exp(), 0.2 * 0.6 * 0.5 * 0.5 * 0.1 * 0.4 * 0.3, "This is exp(score).", rtol=1e-3)


@exercise("partition_gradient", promises=True)
def test_gradient_of_emissions(student):
    """For `visit New York today`, the gradient of the emissions at `New` is that token's marginals"""
    by_emission, _ = student.partition_gradient(*tensors(*NEW_YORK))
    expect(by_emission[1], [0.1569, 0.7231, 0.12], atol=1e-3)


@exercise("partition_gradient")
def test_gradient_of_transitions(student):
    """For `visit New York today`, the gradient of the transitions"""
    _, by_transition = student.partition_gradient(*tensors(*NEW_YORK))
    expect(by_transition, [[0.3323, 0.7134, 0.0168], [0.0592, 0.0375, 0.8254], [0.7388, 0.0487, 0.2279]], atol=1e-3)
