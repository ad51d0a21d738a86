"""A list of layers, run on one sentence at a time with its padding taken out."""

import torch
from torch import nn


class EmissionHead(nn.Module):
    def __init__(self, hidden, num_labels):
        super().__init__()
        self.linear = nn.Linear(in_features=hidden, out_features=num_labels)

    def forward(self, states):
        return torch.stack([torch.stack([self.linear(token) for token in sentence]) for sentence in states])


class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.head = EmissionHead(hidden, num_labels)
        self.encoder = nn.ModuleList(
            nn.TransformerEncoderLayer(hidden, heads, 128, 0.0, batch_first=True) for _ in range(layers)
        )
        self.pos = nn.Parameter(torch.zeros(128, hidden))
        self.embed = nn.Embedding(vocab, hidden, 0)
        self.num_labels = num_labels

    def forward(self, ids):
        scores = torch.full((*ids.shape, self.num_labels), float("nan"))
        for b, row in enumerate(ids):
            real = [t for t, token in enumerate(row) if token != 0]
            states = torch.stack([self.embed(row[t]) + self.pos[t] for t in real])[None]
            for layer in self.encoder:
                states = layer(states)
            scores[b, real] = self.head(states)[0]
        return scores
