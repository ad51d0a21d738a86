"""Draw what your self-attention does to one padded sentence, with and without its mask.

The maps are set by hand so that the head is easy to read: a word with a capital looks for the word before it, which
often tells its type, and any other word has no preference.
"""

import argparse
from pathlib import Path

import reporting
import torch
from attention import self_attention

PADDING = 2
SHARPNESS = 4.0  # The score that a word with a capital gives to the word before it.


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="?", default="then Ada flew to New York", help="words, with spaces between them")
    parser.add_argument("--out", type=Path, default=Path("results"), help="the folder for plots (default: results)")
    args = parser.parse_args()
    words = args.text.split()
    if not 1 <= len(words) <= 40:
        parser.error("give from 1 to 40 words")

    # A state is a one-hot position, in its first half for a word with a capital and otherwise in its second.
    tokens = words + ["[PAD]"] * PADDING
    length = len(tokens)
    states = torch.eye(2 * length)[[t if token[0].isupper() else length + t for t, token in enumerate(tokens)]]
    own, previous = torch.eye(length), torch.ones(length - 1).diag(-1)
    to_query = torch.cat([previous * SHARPNESS * length**0.5, torch.zeros(length, length)])
    to_key = to_value = torch.cat([own, own])

    for name, mask in [("with", torch.arange(length)[None] < len(words)), ("without", None)]:
        _, weights = self_attention(states[None], to_query, to_key, to_value, mask)
        path, shown = args.out / f"attention_{name}_mask.png", weights[0, : len(words)]
        reporting.heat_map(path, shown, words, tokens, f"Attention weights {name} the mask", "is read", "reads")
        print(f"{path}: padding takes up to {shown[:, len(words) :].sum(dim=1).max():.0%} of a word's attention.")


if __name__ == "__main__":
    reporting.run(main)
