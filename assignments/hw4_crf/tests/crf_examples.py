"""The worked examples of the README, and small helpers for the tests."""

import numbers
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch import Tensor

from seqcheck import fail, plain

INF = float("inf")

# "Alice Smith left", with the labels O, B-PER, I-PER and B-ORG.
ALICE = (
    [[0.1, 3.0, 0.5, 0.2], [0.2, 0.3, 3.5, 0.1], [3.2, 0.1, 0.2, 0.3]],
    [[1.0, 0.5, -1.0, 0.5], [0.5, 0.5, 1.5, -2.0], [0.5, 0.5, 0.5, -2.0], [0.5, 0.5, -2.0, 0.5]],
)

# "visit New York today", with the labels O, B-LOC and I-LOC.
NEW_YORK = (
    [[2.0, 0.5, 0.0], [2.0, 1.5, 0.5], [0.5, 1.0, 3.0], [3.0, 0.0, 0.5]],
    [[1.0, 0.5, -3.0], [0.0, -1.0, 2.0], [0.5, -0.5, 1.0]],
)


def tensors(*tables: Any, grad: bool = False) -> list[Tensor]:
    """A fresh float32 tensor for each table."""
    return [torch.tensor(table, dtype=torch.float32, requires_grad=grad) for table in tables]


def number(result: Any) -> Any:
    """The one number in a result, however it is wrapped. The wrapping has a test of its own."""
    value = plain(result)
    while isinstance(value, list) and len(value) == 1:
        value = value[0]
    return value


def expect_scalar_tensor(result: Any) -> None:
    if not isinstance(result, Tensor) or result.shape != ():
        found = f"a tensor of shape {tuple(result.shape)}" if isinstance(result, Tensor) else "not a tensor"
        fail(f"The result should be a 0-d tensor, with the shape (). Yours is {found}.")


def expect_plain_path(path: Any) -> None:
    if not isinstance(path, list | tuple) or not all(isinstance(label, numbers.Integral) for label in path):
        fail("A path should be a list of ints: not a tensor, and with no tensors or floats in it.")


def backward(result: Any, scale: float = 1.0) -> None:
    if not isinstance(result, Tensor) or not result.requires_grad:
        fail("The result has no gradient. Something on the way turned a tensor into a plain number, or detached it.")
    (scale * result.sum()).backward()


def gradient(leaf: Tensor) -> np.ndarray:
    """What `backward` left in a tensor. One that went unused has the gradient zero."""
    grad = leaf.grad
    return np.zeros(leaf.shape) if grad is None else grad.numpy()


def layer(student: Any, transitions: Any) -> Any:
    """The student's CRF, holding these transitions."""
    crf = student.CRF(len(transitions))
    crf.load_state_dict({"transitions": torch.tensor(transitions, dtype=torch.float32)}, strict=False)
    return crf


def passes(check: Callable[..., Any], *args: Any) -> bool:
    """For a test that asks for only one of a result's parts."""
    try:
        check(*args)
    except Exception:
        return False
    return True
