"""A small BERT-style encoder that gives every token a score for every label."""

import torch
from torch import Tensor, nn

PAD = 0  # the token id of padding
POSITIONS = 128  # the longest row that the model can read
FEED_FORWARD = 128  # the width of the feed-forward block in each encoder layer


class EmissionHead(nn.Module):
    """One linear map, with a bias, applied to every token's hidden state.

    Its one layer is `self.linear`, an `nn.Linear` from `hidden` numbers to `num_labels`.

    Example: `EmissionHead(64, 7)` has 455 parameters and maps shape (1, 8, 64) to (1, 8, 7).
    """

    def __init__(self, hidden: int, num_labels: int) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.linear = nn.Linear(hidden, num_labels)
        ### END SOLUTION

    def forward(self, states: Tensor) -> Tensor:
        """Map float32 hidden states (B, T, hidden) to raw scores (B, T, num_labels).

        Raw means no softmax and no activation. Training and evaluation mode give the same scores.
        Gradients flow to the layer and back to `states`, which is left unchanged.
        States lie between -1000 and 1000, and B or T may be in the hundreds.
        """
        ### BEGIN SOLUTION
        return self.linear(states)
        ### END SOLUTION


class TinyBertNER(nn.Module):
    """Embeddings, a Transformer encoder and an emission head.

    All of its parameters are learned, and belong to four attributes:

    embed    An `nn.Embedding` of `vocab` tokens, `hidden` wide, whose `padding_idx` is PAD.
    pos      A table with one row of `hidden` numbers for each of the POSITIONS positions.
    encoder  `layers` of PyTorch's standard encoder layers, first to last, each with weights of its own:
             `heads` attention heads, a feed-forward width of FEED_FORWARD, batch first, no dropout,
             and every other setting at its default. Stack them in any container that PyTorch offers.
    head     An `EmissionHead` for `num_labels` labels.

    Every size may differ from its default, provided that `heads` divides `hidden`. POSITIONS and
    FEED_FORWARD stay as they are at any size.

    Example: `TinyBertNER()` has 6,400 + 8,192 + 66,944 + 455 = 81,991 parameters, and maps the ids
    [[5, 12, 8, 23, 45, 7, 61, 19]], of shape (1, 8), to scores of shape (1, 8, 7).
    """

    def __init__(
        self, vocab: int = 100, hidden: int = 64, heads: int = 4, layers: int = 2, num_labels: int = 7
    ) -> None:
        super().__init__()
        ### BEGIN SOLUTION
        self.embed = nn.Embedding(vocab, hidden, padding_idx=PAD)
        self.pos = nn.Embedding(POSITIONS, hidden)
        layer = nn.TransformerEncoderLayer(hidden, heads, FEED_FORWARD, dropout=0.0, batch_first=True)
        # The stack makes its own copies of `layer`. Nested tensors are only a speed-up, and they print warnings.
        self.encoder = nn.TransformerEncoder(layer, layers, enable_nested_tensor=False)
        self.head = EmissionHead(hidden, num_labels)
        ### END SOLUTION

    def forward(self, ids: Tensor) -> Tensor:
        """Map token ids, a long tensor (B, T) with 1 <= T <= POSITIONS, to raw scores (B, T, num_labels).

        The encoder reads the plain sum of each token's embedding and its position's. A position is a
        column of `ids`, counted from 0, whether or not padding comes before it.

        A token attends to all real tokens of its own row, on both sides, and never to padding. Padding may
        stand anywhere in a row, and every row has a real token. Scores at padded positions may be anything.
        B may be over 100.

        The scores are the same in training and evaluation mode, with or without `torch.no_grad()`.
        Gradients reach all four parts. `ids` is left unchanged.
        """
        ### BEGIN SOLUTION
        positions = torch.arange(ids.shape[1], device=ids.device)  # (T)
        states = self.embed(ids) + self.pos(positions)  # (B, T, H)
        states = self.encoder(states, src_key_padding_mask=ids == PAD)  # True marks a key to ignore
        return self.head(states)  # (B, T, L)
        ### END SOLUTION
