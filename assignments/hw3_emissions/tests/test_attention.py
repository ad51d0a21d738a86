import torch

from seqcheck import exercise, expect


def example():
    """The README's states, for `to`, `York` and one more token, and its three maps."""
    states = torch.tensor([[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]])
    return states, torch.tensor([[0.0], [2.0]]), torch.tensor([[1.0], [0.0]]), torch.tensor([[10.0], [0.0]])


@exercise("self_attention", promises=True)
def test_example(student):
    """The README's example, in which the third token is padding"""
    outputs, weights = student.self_attention(*example(), torch.tensor([[True, True, False]]))
    expect(weights[0, :2], [[0.5, 0.5, 0], [0.8808, 0.1192, 0]], "These are the real tokens' weights.", atol=1e-3)
    expect(outputs[0, :2], [[5], [8.808]], "These are the real tokens' outputs.", atol=1e-3)


@exercise("self_attention")
def test_scale(student):
    """With keys four wide, the scores are halved"""
    states, to_query, to_key, to_value = example()
    _, weights = student.self_attention(states, to_query.repeat(1, 4), to_key.repeat(1, 4), to_value)
    expect(weights[0, 1], [0.4955, 0.0091, 0.4955], "Token 1 has the products 8, 0 and 8 with the keys.", atol=1e-3)
