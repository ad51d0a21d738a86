"""Worked examples and properties. ALICE and NEW_YORK are the two sentences of the README."""

import math

import torch
from crf_examples import (
    ALICE,
    INF,
    NEW_YORK,
    backward,
    expect_plain_path,
    expect_scalar_tensor,
    gradient,
    layer,
    number,
    tensors,
)

from seqcheck import exercise, expect, expect_unchanged, fail


@exercise("crf_score", promises=True)
def test_score_examples(student):
    """The paths in the README have the scores given there"""
    for sentence, tags, score in [(ALICE, [1, 2, 0], 11.7), (ALICE, [1, 3, 0], 4.8), (NEW_YORK, [0, 0, 2, 0], 8.5)]:
        result = student.crf_score(*tensors(*sentence), torch.tensor(tags))
        expect(number(result), score, f"The path is {tags}.")


@exercise("crf_score")
def test_score_gradient(student):
    """The score is a 0-d tensor whose gradient counts the transitions used"""
    emissions, transitions = tensors(*NEW_YORK, grad=True)
    result = student.crf_score(emissions, transitions, torch.tensor([0, 1, 0, 1]))
    expect_scalar_tensor(result)
    backward(result)
    expect(gradient(transitions), [[0.0, 2.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 0.0]], "The path is [0, 1, 0, 1].")


@exercise("viterbi_step", promises=True)
def test_step_example(student):
    """The step in the README reaches I-PER with 9.3, from B-PER"""
    transitions = [[0.0, 0.0, -5.0], [0.0, 2.0, 1.5], [0.0, 0.0, 0.0]]
    result = student.viterbi_step(*tensors([5.0, 4.0, -INF], transitions, [1.0, 0.5, 3.8]))
    expect(result, ([6.0, 6.5, 9.3], [0, 1, 1]), "The labels are O, B-PER and I-PER.")


@exercise("viterbi_trellis", promises=True)
def test_trellis_examples(student):
    """The trellises of the two sentences in the README"""
    alice = [[0.1, 3.0, 0.5, 0.2], [3.7, 3.8, 8.0, 1.1], [11.7, 8.6, 8.7, 6.3]]
    new_york = [[2.0, 0.5, 0.0], [5.0, 4.0, 3.0], [6.5, 6.5, 9.0], [12.5, 8.5, 10.5]]
    expect(student.viterbi_trellis(*tensors(*ALICE)), alice, "Alice Smith left")
    expect(student.viterbi_trellis(*tensors(*NEW_YORK)), new_york, "visit New York today")


@exercise("viterbi", weight=2)
def test_viterbi_scores(student):
    """The best scores of the two sentences in the README"""
    expect(number(student.viterbi(*tensors(*ALICE))[1]), 11.7, "Alice Smith left")
    expect(number(student.viterbi(*tensors(*NEW_YORK))[1]), 12.5, "visit New York today")


@exercise("viterbi", weight=2)
def test_viterbi_paths(student):
    """The best paths of the two sentences in the README"""
    expect(student.viterbi(*tensors(*ALICE))[0], [1, 2, 0], "Alice Smith left")
    expect(student.viterbi(*tensors(*NEW_YORK))[0], [0, 1, 2, 0], "visit New York today")


@exercise("viterbi", weight=3, promises=True)
def test_viterbi_dead_end(student):
    """A good start that leads nowhere is given up, and the path is a list of ints"""
    emissions = [[9.0, 1.0], [1.0, 1.0], [1.0, 2.0]]
    transitions = [[-INF, -INF], [5.0, 1.0]]  # Nothing may follow label 0.
    result = student.viterbi(*tensors(emissions, transitions))
    expect(result, ([1, 1, 0], 9.0))
    expect_plain_path(result[0])


@exercise("log_partition", weight=2, promises=True)
def test_partition_examples(student):
    """log Z of the two sentences in the README"""
    expect(number(student.log_partition(*tensors(*ALICE))), 11.876514, "Alice Smith left")
    expect(number(student.log_partition(*tensors(*NEW_YORK))), 13.083902, "visit New York today")


@exercise("log_partition")
def test_partition_of_equal_paths(student):
    """When all paths have one score, large or not, log Z is that score plus the log of their number"""
    for emission in (0.0, 500.0, -500.0):
        result = student.log_partition(torch.full((4, 3), emission), torch.zeros(3, 3))
        expect(number(result), 4 * emission + math.log(3**4), f"There are 81 paths. Every emission is {emission}.")


@exercise("log_partition", weight=2)
def test_partition_gradient(student, rng):
    """log Z is a 0-d tensor whose gradients sum to the number of emissions and of transitions on a path"""
    emissions, transitions = tensors(rng.normal(size=(4, 3)), rng.normal(size=(3, 3)), grad=True)
    result = student.log_partition(emissions, transitions)
    expect_scalar_tensor(result)
    backward(result)
    expect([gradient(emissions).sum(), gradient(transitions).sum()], [4.0, 3.0], atol=1e-4)
    if gradient(emissions).min() <= 0:
        fail("Every emission is on some path, so raising any of them should raise log Z.", actual=gradient(emissions))


@exercise("negative_log_likelihood", promises=True)
def test_loss_examples(student):
    """The losses of the good and the bad path of `Alice Smith left`"""
    for tags, loss in [([1, 2, 0], 0.176514), ([1, 3, 0], 7.076514)]:
        result = student.negative_log_likelihood(*tensors(*ALICE), torch.tensor(tags))
        expect(number(result), loss, f"The path is {tags}.", atol=1e-4)


@exercise("marginals", promises=True)
def test_marginals_example(student):
    """The marginals of `visit New York today`"""
    expected = [[0.7953, 0.1395, 0.0652], [0.1569, 0.7231, 0.12], [0.1103, 0.0594, 0.8303], [0.8632, 0.0171, 0.1197]]
    expect(student.marginals(*tensors(*NEW_YORK)), expected, atol=1e-3)


@exercise("marginals")
def test_marginals_of_two_paths(student):
    """With only two possible paths, the marginals are their probabilities"""
    emissions = [[0.0, 0.0], [0.0, 0.0], [0.0, math.log(3)]]
    transitions = [[-INF, 0.0], [0.0, -INF]]  # The labels must alternate.
    expect(student.marginals(*tensors(emissions, transitions)), [[0.25, 0.75], [0.75, 0.25], [0.25, 0.75]], atol=1e-4)


@exercise("bio_constraints", promises=True)
def test_constraints_example(student):
    """The constraints for two entity types"""
    start, transitions = student.bio_constraints(["O", "B-PER", "I-PER", "B-LOC", "I-LOC"])
    outside, person, place = [0, 0, -INF, 0, -INF], [0, 0, 0, 0, -INF], [0, 0, -INF, 0, 0]
    expect(start, outside, "These are the scores for the first token.")
    expect(transitions, [outside, person, person, place, place], "A row is the label before; a column, the one after.")


def padded_batch():
    """`New York`, padded, and then `visit New York today`."""
    (emissions,) = tensors([[*NEW_YORK[0][1:3], [9.0, 0.0, 0.0], [9.0, 0.0, 0.0]], NEW_YORK[0]])
    return emissions, torch.tensor([[True, True, False, False], [True, True, True, True]])


@exercise("CRF")
def test_layer_loss(student):
    """The loss of a padded batch is the mean of its sentences' losses"""
    emissions, mask = padded_batch()
    tags = torch.tensor([[1, 2, 0, 0], [0, 1, 2, 0]])
    loss = layer(student, NEW_YORK[1])(emissions, tags, mask)
    expect(number(loss), (0.2427 + 0.5839) / 2, "Alone, the two have the losses 0.2427 and 0.5839.", atol=1e-4)


@exercise("CRF")
def test_layer_learns(student):
    """A new layer has zero transitions, and the loss pulls up the one that the tags use"""
    crf = student.CRF(2)
    expect(crf.transitions, [[0.0, 0.0], [0.0, 0.0]])
    backward(crf(torch.zeros(1, 3, 2), torch.tensor([[0, 1, -100]]), torch.tensor([[True, True, False]])))
    expect(gradient(crf.transitions), [[0.25, -0.75], [0.25, 0.25]], "This is the gradient of `transitions`.")


@exercise("CRF")
def test_layer_decodes(student):
    """Decoding a padded batch gives one label for each real token"""
    expect(layer(student, NEW_YORK[1]).decode(*padded_batch()), [[1, 2], [0, 1, 2, 0]])


@exercise("CRF")
def test_layer_constraints(student):
    """With constraints, a sentence cannot start with I-LOC"""
    crf = layer(student, NEW_YORK[1])
    constraints = tuple(tensors([0, 0, -INF], [[0, 0, -INF], [0, 0, 0], [0, 0, 0]]))
    york_today = [NEW_YORK[0][2:]]
    expect(crf.decode(torch.tensor(york_today), None, constraints), [[0, 0]], "`York today`, with constraints")
    expect(crf.decode(torch.tensor(york_today)), [[2, 0]], "`York today`, without constraints")
