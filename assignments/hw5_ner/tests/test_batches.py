import torch
from samples import example

from seqcheck import exercise, expect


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
