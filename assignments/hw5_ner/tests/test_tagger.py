"""These run on the modules in stand_ins/, which handle sentences of at most two words."""

import math

import torch
from samples import LABELS, tagger_with

from seqcheck import exercise, expect

RAGGED = torch.tensor([[True, True], [True, False]])


@exercise("CRFTagger")
def test_loss(student):
    """With all scores 0, two words cost log 9 and one word costs log 3"""
    tagger = tagger_with(student, torch.zeros(3, 3))
    loss = tagger(torch.zeros(2, 2, 3), torch.tensor([[1, 2], [1, 0]]), RAGGED)
    expect(loss, (math.log(9) + math.log(3)) / 2, "The loss is the mean over the two sentences.")


@exercise("CRFTagger")
def test_example(student):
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
