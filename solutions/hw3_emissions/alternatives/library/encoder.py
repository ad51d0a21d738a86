"""Nested tensors left on, a buffer of positions, a second name for the layers, and a head that starts at zero."""

import torch
from torch import nn


class EmissionHead(nn.Module):
    def __init__(self, hidden, num_labels):
        super().__init__()
        self.linear = nn.Linear(hidden, num_labels)
        nn.init.zeros_(self.linear.weight)
        self.register_buffer("calls", torch.tensor(0))

    def forward(self, x):
        self.calls += 1
        return torch.einsum("bth,lh->btl", x.double(), self.linear.weight.double()) + self.linear.bias


class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.register_buffer("positions", torch.arange(128)[None])
        self.embed = nn.Embedding(num_embeddings=vocab, embedding_dim=hidden, padding_idx=0)
        self.pos = nn.Embedding(128, hidden)
        stack = nn.TransformerEncoder(
            nn.TransformerEncoderLayer(d_model=hidden, nhead=heads, dim_feedforward=128, dropout=0, batch_first=True),
            num_layers=layers,
        )
        self.blocks = stack.layers
        self.encoder = stack
        self.head = EmissionHead(hidden, num_labels)

    def forward(self, input_ids):
        print("shape", input_ids.shape)
        x = self.embed(input_ids) + self.pos(self.positions[:, : input_ids.size(1)])
        return self.head(self.encoder(x, src_key_padding_mask=input_ids.eq(0)))
