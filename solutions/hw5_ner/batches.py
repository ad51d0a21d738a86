"""From sentences of different lengths, or of word pieces, to the batches that a CRF reads."""

import torch
from torch import Tensor

# One sentence: its inputs, (T) word ids or (T, H) word vectors, and its (T) label ids.
Example = tuple[Tensor, Tensor]


def make_batch(examples: list[Example]) -> tuple[Tensor, Tensor, Tensor]:
    """Pad one or more examples to the length T of the longest, and return (inputs, tags, mask).

    Row b holds example b, with its real words first. Every example has at least one word, and
    all inputs of one call have the same dtype and, if they are vectors, the same size H.

    - inputs: (B, T) or (B, T, H), in the dtype of the examples' inputs, padded with 0.
    - tags: (B, T) long, padded with 0, since a CRF uses tags as indices.
    - mask: (B, T) bool, True at real words. A real word's input or tag may itself be 0.

    B may be up to 300 and T up to 1,200. The examples are left as they were.

    Example: ids [7] with tags [0], and ids [5, 9] with tags [1, 2], give
    inputs [[7, 0], [5, 9]], tags [[0, 0], [1, 2]] and mask [[True, False], [True, True]].
    """
    ### BEGIN SOLUTION
    pad = torch.nn.utils.rnn.pad_sequence
    inputs = pad([inputs for inputs, _ in examples], batch_first=True)  # (B, T) or (B, T, H)
    tags = pad([tags for _, tags in examples], batch_first=True)  # (B, T)
    lengths = torch.tensor([len(tags) for _, tags in examples])  # (B)
    mask = torch.arange(tags.shape[1]) < lengths[:, None]  # (B, T)
    return inputs, tags, mask
    ### END SOLUTION


def first_pieces(vectors: Tensor, piece_labels: Tensor) -> list[Example]:
    """Turn a batch of word pieces into one example per row, with one vector per word.

    A CRF links each word to the next, so it cannot skip the pieces that lie between two words.

    - vectors: (B, P, H) floats, an encoder's output for P pieces. Those of ignored pieces
      may hold anything, NaN included.
    - piece_labels: (B, P) long: a label id on the first piece of each word, and -100 on later
      pieces, special tokens and padding. Every row has at least one word.

    For a row of T words, the example is their (T, H) vectors and (T) long label ids, in order.
    Gradients flow back to `vectors`. B may be up to 300 and P up to 1,200. The arguments are left
    as they were.

    Example: vectors [[[0.], [1.], [2.], [3.], [4.]]] with piece labels [[-100, 1, -100, 0, -100]]
    give one example, with vectors [[1.], [3.]] and tags [1, 0].
    """
    ### BEGIN SOLUTION
    is_word = piece_labels != -100  # (B, P)
    return [(row[keep], labels[keep]) for row, labels, keep in zip(vectors, piece_labels, is_word)]
    ### END SOLUTION
