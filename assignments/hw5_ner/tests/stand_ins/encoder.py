"""Stands in for your encoder.py in the visible tests. Its model notes its sizes, and reads no context."""

from torch import nn

PAD = 0
POSITIONS = 128
FEED_FORWARD = 128


class EmissionHead(nn.Module):
    def __init__(self, hidden, num_labels):
        super().__init__()
        self.num_labels = num_labels
        self.linear = nn.Linear(1, 1)  # never used

    def forward(self, states):
        return states[..., : self.num_labels]


class TinyBertNER(nn.Module):
    def __init__(self, vocab=100, hidden=64, heads=4, layers=2, num_labels=7):
        super().__init__()
        self.sizes = {"vocab": vocab, "hidden": hidden, "heads": heads, "layers": layers, "num_labels": num_labels}
        self.embed = nn.Embedding(vocab, num_labels)
        self.pos, self.encoder, self.head = nn.Embedding(1, 1), nn.Identity(), EmissionHead(hidden, num_labels)

    def forward(self, ids):
        return self.embed(ids)
