import math

import pytest
import torch

from seqcheck import exercise, expect, fail


def expect_dtype(tensor, dtype, name):
    if not isinstance(tensor, torch.Tensor) or tensor.dtype != dtype:
        fail(f"The type of {name}.", expected=str(dtype), actual=str(getattr(tensor, "dtype", type(tensor).__name__)))


def check_batch(student, examples, parts=("inputs", "tags", "mask")):
    inputs, tags, mask = student.make_batch([(x.clone(), y.clone()) for x, y in examples])
    width = max(len(y) for _, y in examples)
    blank = (examples[0][0][0] * 0).tolist()
    if "inputs" in parts:
        expect(inputs, [x.tolist() + [blank] * (width - len(x)) for x, _ in examples], "The inputs, by sentence.")
    if "tags" in parts:
        expect(tags, [y.tolist() + [0] * (width - len(y)) for _, y in examples], "The tags, by sentence.")
    if "mask" in parts:
        expect(mask, [[t < len(y) for t in range(width)] for _, y in examples], "The mask is True at the real words.")
    return inputs, tags, mask


def draw(rng, lengths, hidden=None, low=1):
    def inputs(length):
        values = rng.integers(low, 30000, length) if hidden is None else rng.normal(size=(length, hidden)).astype("f")
        return torch.from_numpy(values)

    return [(inputs(length), torch.from_numpy(rng.integers(low, 300, length))) for length in lengths]


@exercise("make_batch", weight=6)
@pytest.mark.parametrize("part", ["inputs", "tags", "mask"])
def test_ragged(student, rng, part):
    """Sentences of ids in no order of length ({id})"""
    for lengths in ([2, 6, 1, 4], [5, 3], [1, 2, 3]):
        check_batch(student, draw(rng, lengths), [part])


@exercise("make_batch", weight=2)
def test_vectors(student, rng):
    """Sentences of word vectors"""
    for lengths, hidden in (([2, 5, 3], 4), ([3, 1], 1), ([1, 3, 2], 3)):
        check_batch(student, draw(rng, lengths, hidden))


@exercise("make_batch", at_most=0.25)
def test_zero_tags(student, rng):
    """Words with the tag 0, as most words have, count as real"""
    examples = draw(rng, [5, 5, 5])
    for _, tags in examples:
        tags[[0, 2, -1]] = 0
    check_batch(student, examples, ["mask"])


@exercise("make_batch", weight=2)
def test_zero_inputs(student, rng):
    """Real words whose input is 0"""
    for hidden in (None, 2):
        examples = draw(rng, [4, 6, 3], hidden)
        for inputs, tags in examples:
            inputs[[0, -1]], tags[[1, -1]] = 0, 0
        check_batch(student, examples)


@exercise("make_batch", at_most=0.75)
def test_large_batches(student, rng):
    """A sentence of over 1,000 words, and a batch of over 256 sentences"""
    check_batch(student, draw(rng, [3, 1100]))
    check_batch(student, draw(rng, [1, 2] * 130))


@exercise("make_batch")
def test_no_padding(student, rng):
    """One sentence, one word, or equal lengths"""
    for lengths in ([4], [1], [1, 1, 1], [3, 3], [2, 3]):
        check_batch(student, draw(rng, lengths))


@exercise("make_batch", weight=2, at_most=0.8, promises=True)
def test_types(student, rng):
    """The dtypes are as promised, and the examples are unchanged"""
    for hidden, dtype in ((None, torch.long), (3, torch.float32), (3, torch.float64)):
        examples = [(inputs.to(dtype), tags) for inputs, tags in draw(rng, [2, 4, 1], hidden)]
        batch = check_batch(student, examples)
        for part, wanted, name in zip(batch, (dtype, torch.long, torch.bool), ("inputs", "tags", "mask")):
            expect_dtype(part, wanted, name)


def check_pieces(student, vectors, labels, part=slice(None)):
    """`part` is 0 to judge only each example's vectors, and 1 for its tags."""
    found = student.first_pieces(vectors.clone(), torch.tensor(labels))
    places = [[p for p, label in enumerate(row) if label != -100] for row in labels]
    expected = [([v[p] for p in ps], [row[p] for p in ps]) for v, row, ps in zip(vectors.tolist(), labels, places)]
    note = f"Each row should give (vectors, tags) for its words, which start at the pieces {places}."
    expect([example[part] for example in found], [example[part] for example in expected], note)
    return found


def pieces(rng, patterns, hidden=3, low=1):
    """In a pattern, "w" is the first piece of a word."""
    labels = [[int(rng.integers(low, 7)) if mark == "w" else -100 for mark in row] for row in patterns]
    return torch.from_numpy(rng.normal(size=(len(patterns), len(patterns[0]), hidden)).astype("f")), labels


def check_split_words(student, rng, part):
    check_pieces(student, *pieces(rng, [".w..ww.w.", ".w.w.....", ".wwww.ww."]), part)
    for _ in range(3):
        patterns = ["".join(rng.permutation(list("w" * n + "." * (8 - n)))) for n in (3, 6)]
        check_pieces(student, *pieces(rng, patterns), part)


@exercise("first_pieces", weight=3, at_most=0.2)
def test_split_words(student, rng):
    """The vectors of words of several pieces, in rows of different lengths"""
    check_split_words(student, rng, part=0)


@exercise("first_pieces", weight=2)
def test_split_tags(student, rng):
    """The tags of words of several pieces, in rows of different lengths"""
    check_split_words(student, rng, part=1)


@exercise("first_pieces", at_most=0.75)
def test_many_pieces(student, rng):
    """Rows of over 1,000 pieces, and over 256 rows"""
    check_pieces(student, *pieces(rng, ["w.." * 350, "." * 1049 + "w"], hidden=1))
    check_pieces(student, *pieces(rng, ["w.", ".w"] * 130, hidden=1))


@exercise("first_pieces", weight=2, at_most=0.6)
def test_label_zero(student, rng):
    """Words with label 0, and neighbours with the same label"""
    vectors, _ = pieces(rng, ["......"] * 2)
    check_pieces(student, vectors, [[-100, 0, -100, 2, 2, 0], [0, 0, -100, 3, -100, 3]])


@exercise("first_pieces")
def test_small_shapes(student, rng):
    """One row, one word, vectors of size 1, or no special tokens"""
    for patterns, hidden in ((["w"], 1), ([".w.."], 2), (["www", "w.w"], 1), (["..w", "w..", ".w."], 3)):
        for _, tags in check_pieces(student, *pieces(rng, patterns, hidden)):
            expect_dtype(tags, torch.long, "the tags")


@exercise("first_pieces", promises=True)
def test_ignored(student, rng):
    """Ignored pieces may hold NaN, and the arguments are unchanged"""
    vectors, labels = pieces(rng, [".w.w.", ".ww.w"])
    vectors[torch.tensor(labels) < 0] = math.nan
    check_pieces(student, vectors, labels)


@exercise("first_pieces", at_most=0.7)
def test_gradients(student, rng):
    """Gradients reach the first pieces, and no others"""
    vectors, labels = pieces(rng, [".w.w.", ".ww.w"])
    found = student.first_pieces(vectors.requires_grad_(), torch.tensor(labels))
    sum(words.square().sum() for words, _ in found).backward()
    expect(vectors.grad, 2 * vectors.detach() * (torch.tensor(labels) >= 0)[..., None])
