"""Small inputs for the visible tests and the public cases."""

import torch
from torch import nn

from seqcheck import inside

LABELS = ["O", "B-PER", "I-PER"]


def example(inputs, tags):
    return torch.tensor(inputs), torch.tensor(tags)


def tagger_with(student, transitions, encoder=None, labels=LABELS):
    """A CRFTagger with these transitions. By default its inputs are the emission scores themselves."""
    tagger = student.CRFTagger(inside(student, nn.Identity) if encoder is None else encoder, list(labels))
    tagger.crf.load_state_dict({"transitions": torch.as_tensor(transitions, dtype=torch.float32)}, strict=False)
    return tagger


def numbered(count):
    """One-word examples for a toy.Recorder, with the inputs 1, 2, 3 and so on."""
    return [example([float(n)], [n % 3]) for n in range(1, count + 1)]


def picture(words, expected, found):
    """The words, with the expected spans and the student's under them."""

    def cells(spans):
        return [
            "+".join(f"{'BI'[t > a]}-{kind}" for kind, a, b in spans if a <= t < b) or "O" for t in range(len(words))
        ]

    rows = [["words", *words], ["expected", *cells(expected)], ["yours", *cells(found)]]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return "\n".join("  ".join(cell.ljust(width) for cell, width in zip(row, widths)).rstrip() for row in rows)
