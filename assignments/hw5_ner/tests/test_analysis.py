"""These run on the modules in stand_ins/, which handle sentences of at most two words."""

import torch
from samples import LABELS, example, tagger_with

from seqcheck import exercise, expect


@exercise("compare_decoders")
def test_example(student):
    """The example of the docstring"""
    found = student.compare_decoders(
        tagger_with(student, torch.zeros(3, 3)), [example([[0.0, 1, 3], [0, 0, 2]], [1, 2])]
    )
    wrong = {"accuracy": 0.5, "f1": 0.0, "invalid": 1}
    expect(found, {"greedy": wrong, "viterbi": wrong, "constrained": {"accuracy": 1.0, "f1": 1.0, "invalid": 0}})


@exercise("compare_decoders")
def test_transitions(student):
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
