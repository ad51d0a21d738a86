# Generated from solutions/hw5_ner/training.py. Make changes there. [575373d9]
"""The training loop."""

import random
from collections.abc import Callable

import torch
from batches import make_batch
from torch import Tensor, nn


def train(
    model: nn.Module,
    examples: list[tuple[Tensor, Tensor]],
    epochs: int,
    batch_size: int,
    lr: float,
    seed: int = 0,
    after_epoch: Callable[[], object] | None = None,
) -> list[float]:
    """Train `model` in place, and return the mean loss per sentence of each epoch.

    `model(inputs, tags, mask)` gives a batch's loss, averaged over its sentences. The tests pass
    a `toy.Recorder`, and also a tagger from your `build_tagger`. There is at least one example
    and one epoch, and the tests have up to 400 examples and 20 epochs.

    - One `torch.optim.Adam` serves the whole run. It has all of the model's parameters, the
      learning rate `lr`, and otherwise its default settings. There is no clipping or schedule.
    - Each epoch goes through all the examples once, in a newly shuffled order, `batch_size` at
      a time; the last batch holds what is left. The orders depend on `seed`: the same seed
      gives the same ones, and another seed gives others. The list `examples` is left as it was.
    - Each batch is one call of the model, in training mode, and one step on that loss alone.
    - An epoch's loss is a plain number, made from the losses of those calls. Every sentence
      counts equally, whatever the size of its batch.
    - `after_epoch`, if given, is called without arguments at the end of each epoch. It may
      evaluate the model, and so leave it in evaluation mode.

    Example: with 3 examples and `batch_size=2`, an epoch whose batches have losses 1.0 and 4.0
    has the loss 2.0.
    """
    raise NotImplementedError
