"""Positions as a parameter with a batch axis, named layers in a Sequential, and a mask that is added to the scores."""

from collections import OrderedDict

import torch
from torch import nn


class EmissionHead(nn.Module):
    def __init__(self, hidden, num_labels):
        super().__init__()
        self.linear = nn.Linear(hidden, num_labels)

    def forward(self, states):
        return self.linear(states.flatten(0, 1)).unflatten(0, states.shape[:2])


class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.embed = nn.Embedding(vocab, hidden, padding_idx=0)
        self.pos = nn.Parameter(0.02 * torch.randn(1, 128, hidden))
        blocks = [nn.TransformerEncoderLayer(hidden, heads, 128, 0.0, batch_first=True) for _ in range(layers)]
        self.encoder = nn.Sequential(OrderedDict((f"{layers - n}_to_go", block) for n, block in enumerate(blocks)))
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, ids):
        states = self.embed(ids) + self.pos[:, : ids.shape[1]]
        blocked = torch.zeros(ids.shape).masked_fill(ids == 0, -1e9)
        for block in self.encoder:
            states = block(states, src_key_padding_mask=blocked)
        return self.head(states) * (ids != 0)[:, :, None]
