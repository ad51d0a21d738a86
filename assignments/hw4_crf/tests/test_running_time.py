"""The promise of O(T L^2) time. Code that fails one of these tests earns at most a quarter of that exercise."""

import torch
from crf_examples import NEW_YORK, layer, number, passes, tensors

from seqcheck import exercise, expect

WHY = (
    "This is `visit New York today` ten times over, with smaller scores. It has 3^40 paths, so trying them all can "
    "never finish: build each token's values from those of its neighbour. If shorter sentences fail too, start there."
)
BEST_PATH = [0, 1, 2, 0] * 10


def forty_tokens():
    """No score is negative or large, so nothing but the length is hard."""
    emissions, transitions = tensors(*NEW_YORK)
    return emissions.repeat(10, 1) / 10, (transitions + 3) / 10


@exercise("viterbi_trellis", weight=0.25, at_most=0.25)
def test_trellis(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    expect(student.viterbi_trellis(*forty_tokens())[-1], [25.1, 24.7, 24.9], f"{WHY} This is the last row.", atol=0.01)


@exercise("viterbi", at_most=0.25)
def test_viterbi(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    path, score = student.viterbi(*forty_tokens())
    if not passes(expect, path, BEST_PATH):  # Either part shows that the search is fast enough.
        expect(number(score), 25.1, WHY, atol=0.01)


@exercise("log_partition", weight=0.5, at_most=0.25)
def test_partition(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    expect(number(student.log_partition(*forty_tokens())), 61.2079, WHY, atol=0.01)


@exercise("marginals", weight=0.5, at_most=0.25)
def test_marginals(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    expect(student.marginals(*forty_tokens())[21], [0.3475, 0.3412, 0.3113], f"{WHY} This is row 21.", atol=0.01)


@exercise("CRF", weight=0.25, at_most=0.25)
def test_layer(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""

    def loss(emissions, transitions, path, expected):
        mask = torch.ones(1, len(path), dtype=torch.bool)
        result = layer(student, transitions.tolist())(emissions[None], torch.tensor([path]), mask)
        expect(number(result), expected, WHY, atol=0.01)

    def decode(emissions, transitions, path, _):
        mask = torch.ones(1, len(path), dtype=torch.bool)
        expect(layer(student, transitions.tolist()).decode(emissions[None], mask), [path], WHY)

    # A method that is wrong on a short sentence loses the other tests. It is not held against the one that works.
    working = [check for check in (loss, decode) if passes(check, *tensors(*NEW_YORK), BEST_PATH[:4], 0.5839)]
    for check in working or [loss]:
        check(*forty_tokens(), BEST_PATH, 36.1079)


@exercise("forward_table", weight=0.5, at_most=0.25)
def test_forward_table(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    expect(
        student.forward_table(*forty_tokens())[-1], [60.315, 59.932, 60.04], f"{WHY} This is the last row.", atol=0.01
    )


@exercise("backward_table", weight=0.5, at_most=0.25)
def test_backward_table(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    expect(student.backward_table(*forty_tokens())[0], [59.982, 60.047, 60.044], f"{WHY} This is row 0.", atol=0.01)


@exercise("partition_gradient", weight=0.5, at_most=0.25)
def test_partition_gradient(student):
    """40 tokens have too many paths to try: without O(T L^2) time, you earn at most a quarter"""
    by_emission, by_transition = student.partition_gradient(*forty_tokens())
    if not passes(
        expect, by_transition[0], [5.323, 4.906, 3.526], "", 0, 0.01
    ):  # Either part shows that it is fast enough.
        expect(by_emission[21], [0.3475, 0.3412, 0.3113], f"{WHY} This is row 21 of the first result.", atol=0.01)
