import math

from crf_examples import INF, NEW_YORK, tensors

from seqcheck import exercise, expect


@exercise("forward_table", promises=True)
def test_forward_example(student):
    """The forward table of `visit New York today`"""
    expected = [[2.0, 0.5, 0.0], [5.152, 4.0949, 3.2258], [6.8477, 6.7752, 9.255], [12.9368, 9.014, 10.9615]]
    expect(student.forward_table(*tensors(*NEW_YORK)), expected, atol=1e-3)


@exercise("forward_table")
def test_forward_counts_paths(student):
    """When every score is 0 or -inf, a cell is the log of the number of paths that reach it"""
    transitions = [[0.0, 0.0], [-INF, 0.0]]  # Label 0 may not follow label 1.
    expected = [[0, 0], [0, math.log(2)], [0, math.log(3)]]
    expect(student.forward_table(*tensors([[0.0, 0.0]] * 3, transitions)), expected, atol=1e-4)


@exercise("backward_table", promises=True)
def test_backward_example(student):
    """The backward table of `visit New York today`"""
    expected = [[10.8549, 10.6144, 10.353], [6.0797, 8.6648, 7.7375], [4.0312, 3.4854, 3.6429], [0.0, 0.0, 0.0]]
    expect(student.backward_table(*tensors(*NEW_YORK)), expected, atol=1e-3)


@exercise("backward_table")
def test_backward_counts_paths(student):
    """When every score is 0 or -inf, a cell is the log of the number of ways to go on"""
    transitions = [[0.0, 0.0], [-INF, 0.0]]  # Label 0 may not follow label 1.
    expected = [[math.log(3), 0], [math.log(2), 0], [0, 0]]
    expect(student.backward_table(*tensors([[0.0, 0.0]] * 3, transitions)), expected, atol=1e-4)
