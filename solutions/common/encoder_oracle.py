"""TinyBertNER written out from the attention formulas, and the means to move weights in and out of a student's model.

Weights are a dict of float tensors under names that do not depend on how a model stores them: "embed", "pos",
"encoder.<layer>.<PyTorch's name within a layer>", "head.weight" and "head.bias".
"""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from seqcheck import fail

Weights = dict[str, Tensor]
POSITIONS = FEED_FORWARD = 128


class Sizes(NamedTuple):
    """The arguments of TinyBertNER, in order."""

    vocab: int = 100
    hidden: int = 64
    heads: int = 4
    layers: int = 2
    num_labels: int = 7


def shapes(sizes: Sizes) -> dict[str, tuple[int, ...]]:
    """The shape of every weight."""
    width = sizes.hidden
    layer = {
        "self_attn.in_proj_": (3 * width, width),
        "self_attn.out_proj.": (width, width),
        "linear1.": (FEED_FORWARD, width),
        "linear2.": (width, FEED_FORWARD),
        "norm1.": (width,),
        "norm2.": (width,),
    }
    maps = {f"encoder.{n}.{name}": shape for n in range(sizes.layers) for name, shape in layer.items()}
    maps["head."] = (sizes.num_labels, width)
    result: dict[str, tuple[int, ...]] = {"embed": (sizes.vocab, width), "pos": (POSITIONS, width)}
    for name, shape in maps.items():
        result |= {name + "weight": shape, name + "bias": shape[:1]}
    return result


def random_weights(rng: np.random.Generator, sizes: Sizes) -> Weights:
    """Float32 weights that keep activations near 1 and leave no bias or gain at its default."""
    weights = {}
    for name, shape in shapes(sizes).items():
        values = rng.random(shape, dtype=np.float32) * 2 - 1
        if len(shape) == 1:
            values = 0.3 * values + name.endswith("weight")
        elif name not in ("embed", "pos"):
            values *= math.sqrt(3 / shape[1])
        weights[name] = torch.from_numpy(values)
    weights["embed"][0] = 0  # as in any model with a padding_idx
    return weights


def locate(stored: Mapping[str, Tensor], sizes: Sizes, prefix: str = "") -> dict[str, str]:
    """Map our names to those in `stored`, a model's parameters or state dict. Fails the test if they do not fit.

    `prefix` is the place of the TinyBertNER within a larger model, such as "tagger.".
    """
    marker = "self_attn.in_proj_weight"
    stack = [key.removesuffix(marker) for key in stored if key.startswith(prefix + "encoder.") and key.endswith(marker)]
    if len(stack) != sizes.layers:
        fail("The number of standard encoder layers in `encoder` is wrong.", expected=sizes.layers, actual=len(stack))
    names = {}
    for name, shape in shapes(sizes).items():
        part, _, rest = name.partition(".")
        if part == "encoder":
            layer, _, within = rest.partition(".")
            keys = [stack[int(layer)] + within]
        elif part == "head":
            keys = [f"{prefix}head.linear.{rest}", f"{prefix}head.{rest}"]  # a bare Linear computes the same
        else:  # an Embedding, a bare Parameter, or a module around either
            keys = [key for key in stored if f"{key}.".startswith(f"{prefix}{part}.")]
        keys = [key for key in keys if key in stored]
        if not keys:
            fail(f"The model has no learned parameter for `{name}`.")
        # A table of positions often has an extra axis of length 1, for the batch.
        fitting = [key for key in keys if stored[key].squeeze().shape == tuple(n for n in shape if n != 1)]
        if not fitting:
            fail(f"`{keys[0]}` has the wrong shape.", expected=shape, actual=tuple(stored[keys[0]].shape))
        names[name] = fitting[0]
    return names


def parameters(model: Any) -> dict[str, Tensor]:
    """A model's parameters under every name that they have."""
    return dict(iter(model.named_parameters(remove_duplicate=False)))


def load_weights(model: Any, weights: Weights, sizes: Sizes, prefix: str = "") -> None:
    """Put the weights into a student's model, and leave whatever else it holds as it is."""
    stored = parameters(model)
    names = locate(stored, sizes, prefix)
    model.load_state_dict({key: weights[name].reshape(stored[key].shape) for name, key in names.items()}, strict=False)


def read_weights(stored: Mapping[str, Tensor], sizes: Sizes, prefix: str = "") -> Weights:
    """Take the weights out of a model's `parameters` or state dict, to score them with `emissions`."""
    names = locate(stored, sizes, prefix)
    return {name: stored[names[name]].detach().reshape(shape) for name, shape in shapes(sizes).items()}


def emissions(weights: Weights, ids: Tensor, sizes: Sizes) -> Tensor:
    """Float64 scores (B, T, L) for ids (B, T), differentiable in the weights. Compare them only where ids != 0."""
    w = {name: value.double() for name, value in weights.items()}

    def affine(x: Tensor, name: str) -> Tensor:
        return x @ w[name + "weight"].T + w[name + "bias"]

    def normalise(x: Tensor, name: str) -> Tensor:
        centred = x - x.mean(-1, keepdim=True)
        return centred / (centred.square().mean(-1, keepdim=True) + 1e-5).sqrt() * w[name + "weight"] + w[name + "bias"]

    batch, length = ids.shape
    x = w["embed"][ids] + w["pos"][:length]
    for layer in (f"encoder.{n}." for n in range(sizes.layers)):
        projected = affine(x, layer + "self_attn.in_proj_").reshape(batch, length, 3, sizes.heads, -1)
        query, key, value = projected.permute(2, 0, 3, 1, 4)  # each (B, heads, T, H / heads)
        match = query @ key.transpose(2, 3) / math.sqrt(sizes.hidden / sizes.heads)  # (B, heads, query, key)
        attention = match.masked_fill((ids == 0)[:, None, None, :], -math.inf).softmax(-1)
        mixed = (attention @ value).transpose(1, 2).reshape(x.shape)
        x = normalise(x + affine(mixed, layer + "self_attn.out_proj."), layer + "norm1.")
        x = normalise(x + affine(affine(x, layer + "linear1.").clamp(min=0), layer + "linear2."), layer + "norm2.")
    return affine(x, "head.")
