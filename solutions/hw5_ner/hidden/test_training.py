import math

import crf_oracle
import encoder_oracle
import numpy as np
import torch
from encoder_oracle import Sizes
from ner_oracle import constrained, report
from samples import example, numbered
from synthetic import LABELS, ner_sentences
from toy import Recorder

from seqcheck import exercise, expect, fail, inside, plain

F1_NEEDED = 0.5


def draw(rng, count):
    """Ragged examples for a Recorder. The first input of each is its index plus 1, so a batch names its examples."""
    lengths = rng.integers(1, 5, count)
    return [
        example([n + 1.0, *(rng.integers(1, 9, length - 1) / 4).tolist()], rng.integers(0, 7, length).tolist())
        for n, length in enumerate(lengths)
    ]


def epochs_of(model, count, epochs, batch_size):
    """The batches that the model saw, by epoch, after checking their sizes and that none is left out."""
    batches = [[round(first) - 1 for first in batch] for batch in plain(model.batches)]
    sizes = [min(batch_size, count - start) for start in range(0, count, batch_size)]
    expect([len(batch) for batch in batches], sizes * epochs, f"The batch sizes over {epochs} epoch(s).")
    found = [batches[start : start + len(sizes)] for start in range(0, len(batches), len(sizes))]
    for epoch in found:
        expect(sorted(n for batch in epoch for n in batch), list(range(count)), "The examples that an epoch showed.")
    return found


def replay(examples, epochs, weights, lr):
    """Adam, from its formulas, on the batches that the student chose. Returns the losses and the last weights."""
    weights, mean, variance, step, losses = np.array(weights), np.zeros(2), np.zeros(2), 0, []
    for epoch in epochs:
        total = 0.0
        for batch in epoch:
            inputs, tags = (np.concatenate([examples[n][side].numpy() for n in batch]) for side in (0, 1))
            errors = weights[0] * inputs + weights[1] - tags
            total += errors @ errors
            gradient, step = 2 * np.array([errors @ inputs, errors.sum()]) / len(batch), step + 1
            mean, variance = 0.9 * mean + 0.1 * gradient, 0.999 * variance + 0.001 * gradient**2
            weights = weights - lr * mean / (1 - 0.9**step) / (np.sqrt(variance / (1 - 0.999**step)) + 1e-8)
        losses.append(total / len(examples))
    return losses, weights


def run(student, examples, epochs, batch_size, lr=0.25, start=(-2.0, -6.0)):
    """Train a Recorder. It starts far below the data, so no gradient comes near 0, where Adam magnifies rounding.

    Returns its losses and its weights, each as a pair: the student's, and those of Adam on the same batches.
    """
    model = inside(student, Recorder, *start)
    losses = student.train(model, list(examples), epochs, batch_size, lr)
    wanted, weights = replay(examples, epochs_of(model, len(examples), epochs, batch_size), start, lr)
    return (losses, wanted), ([model.slope, model.offset], weights)


def expect_weights(weights, wanted):
    expect(weights, wanted, "The slope and the offset, against Adam's steps on the same batches.", atol=2e-4)


def expect_losses(losses, wanted):
    expect(losses, wanted, "The mean loss per sentence of each epoch.", rtol=1e-4)
    if any(isinstance(loss, torch.Tensor) for loss in losses):
        fail("The losses should be plain numbers, not tensors.")


@exercise("train", at_most=0.2)
def test_first_step(student, rng):
    """One batch moves the weights by one step of Adam"""
    examples = [example([1.0], [int(rng.integers(4, 7))])]
    _, weights = run(student, examples, 1, 1, lr=float(rng.uniform(0.15, 0.2)), start=(0.0, 0.0))
    expect_weights(*weights)


@exercise("train", weight=3, at_most=0.6)
def test_steps(student, rng):
    """The weights take one Adam step for each batch"""
    for count, epochs, batch_size, least_lr in ((6, 3, 2, 0.15), (3, 4, 3, 0.3)):
        _, weights = run(student, draw(rng, count), epochs, batch_size, lr=least_lr + 0.1 * rng.random())
        expect_weights(*weights)


@exercise("train", weight=2)
def test_sizes(student, rng):
    """The weights and losses with a short last batch, a batch larger than the data, and batches of one"""
    for count, epochs, batch_size in ((7, 2, 3), (3, 2, 10), (4, 1, 1), (1, 1, 1)):
        losses, weights = run(student, draw(rng, count), epochs, batch_size)
        expect_weights(*weights)
        expect_losses(*losses)


@exercise("train", weight=2, at_most=0.6)
def test_losses(student, rng):
    """Each epoch's loss is a plain number: the mean over its sentences"""
    for count, epochs, batch_size in ((7, 2, 3), (5, 3, 4), (4, 1, 2)):
        losses, _ = run(student, draw(rng, count), epochs, batch_size, lr=1e-9)  # so a wrong step costs nothing here
        expect_losses(*losses)


@exercise("train", at_most=0.75)
def test_long_runs(student):
    """Over 256 examples in one batch, and over 10 epochs"""
    for count, epochs in ((260, 1), (1, 12)):
        model = inside(student, Recorder)
        student.train(model, numbered(count), epochs, count, 0.01)
        epochs_of(model, count, epochs, count)


def check_shuffling(student, count, seeds):
    def orders(seed):
        model = inside(student, Recorder)
        student.train(model, numbered(count), 3, count // 2, 0.01, seed)
        return [tuple(tuple(sorted(batch)) for batch in epoch) for epoch in epochs_of(model, count, 3, count // 2)]

    first, other, again = orders(seeds[0]), orders(seeds[1]), orders(seeds[0])
    unshuffled = (tuple(range(count // 2)), tuple(range(count // 2, count)))
    if len({unshuffled, *first}) < 4:
        fail("Every epoch, the first too, should deal the examples into new batches.", actual=first)
    expect(again, first, "The same seed should give the same batches.")
    if other == first:
        fail(f"The seeds {seeds[0]} and {seeds[1]} give the same batches.")


@exercise("train", weight=2, at_most=0.7, promises=True)
def test_shuffling(student, rng):
    """Each epoch has new batches that depend on the seed, and the list of examples is unchanged"""
    check_shuffling(student, 40, (0, int(rng.integers(1, 10_000))))


def check_pauses(student, count, epochs, batch_size):
    model = inside(student, Recorder)
    model.eval()
    student.train(model, numbered(count), epochs, batch_size, 0.01, after_epoch=model.pause)
    calls = math.ceil(count / batch_size)
    expect(model.pauses, [calls * n for n in range(1, epochs + 1)], "The number of batches before each `after_epoch`.")
    expect(model.modes, [True] * calls * epochs, "For each batch, whether the model was in training mode.")


@exercise("train", at_most=0.75)
def test_after_epoch(student, rng):
    """`after_epoch` runs after each epoch, and training resumes in training mode"""
    check_pauses(student, 2 * int(rng.integers(2, 6)), int(rng.integers(2, 5)), 2)


def learned_f1(student, rng):
    """Train the student's tagger, then score its weights on held-out sentences in the oracle's model."""
    training = ner_sentences(400, int(rng.integers(2**31)))
    held_out = ner_sentences(150, int(rng.integers(2**31)), held_out=True)
    words, counts = np.unique([word for sentence in training for word, _ in sentence], return_counts=True)
    ids = {word: n for n, word in enumerate(rng.permutation(words[counts > 1]).tolist(), start=2)}

    def encode(sentences):
        return [example([ids.get(word, 1) for word, _ in s], [LABELS.index(tag) for _, tag in s]) for s in sentences]

    sizes = Sizes(len(ids) + 2, 16, 2, 1, len(LABELS))
    tagger = student.build_tagger(list(LABELS), *sizes[:4])
    student.train(tagger, encode(training), 5, 50, 0.03, int(rng.integers(10_000)))

    stored = encoder_oracle.parameters(tagger)
    weights, transitions = encoder_oracle.read_weights(stored, sizes, "encoder."), stored["crf.transitions"].detach()
    inputs, gold = zip(*encode(held_out))
    batch = encoder_oracle.emissions(weights, torch.nn.utils.rnn.pad_sequence(inputs, batch_first=True), sizes).numpy()
    pred = [
        crf_oracle.best_path(*constrained(rows[: len(tags)], transitions, LABELS)) for rows, tags in zip(batch, gold)
    ]
    # How far each step B-X -> I-X has risen above O -> I-X.
    preference = min(float(transitions[n - 1, n] - transitions[0, n]) for n in (2, 4, 6))
    return report([tags.tolist() for tags in gold], pred, LABELS)["f1"], preference


@exercise("train", weight=3, at_most=0.6)
def test_learns(student, rng):
    """A tagger from `build_tagger` learns its transitions, and finds the entities of held-out sentences"""
    f1, preference = learned_f1(student, rng)
    if not f1 >= F1_NEEDED:
        fail("Strict entity F1 on held-out sentences is too low.", expected=f"at least {F1_NEEDED}", actual=f1)
    if not preference >= 0.3:
        fail("The CRF has not learned to prefer B-X -> I-X to O -> I-X.")
