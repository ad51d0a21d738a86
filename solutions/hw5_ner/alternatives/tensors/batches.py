from collections import namedtuple

import torch

Batch = namedtuple("Batch", "inputs tags mask")


def make_batch(examples):
    width = max(len(tags) for _, tags in examples)

    def stack(rows):
        return torch.stack([torch.cat([row, row.new_zeros(width - len(row), *row.shape[1:])]) for row in rows])

    inputs, tags = zip(*examples)
    return Batch(stack(inputs), stack(tags), stack(torch.ones_like(row) for row in tags) > 0)


def first_pieces(vectors, piece_labels):
    keep = piece_labels >= 0
    counts = keep.sum(1).tolist()
    return list(zip(vectors[keep].double().split(counts), piece_labels[keep].split(counts)))
