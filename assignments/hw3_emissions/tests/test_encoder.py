import torch
from fixed_weights import fill

from seqcheck import exercise, expect, inside


def small_model(student):
    model = student.TinyBertNER(vocab=10, hidden=8, heads=2, layers=2, num_labels=3)
    inside(student, fill, model)
    model.eval()
    return model


@exercise("EmissionHead")
def test_head_size(student):
    """64 hidden numbers and 7 labels make 455 parameters"""
    head = student.EmissionHead(64, 7)
    expect(sum(parameter.numel() for parameter in head.parameters()), 455)
    expect(head(torch.ones(1, 8, 64)).shape, (1, 8, 7), "This is the shape of the scores.")


@exercise("EmissionHead")
def test_head_scores(student):
    """The scores are raw"""
    head = student.EmissionHead(3, 2)
    weight, bias = torch.tensor([[1.0, 2.0, 0.0], [0.0, -1.0, -3.0]]), torch.tensor([0.5, 0.0])
    head.linear.load_state_dict({"weight": weight, "bias": bias})
    expect(head(torch.tensor([[[1.0, 1.0, 1.0], [2.0, 0.0, 1.0]]])), [[[3.5, -4.0], [2.5, -3.0]]])


@exercise("TinyBertNER")
def test_size(student):
    """81,991 parameters, and scores of shape (1, 8, 7)"""
    model = student.TinyBertNER()
    count = sum(parameter.numel() for parameter in model.parameters())
    expect(count, 81991, "The parts should have 6,400 (embed), 8,192 (pos), 66,944 (encoder) and 455 (head).")
    expect(model(torch.tensor([[5, 12, 8, 23, 45, 7, 61, 19]])).shape, (1, 8, 7), "This is the shape of the scores.")


@exercise("TinyBertNER")
def test_fixed_weights(student):
    """A small model gives known scores with the weights of fixed_weights.py"""
    expected = [[[0.1269, 2.4157, 0.7669], [0.2559, 1.1995, -1.277]]]
    expect(small_model(student)(torch.tensor([[3, 1]])), expected, atol=2e-4)


@exercise("TinyBertNER")
def test_padding(student):
    """Padding does not change the scores of real tokens, but another real token does"""
    model = small_model(student)
    alone = model(torch.tensor([[3, 1]]))[0]
    batch = model(torch.tensor([[3, 1, 0, 0], [3, 1, 4, 0], [5, 9, 2, 6]]))
    expect(batch[0, :2], alone, "The ids [3, 1] scored differently in a batch, padded to [3, 1, 0, 0].", atol=1e-4)
    expect(bool((batch[1, :2] - alone).abs().max() > 1e-3), True, "The ids [3, 1] should notice a 4 after them.")
