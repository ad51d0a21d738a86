"""Given: a model that is small enough to follow by hand, for trying out `train`."""

import torch
from torch import Tensor, nn


class Recorder(nn.Module):
    """Fits tag = slope * input + offset by squared error, and notes what is done to it."""

    def __init__(self, slope: float = 0.0, offset: float = 0.0) -> None:
        super().__init__()
        self.slope = nn.Parameter(torch.tensor(slope))
        self.offset = nn.Parameter(torch.tensor(offset))
        self.batches: list[list[float]] = []  # for each call, the first input of each sentence
        self.modes: list[bool] = []  # for each call, whether it came in training mode
        self.pauses: list[int] = []  # for each `pause`, the number of calls before it

    def forward(self, inputs: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The squared error of each sentence, averaged over the sentences. All three are (B, T)."""
        self.batches.append(inputs[:, 0].tolist())
        self.modes.append(self.training)
        errors = self.slope * inputs + self.offset - tags
        return errors[mask].square().sum() / len(inputs)

    def pause(self) -> None:
        """Do what an evaluation between epochs would do. Pass it as `after_epoch`."""
        self.pauses.append(len(self.batches))
        self.eval()
