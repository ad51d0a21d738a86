"""Getting by with few labels: weak supervision and active learning."""

import math

import torch

from seqcheck import exercise, expect


@exercise("dictionary_spans")
def test_longest(student):
    """The longest name wins, and its words are not used again"""
    dictionary = {"Ann": "PER", "Ann Arbor": "LOC", "Arbor": "LOC"}
    found = student.dictionary_spans(["in", "Ann", "Arbor", "we", "met", "Ann"], dictionary)
    expect(found, [("LOC", 1, 3), ("PER", 5, 6)])


@exercise("dictionary_spans")
def test_whole_words(student):
    """Only whole words match, in the same case"""
    expect(student.dictionary_spans(["Rose", "rose", "Rosemary"], {"Rose": "PER"}), [("PER", 0, 1)])


@exercise("cue_spans")
def test_runs(student):
    """A run of capitalised words ends at the next cue"""
    found = student.cue_spans(["In", "New", "York", "Dr", "Ada", "Li"], {"in": "LOC", "dr": "PER"})
    expect(found, [("LOC", 1, 3), ("PER", 4, 6)])


@exercise("cue_spans")
def test_no_name(student):
    """A cue without a name after it gives nothing"""
    expect(student.cue_spans(["in", "town", "Bob", "in", "Lima", "in"], {"in": "LOC"}), [("LOC", 4, 5)])


@exercise("vote")
def test_majority(student):
    """Two votes beat a longer span with one"""
    proposals = [[("LOC", 1, 3)], [("PER", 1, 4), ("PER", 5, 6)], [("LOC", 1, 3)], []]
    expect(student.vote(proposals), [("LOC", 1, 3), ("PER", 5, 6)])
    expect(student.vote(proposals, min_votes=2), [("LOC", 1, 3)], "With min_votes=2.")


@exercise("vote")
def test_ties(student):
    """With equal votes the longer span wins, and touching spans both stay"""
    expect(student.vote([[("PER", 0, 1), ("LOC", 1, 2)], [("PER", 1, 4)]]), [("PER", 0, 1), ("PER", 1, 4)])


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
def test_ties_of_choose_sentences(student):
    """Among equals, the lower index goes first"""
    expect(student.choose_sentences([0.5, 0.1, 0.5, 0.5], [1, 1, 1, 1], [], 2), [0, 2])
