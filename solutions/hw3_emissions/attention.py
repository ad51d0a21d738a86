"""One head of self-attention, written out."""

import math

import torch
from torch import Tensor


def self_attention(
    states: Tensor, to_query: Tensor, to_key: Tensor, to_value: Tensor, mask: Tensor | None = None
) -> tuple[Tensor, Tensor]:
    """Let each token take a weighted mean of the values of its sentence's real tokens, its own included.

    A token's query is its state times `to_query`, and likewise for its key and its value. There are no biases. Token t
    scores token u by t's query times u's key, over the square root of their width. A softmax over u gives the weights.

    All numbers are finite float32. Scores may be anywhere from -1000 to 1000, and T up to 300. Gradients flow from the
    outputs to `states` and to the three maps. No argument is changed.

    Args:
        states: (B, T, H), a vector for each token of B sentences.
        to_query, to_key: (H, D) each.
        to_value: (H, W), where W need not be D.
        mask: (B, T), a bool tensor that is True at real tokens. Padding may stand anywhere in a row, and every row has
            a real token. No mask means no padding.

    Returns:
        outputs: (B, T, W).
        weights: (B, T, T). Cell [b, t, u] is the share that token t gives to token u, which is 0 if u is padding.
        Where t itself is padding, both may hold any finite numbers.

    >>> states = torch.tensor([[[1.0, 0.0], [0.0, 1.0], [1.0, 1.0]]])
    >>> to_query, to_key = torch.tensor([[0.0], [2.0]]), torch.tensor([[1.0], [0.0]])
    >>> outputs, weights = self_attention(states, to_query, to_key, torch.eye(2), torch.tensor([[True, True, False]]))
    >>> weights[0, :2]
    tensor([[0.5000, 0.5000, 0.0000],
            [0.8808, 0.1192, 0.0000]])
    """
    ### BEGIN SOLUTION
    queries, keys, values = states @ to_query, states @ to_key, states @ to_value
    scores = queries @ keys.transpose(1, 2) / math.sqrt(keys.shape[2])  # (B, T, T) as [sentence, reader, read]
    if mask is not None:
        scores = scores.masked_fill(~mask[:, None, :], -math.inf)
    weights = torch.softmax(scores, dim=2)
    return weights @ values, weights
    ### END SOLUTION
