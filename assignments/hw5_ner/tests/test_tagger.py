"""From batches to a trained tagger. These run on small stand-ins for your earlier modules."""

import math

import torch
from samples import LABELS, example, numbered, tagger_with
from toy import Recorder

from seqcheck import exercise, expect, inside


@exercise("make_batch")
def test_example(student):
    """The example of the docstring"""
    inputs, tags, mask = student.make_batch([example([7], [0]), example([5, 9], [1, 2])])
    expect(inputs, [[7, 0], [5, 9]], "The inputs.")
    expect(tags, [[0, 0], [1, 2]], "The tags.")
    expect(mask, [[True, False], [True, True]], "The mask.")
    expect([str(part.dtype) for part in (inputs, tags, mask)], ["torch.int64", "torch.int64", "torch.bool"])


@exercise("make_batch")
def test_vectors(student):
    """Word vectors in place of ids"""
    inputs, _, mask = student.make_batch([example([[0.5, 1, 2], [3, 4, 5]], [1, 0]), example([[6.5, 7, 8]], [2])])
    expect(inputs, [[[0.5, 1, 2], [3, 4, 5]], [[6.5, 7, 8], [0, 0, 0]]], "The inputs.")
    expect(mask, [[True, True], [True, False]], "The mask.")


@exercise("first_pieces")
def test_one_row(student):
    """The example of the docstring"""
    found = student.first_pieces(torch.arange(5.0).reshape(1, 5, 1), torch.tensor([[-100, 1, -100, 0, -100]]))
    expect(found, [([[1.0], [3.0]], [1, 0])])


@exercise("first_pieces")
def test_two_rows(student):
    """Rows with different numbers of words"""
    found = student.first_pieces(torch.arange(12.0).reshape(2, 3, 2), torch.tensor([[-100, 2, -100], [1, -100, 3]]))
    expect(found, [([[2.0, 3.0]], [2]), ([[6.0, 7.0], [10.0, 11.0]], [1, 3])])


RAGGED = torch.tensor([[True, True], [True, False]])


@exercise("CRFTagger")
def test_loss(student):
    """With all scores 0, two words cost log 9 and one word costs log 3"""
    tagger = tagger_with(student, torch.zeros(3, 3))
    loss = tagger(torch.zeros(2, 2, 3), torch.tensor([[1, 2], [1, 0]]), RAGGED)
    expect(loss, (math.log(9) + math.log(3)) / 2, "The loss is the mean over the two sentences.")


@exercise("CRFTagger")
def test_example_of_CRFTagger(student):
    """The example of the docstring"""
    tagger = tagger_with(student, torch.zeros(3, 3))
    scores, mask = torch.tensor([[[0.0, 1, 3], [0, 0, 2]]]), torch.tensor([[True, True]])
    expect(tagger.decode(scores, mask), [[1, 2]], "No valid sequence starts with I-PER.")
    expect(tagger.decode(scores, mask, constrained=False), [[2, 2]], "Without constraints, I-PER I-PER scores 5.")


@exercise("CRFTagger")
def test_transitions(student):
    """Decoding uses the learned transitions, and stops at padding"""
    tagger = tagger_with(student, [[0, 0, 0], [0, 0, 3], [0, 0, 0]])
    scores = torch.tensor([[[0.0, 4, 0], [2, 0, 0]], [[0, 1, 0], [0, 0, 0]]])
    expect(tagger.decode(scores, RAGGED), [[1, 2], [1]], "B-PER I-PER scores 4 + 3, and B-PER O scores 4 + 2.")


@exercise("build_tagger")
def test_sizes(student):
    """Every size reaches the encoder, and the CRF has a row for each label"""
    tagger = student.build_tagger(LABELS, vocab=30, hidden=16, heads=2, layers=1)
    expect(tagger.encoder.sizes, {"vocab": 30, "hidden": 16, "heads": 2, "layers": 1, "num_labels": 3})
    expect(tagger.crf.transitions.shape, (3, 3), "The shape of the transitions.")


@exercise("train")
def test_steps(student):
    """Three steps of Adam on one sentence"""
    model = inside(student, Recorder)
    losses = student.train(model, [example([1.0], [2])], 3, 4, 0.25)
    expect(losses, [4.0, 2.25, 1.0178], "The error starts at 2, and Adam's first step takes it to 1.5.", atol=1e-3)
    expect(model.slope, 0.7315, "The slope after three steps.", atol=1e-3)


@exercise("train")
def test_batches(student):
    """Each epoch shows every example once, in a new order"""
    model = inside(student, Recorder)
    student.train(model, numbered(14), 2, 4, 0.01)
    batches = model.batches
    expect([len(batch) for batch in batches], [4, 4, 4, 2] * 2, "The batch sizes of two epochs of 14 examples.")
    first, second = ([n for batch in epoch for n in batch] for epoch in (batches[:4], batches[4:]))
    expect([sorted(first), sorted(second)], [list(range(1, 15))] * 2, "The examples that each epoch showed.")
    expect(first != second, True, "The two epochs should come in different orders.")


@exercise("train")
def test_mean(student):
    """Every sentence counts equally in an epoch's loss"""
    examples = [example([1.0], [tag]) for tag in (1, 2, 5)]
    losses = student.train(inside(student, Recorder), examples, 1, 2, 1e-9)
    expect(losses, [10.0], "The sentences have the losses 1, 4 and 25, and the model hardly moves.", atol=1e-3)


@exercise("compare_decoders")
def test_example_of_compare_decoders(student):
    """The example of the docstring"""
    found = student.compare_decoders(
        tagger_with(student, torch.zeros(3, 3)), [example([[0.0, 1, 3], [0, 0, 2]], [1, 2])]
    )
    wrong = {"accuracy": 0.5, "f1": 0.0, "invalid": 1}
    expect(found, {"greedy": wrong, "viterbi": wrong, "constrained": {"accuracy": 1.0, "f1": 1.0, "invalid": 0}})


@exercise("compare_decoders")
def test_transitions_of_compare_decoders(student):
    """Two sentences, where a transition repairs one of greedy's errors"""
    tagger = tagger_with(student, [[0, 0, 0], [0, 0, 3], [0, 0, 0]])
    examples = [example([[0.0, 4, 0], [2, 0, 0]], [1, 2]), example([[0.0, 1, 0]], [1])]
    right = {"accuracy": 1.0, "f1": 1.0, "invalid": 0}
    expected = {"greedy": {"accuracy": 2 / 3, "f1": 0.5, "invalid": 0}, "viterbi": right, "constrained": right}
    expect(student.compare_decoders(tagger, examples), expected, "Greedy gives B-PER O for the gold B-PER I-PER.")


@exercise("forbidden_transitions")
def test_one_type(student):
    """The example of the docstring"""
    transitions = torch.tensor([[1.0, 2, -3], [4, 5, 6], [7, 8, 9]])
    expect(student.forbidden_transitions(transitions, LABELS), [("O", "I-PER", -3.0)])


@exercise("forbidden_transitions")
def test_two_types(student):
    """Two types have six forbidden steps, listed from the highest score down"""
    found = student.forbidden_transitions(torch.arange(25.0).reshape(5, 5), [*LABELS, "B-LOC", "I-LOC"])
    expect([score for _, _, score in found], [22.0, 17.0, 14.0, 9.0, 4.0, 2.0], "Entry [i, j] has the score 5i + j.")
    expect(found[0], ("I-LOC", "I-PER", 22.0))
