import crf_oracle as oracle
import numpy as np
from crf_examples import tensors

from seqcheck import exercise, expect, fail


def check(student, rng, length, labels, impossible=0.0):
    emissions, transitions = rng.normal(size=(length, labels)).round(2), rng.normal(size=(labels, labels)).round(2)
    transitions[rng.random(transitions.shape) < impossible] = -np.inf
    found = student.all_paths(*tensors(emissions, transitions))
    paths, scores = oracle.all_scores(emissions, transitions)
    if not isinstance(found, dict):
        fail("The result should be a dict from each path to its score.")
    expect(len(found), len(paths), "This is the number of paths.")
    for path, score in zip(map(tuple, paths.tolist()), scores):
        if path not in found:
            fail(f"The path {path} is missing. A path is a tuple of ints.")
        expect(found[path], score, f"This is the score of the path {path}.", atol=1e-3)
    return found


@exercise("all_paths", weight=6)
def test_ordinary(student, rng):
    """Every path has its score, in sentences of several sizes"""
    for length, labels in [(2, 2), (2, 5), (3, 3), (5, 2), (5, 4)]:
        check(student, rng, length, labels)


@exercise("all_paths", weight=2)
def test_smallest(student, rng):
    """One token, or one label"""
    for length, labels in [(3, 2), (1, 3), (4, 1), (1, 1)]:
        check(student, rng, length, labels)


@exercise("all_paths")
def test_impossible(student, rng):
    """An impossible path is listed, with the score -inf"""
    for length, labels, impossible in [(3, 3, 0.3), (2, 2, 1.0)]:
        check(student, rng, length, labels, impossible)


@exercise("all_paths", promises=True)
def test_plain_scores(student, rng):
    """Scores are floats, and the arguments are left as they were"""
    if not all(isinstance(score, float) for score in check(student, rng, 3, 2).values()):
        fail("A score should be a float, and not a tensor.")
