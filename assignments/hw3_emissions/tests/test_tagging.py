import torch

from seqcheck import exercise, expect


@exercise("masked_loss")
def test_loss_example(student):
    """The example in the docstring, and its gradient"""
    scores = torch.tensor([[[0.0, 0.0], [9.0, 1.0]]], requires_grad=True)
    loss = student.masked_loss(scores, torch.tensor([[1, -100]]))
    expect(loss, 0.6931, atol=1e-4)
    loss.backward()
    expect(scores.grad, [[[0.5, -0.5], [0.0, 0.0]]], "This is the gradient with respect to the scores.")


@exercise("masked_loss")
def test_loss_of_a_batch(student):
    """Three counted positions in two sentences"""
    scores = torch.tensor([[[2.0, 0.0, 1.0], [2.0, 0.0, 1.0]], [[2.0, 0.0, 1.0], [5.0, 5.0, 0.0]]])
    loss = student.masked_loss(scores, torch.tensor([[0, 2], [1, -100]]))
    expect(loss, 1.4076, "The three positions cost 0.4076, 1.4076 and 2.4076.", atol=1e-4)
    expect(student.masked_loss(scores, torch.tensor([[0, 0], [1, -100]])), 1.0743, atol=1e-4)


@exercise("greedy_decode")
def test_greedy_example(student):
    """The example in the docstring, with a second row that keeps only its last position"""
    scores = torch.tensor([[[1.0, 3.0], [9.0, 0.0], [2.0, -1.0]], [[4.0, 2.0], [0.0, 1.0], [0.0, 1.0]]])
    expect(student.greedy_decode(scores, torch.tensor([[True, False, True], [False, False, True]])), [[1, 0], [1]])
