"""The oracles work in NumPy, from the formulas for the loss and for its gradient."""

import numpy as np
import torch

from seqcheck import exercise, expect, fail, plain

RAGGED = [["xx...", "xxxxx", "xxx.."], ["xxx", "x..", "xx."]]  # a dot is a position that does not count
HOLES = [[".x..xx.", ".xxx.x."], ["x.x.", "....", ".xxx"]]
THIN = [["x"], ["x", "x", "x"], ["xxxx"]]
LONG = [["x" * 1030], ["x."] * 130]


def as_mask(rows):
    return torch.tensor([[mark == "x" for mark in row] for row in rows])


def draw(rng, rows, labels=3):
    """Scores, and labels among which is every id that has room."""
    mask = as_mask(rows)
    ids = torch.tensor(rng.permutation(int(mask.sum())) % labels)
    scores = torch.tensor(2 * rng.normal(size=(*mask.shape, labels))).float()
    return scores, torch.full(mask.shape, -100).masked_scatter(mask, ids)


def check_loss(student, scores, labels, gradient=False, atol=1e-5):
    values = scores.double().numpy()
    log_probs = values - np.logaddexp.reduce(values, axis=2, keepdims=True)
    wanted = labels.numpy()[:, :, None] == np.arange(scores.shape[2])
    count = max(wanted.sum(), 1)
    scores = scores.clone().requires_grad_(gradient)
    loss = student.masked_loss(scores, labels.clone())
    note = f"The positions that count cost {(-log_probs[wanted])[:20].round(4).tolist()}."
    expect(loss, -log_probs[wanted].sum() / count, note, atol=atol)
    if not isinstance(loss, torch.Tensor) or (gradient and not loss.requires_grad):
        fail("The loss should be a tensor through which gradients reach the scores.")
    if gradient:
        loss.backward()
        expected = (np.exp(log_probs) - wanted) * wanted.any(axis=2, keepdims=True) / count
        expect(scores.grad, expected, "This is the gradient with respect to the scores.", atol=atol)


@exercise("masked_loss", weight=3)
def test_loss_ragged(student, rng):
    """Sentences of different lengths, and a single position"""
    for rows in RAGGED + THIN:
        check_loss(student, *draw(rng, rows, int(rng.integers(4, 8))))
    check_loss(student, *draw(rng, RAGGED[1]))


@exercise("masked_loss", weight=2, promises=True)
def test_loss_holes(student, rng):
    """Ignored positions anywhere, up to a whole sentence, with the arguments left unchanged"""
    for rows in HOLES:
        check_loss(student, *draw(rng, rows))


@exercise("masked_loss", weight=2, at_most=0.6)
def test_loss_gradient(student, rng):
    """The gradient, which is zero at ignored positions"""
    for rows in (RAGGED[0], HOLES[0]):
        check_loss(student, *draw(rng, rows, 4), gradient=True)


@exercise("masked_loss")
def test_loss_large(student, rng):
    """Scores near 1000 and near -1000"""
    scores, labels = draw(rng, RAGGED[0])
    scores[0] += 985
    scores[1, :2] -= 985
    scores[2] += torch.tensor([985, 0, -985])
    labels[2, 0] = 2
    check_loss(student, scores, labels, gradient=True, atol=1e-3)


@exercise("masked_loss")
def test_loss_nothing_counts(student, rng):
    """A batch in which no position counts, and one in which a single one does"""
    for rows in (["...", "..."], ["...", ".x."]):
        check_loss(student, *draw(rng, rows))


@exercise("masked_loss", at_most=0.7)
def test_loss_long(student, rng):
    """A sentence of over 1,000 tokens, and a batch of 130 sentences"""
    for rows in LONG:
        scores, labels = draw(rng, rows)
        scores[-1, -2:] *= 20  # So that the mean shows it if the end is left out.
        check_loss(student, scores, labels, atol=1e-4)


def check_greedy(student, scores, mask):
    values = scores.detach().numpy()
    best = [
        [np.flatnonzero(cell == cell.max()).tolist() for cell in row[keep]] for row, keep in zip(values, mask.numpy())
    ]
    actual = plain(student.greedy_decode(scores, mask))
    expected = [[tied[0] for tied in row] for row in best]
    note = "Each list has the best label at the positions where its row of the mask is True."
    if not isinstance(actual, list) or [np.shape(row) for row in actual] != [(len(row),) for row in best]:
        fail(note, expected, actual)
    if any(label not in tied for row, ties in zip(actual, best) for label, tied in zip(row, ties)):
        fail(note, expected, actual)


def greedy_all(student, rng, cases, labels=5):
    """Winners cycle through the labels, so that neighbours differ and any shift of positions shows."""
    for rows in cases:
        mask = as_mask(rows)
        winners = rng.permutation(labels)[np.arange(mask.numel()) % labels].reshape(mask.shape)
        scores = rng.random((*mask.shape, labels)) + np.eye(labels)[winners] + rng.uniform(-9, 9, (*mask.shape, 1))
        check_greedy(student, torch.tensor(scores).float(), mask)


@exercise("greedy_decode", weight=3, promises=True)
def test_greedy_ragged(student, rng):
    """Sentences of different lengths"""
    greedy_all(student, rng, RAGGED, 7)
    greedy_all(student, rng, RAGGED[1:], 3)


@exercise("greedy_decode", weight=3, at_most=0.4)
def test_greedy_holes(student, rng):
    """Masks with holes, and a row that keeps nothing"""
    greedy_all(student, rng, HOLES)


@exercise("greedy_decode")
def test_greedy_thin(student, rng):
    """One sentence or one token, and hundreds of labels"""
    greedy_all(student, rng, [*THIN, ["x."]])
    check_greedy(student, torch.eye(300)[None, [299, 7, 256]], as_mask(["xx."]))


@exercise("greedy_decode")
def test_greedy_ties(student, rng):
    """Tied and very negative scores that require gradients"""
    scores = torch.tensor(rng.permuted(np.tile([0.0, 1.0, 2.0, 2.0], (2, 6, 1)), axis=2)).float() - 990
    scores[0, 0] = torch.tensor([-998, -997, -999, -1000])
    check_greedy(student, scores.requires_grad_(), as_mask(["xxxx..", "xxxxxx"]))


@exercise("greedy_decode", at_most=0.7)
def test_greedy_long(student, rng):
    """A sentence of over 1,000 tokens, and a batch of 130 sentences"""
    greedy_all(student, rng, LONG, 3)
