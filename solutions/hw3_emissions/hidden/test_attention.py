"""Self-attention against float64 NumPy, one token at a time and with the padding taken out beforehand."""

import numpy as np
import torch

from seqcheck import exercise, expect, fail, plain

OUTPUTS, WEIGHTS = 0, 1


def attention(states, to_query, to_key, to_value, mask):
    outputs, weights = np.zeros((*mask.shape, to_value.shape[1])), np.zeros((*mask.shape, mask.shape[1]))
    for b, t in np.argwhere(mask):
        real = states[b, mask[b]]
        scores = real @ to_key @ (states[b, t] @ to_query) / to_key.shape[1] ** 0.5
        shares = np.exp(scores - np.logaddexp.reduce(scores))
        weights[b, t, mask[b]] = shares
        outputs[b, t] = np.average(real, axis=0, weights=shares) @ to_value
    return outputs, weights


def draw(rng, batch=2, length=4, hidden=5, width=3, values=2):
    shapes = [(batch, length, hidden), (hidden, width), (hidden, width), (hidden, values)]
    return [rng.uniform(-1, 1, shape) for shape in shapes]


def tensors(tables, grad=False):
    return [torch.tensor(table, dtype=torch.float32, requires_grad=grad) for table in tables]


def check(student, tables, mask=None, parts=(OUTPUTS, WEIGHTS), atol=1e-4):
    real = np.ones(tables[0].shape[:2], bool) if mask is None else np.array(mask, bool)
    result = student.self_attention(*tensors(tables), *([] if mask is None else [torch.tensor(real)]))
    expected = attention(*tables, real)
    for part in parts:
        name, found = ["outputs", "weights"][part], np.array(plain(result[part]), dtype=float)
        expect(found.shape, expected[part].shape, f"This is the shape of the {name}.")
        expect(found[real], expected[part][real], f"These are the {name} of the real tokens.", atol=atol)
        if not np.isfinite(found).all():
            fail(f"The {name} of the padding should be finite.")
    return result


def sizes(rng):
    return [draw(rng, *size) for size in [(2, 4, 5, 3, 2), (3, 3, 3, 3, 3), (1, 6, 2, 8, 5), (2, 1, 3, 2, 2)]]


@exercise("self_attention", weight=3)
def test_weights(student, rng):
    """The weights, at several sizes"""
    for tables in sizes(rng):
        check(student, tables, parts=[WEIGHTS])


@exercise("self_attention", weight=3)
def test_outputs(student, rng):
    """The outputs, at several sizes"""
    for tables in sizes(rng):
        check(student, tables, parts=[OUTPUTS])


@exercise("self_attention", weight=4, at_most=0.5)
def test_padding(student, rng):
    """Padding at the ends of sentences gets no attention"""
    check(student, draw(rng, 3, 4), [[1, 1, 0, 0], [1, 1, 1, 1], [1, 0, 0, 0]])
    check(student, draw(rng, 3, 3), [[1, 1, 1], [1, 0, 0], [1, 1, 0]])


@exercise("self_attention", weight=2)
def test_padding_anywhere(student, rng):
    """Padding before and between real tokens"""
    check(student, draw(rng, 2, 5), [[0, 0, 1, 1, 1], [1, 0, 1, 0, 1]])


@exercise("self_attention", weight=2)
def test_large(student, rng):
    """Very large and very negative scores, beside padding"""
    for sign in (1, -1):
        states, to_query, to_key, to_value = draw(rng, width=4)
        # One feature, the same in every token, adds 900 to each score or takes it away.
        states[:, :, 0], to_query[:, 0], to_key[:, 0] = 1, 0, 0
        to_query[0, 0], to_key[0, 0] = sign * 45, 40
        check(student, [states, to_query, to_key, to_value], [[1, 1, 1, 0], [1, 1, 0, 0]], atol=5e-3)


@exercise("self_attention", weight=4)
def test_gradients(student, rng):
    """Gradients reach the states and the three maps"""
    tables, real = draw(rng), np.array([[1, 1, 1, 1], [1, 1, 1, 0]], bool)
    leaves, pull = tensors(tables, grad=True), rng.uniform(-1, 1, (2, 4, 2)) * real[:, :, None]
    outputs = student.self_attention(*leaves, torch.tensor(real))[OUTPUTS]
    if not isinstance(outputs, torch.Tensor) or not outputs.requires_grad:
        fail("The outputs have no gradient.")
    (outputs * torch.tensor(pull)).sum().backward()
    for index, name in enumerate(["states", "to_query", "to_key", "to_value"]):
        direction = rng.normal(size=tables[index].shape)
        ends = [[*tables[:index], tables[index] + step * direction, *tables[index + 1 :]] for step in (1e-5, -1e-5)]
        high, low = ((attention(*end, real)[OUTPUTS] * pull).sum() for end in ends)
        grad = leaves[index].grad
        slope = 0.0 if grad is None else (grad.numpy() * direction).sum()
        expect(slope, (high - low) / 2e-5, f"This is the gradient of `{name}` in one direction.", atol=1e-4)


@exercise("self_attention", promises=True)
def test_form(student, rng):
    """The results are two tensors, and the arguments are left unchanged"""
    result = check(student, draw(rng), [[1, 1, 1, 1], [1, 1, 0, 0]])
    if [isinstance(table, torch.Tensor) for table in result] != [True, True]:
        fail("The result should be a pair of tensors.")


@exercise("self_attention")
def test_long(student, rng):
    """A sentence of over 256 tokens"""
    check(student, draw(rng, 1, 260), parts=[OUTPUTS])
