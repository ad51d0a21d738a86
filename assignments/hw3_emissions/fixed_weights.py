"""Given code: the same arbitrary weights for everyone's TinyBertNER, so that its scores can be compared."""

import numpy as np
import torch
from torch import nn

PARTS = ("embed", "pos", "encoder", "head")


def fill(model: nn.Module) -> None:
    """Overwrite the parameters of the four parts. The values depend only on their part, order and size."""
    generators = {part: np.random.RandomState(seed) for seed, part in enumerate(PARTS)}
    with torch.no_grad():
        for name, parameter in model.named_parameters(remove_duplicate=False):
            part = name.partition(".")[0]
            if part not in PARTS:
                continue
            values = generators[part].uniform(-1, 1, tuple(parameter.shape))
            if part == "embed":
                values[0] = 0
            elif part != "pos":
                values *= (3 / values.shape[-1]) ** 0.5
                values += values.ndim == 1 and name.endswith("weight")  # gains stay near 1
            parameter.copy_(torch.from_numpy(values))
