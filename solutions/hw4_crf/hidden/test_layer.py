"""The batched CRF, judged one unpadded sentence at a time."""

from dataclasses import dataclass, replace

import crf_cases as cases
import crf_oracle as oracle
import numpy as np
import torch
from crf_checks import expect_best_path, expect_table
from crf_examples import backward, expect_plain_path, expect_scalar_tensor, gradient, layer, number, passes, tensors

from seqcheck import exercise, expect, expect_unchanged, fail


@dataclass
class Batch:
    emissions: np.ndarray  # (B, T, L)
    transitions: np.ndarray  # (L, L)
    tags: np.ndarray  # (B, T)
    lengths: list[int]

    @property
    def real(self):
        return np.arange(self.tags.shape[1]) < np.array(self.lengths)[:, None]

    def sentences(self):
        return [
            (rows[:n], self.transitions, tags[:n]) for rows, tags, n in zip(self.emissions, self.tags, self.lengths)
        ]

    def padded_with(self, emission, tag):
        emissions = np.where(self.real[:, :, None], self.emissions, np.float32(emission))
        return replace(self, emissions=emissions, tags=np.where(self.real, self.tags, tag))

    def tolerance(self):
        return 2 * max(oracle.tolerance(rows, self.transitions) for rows, _, _ in self.sentences())


def random_batch(rng, lengths, labels, width=None):
    shape = (len(lengths), width or max(lengths))
    scores = cases.sentence(rng.normal(0, 1.5, (*shape, labels)), rng.normal(0, 1.5, (labels, labels)))
    return Batch(*scores, rng.integers(labels, size=shape), lengths)


def trap_batch(rng, lengths=(2, 4, 1, 5, 1, 3, 1)):
    """The second sentence is the trap. Each label wins a one-token sentence so narrowly that padding can tip it."""
    batch = random_batch(rng, list(lengths), 3)
    batch.emissions[1, :4], batch.transitions = cases.trap(rng)
    batch.tags = (batch.tags[:, :1] + np.arange(max(lengths))) % 3  # One way round, so that transposing shows.
    for label, row in enumerate(np.flatnonzero(np.array(lengths) == 1)):
        batch.emissions[row] = batch.emissions[1, 0]
        batch.emissions[row, 0] = 1 + 0.2 * np.eye(3)[label]
    return batch


def alone(emissions, transitions):
    return Batch(emissions[None], transitions, np.zeros((1, len(emissions)), int), [len(emissions)])


def ragged(rng):
    """Shortest first, longest first, a column of nothing but padding, one sentence, one token and one label."""
    shapes = [([1, 2, 4], 5), ([4, 3], 2), ([2, 3, 2], 4, 4), ([3], 2, 5), ([1, 1], 3), ([2, 1], 1)]
    return [trap_batch(rng), *(random_batch(rng, *shape) for shape in shapes)]


def mask_argument(batch, masked):
    return [torch.tensor(batch.real)] if masked else []


def check_loss(crf, batch, masked=True):
    losses = [oracle.loss(*sentence) for sentence in batch.sentences()]
    result = crf(*tensors(batch.emissions), torch.tensor(batch.tags), *mask_argument(batch, masked))
    note = f"Taken alone, and without padding, the sentences have the losses {np.round(losses, 4).tolist()}."
    expect(number(result), np.mean(losses), note, rtol=0, atol=batch.tolerance())


def check_gradients(crf, batch):
    (emissions,), size = tensors(batch.emissions, grad=True), len(batch.lengths)
    backward(crf(emissions, torch.tensor(batch.tags), torch.tensor(batch.real)))
    by_emission, by_transition = np.zeros(batch.emissions.shape), np.zeros(batch.transitions.shape)
    for row, (rows, transitions, tags) in enumerate(batch.sentences()):
        on_average, on_the_path = oracle.expected_counts(rows, transitions), oracle.path_counts(tags, len(transitions))
        by_emission[row, : len(rows)] = (on_average[0] - on_the_path[0]) / size
        by_transition += (on_average[1] - on_the_path[1]) / size
    atol = batch.tolerance()
    for row, (found, expected) in enumerate(zip(gradient(emissions), by_emission)):
        expect_table(found, expected, atol, f"the gradient of emissions[{row}, {{}}, {{}}]")
    expect_table(
        gradient(crf.transitions), by_transition, atol * max(batch.lengths), "the gradient of transitions[{}, {}]"
    )


def check_decode(crf, batch, masked=True, constraints=None, grad=False):
    extra = {} if constraints is None else {"constraints": tuple(tensors(*constraints))}
    paths = crf.decode(*tensors(batch.emissions, grad=grad), *mask_argument(batch, masked), **extra)
    expect([len(path) for path in paths], batch.lengths, "These are the lengths of the paths, padding left out.")
    for path, (rows, transitions, _) in zip(paths, batch.sentences()):
        expect_best_path(path, *(oracle.constrain(rows, transitions, constraints) if extra else (rows, transitions)))


def check_parameters(student, labels):
    crf = student.CRF(labels)
    found = {name: list(parameter.shape) for name, parameter in crf.named_parameters()}
    expect(found, {"transitions": [labels, labels]}, "These are the layer's parameters and their shapes.")
    expect(crf.transitions, np.zeros((labels, labels)), "The transitions of a new layer are all zero.", atol=0)
    return crf


def check_form(crf, batch):
    emissions, tags, mask = *tensors(batch.emissions), torch.tensor(batch.tags), torch.tensor(batch.real)
    expect_scalar_tensor(expect_unchanged(crf, emissions, tags, mask))
    constraints = tuple(tensors(*oracle.bio_masks(["O", "B-X", "I-X"])))
    paths = expect_unchanged(crf.decode, emissions, mask, constraints)
    if not isinstance(paths, list | tuple):
        fail("decode should return a list of paths.")
    for path in paths:
        expect_plain_path(path)
    expect(crf.transitions, batch.transitions, "The calls changed the layer's transitions.")


@exercise("CRF", weight=1, at_most=0.85)
def test_parameter(student, rng):
    """A new layer has one parameter, all zeros, and the loss follows it when it changes"""
    batch = trap_batch(rng, [4, 4])
    crf = check_parameters(student, 3)
    check_loss(crf, replace(batch, transitions=np.zeros((3, 3))))
    crf.load_state_dict({"transitions": torch.tensor(batch.transitions)}, strict=False)
    for labels in (3, 1, 7, 12):
        check_parameters(student, labels)
    check_loss(crf, batch)


@exercise("CRF", weight=4)
def test_loss(student, rng):
    """The loss of padded batches, with sentences in any order of length"""
    for batch in ragged(rng):
        check_loss(layer(student, batch.transitions), batch)


@exercise("CRF", weight=4, at_most=0.6)
def test_gradients(student, rng):
    """Gradients of the loss, which are zero at padding"""
    for batch in [trap_batch(rng, [2, 4, 1]), random_batch(rng, [1, 1], 4)]:
        check_gradients(layer(student, batch.transitions), batch)


@exercise("CRF", weight=5, at_most=0.45)
def test_decode(student, rng):
    """The best paths of padded batches, also from emissions that require gradients"""
    for batch in [*ragged(rng), alone(*cases.underdog(rng, 24))]:
        check_decode(layer(student, batch.transitions), batch, grad=len(batch.lengths) == 2)


@exercise("CRF", at_most=0.8)
def test_no_mask(student, rng):
    """The loss and the best paths when no mask is given"""
    for batch in [trap_batch(rng, [4, 4]), random_batch(rng, [2, 2, 2], 5)]:
        crf = layer(student, batch.transitions)
        check_loss(crf, batch, masked=False)
        check_decode(crf, batch, masked=False)
    only_the_worst = np.where(np.arange(5) == batch.emissions[0, 0].argmin(), 0, -np.inf)
    check_decode(crf, batch, masked=False, constraints=(only_the_worst, np.zeros((5, 5))))


@exercise("CRF", weight=1.5, at_most=0.8)
def test_padding(student, rng):
    """Padding that holds huge or -inf emissions, and tags of -100"""
    batch = trap_batch(rng)
    crf = layer(student, batch.transitions)
    for padded in [batch.padded_with(1e9, -100), batch.padded_with(-np.inf, -100)]:
        check_loss(crf, padded)
        check_decode(crf, padded)


@exercise("CRF", weight=3, at_most=0.8)
def test_constraints(student, rng):
    """Constraints hold on the first token and later, against any emission, and for one call only"""
    batch = trap_batch(rng, [3, 4, 1, 2])
    crf = layer(student, batch.transitions)
    bio = oracle.bio_masks(["O", "B-X", "I-X"])
    for strength in (990, 30):
        tempted = replace(batch, emissions=batch.emissions.copy())
        tempted.emissions[0, [0, 1], [0, 2]] += strength  # O I-X
        tempted.emissions[2:, 0, 2] += strength  # I-X first
        check_decode(crf, tempted, constraints=bio)
    cycle = np.where(np.roll(np.eye(3), 1, axis=1), 0, -np.inf)  # Only 0 -> 1, 1 -> 2 and 2 -> 0.
    check_decode(crf, batch, constraints=([-np.inf, 0, 0], cycle))
    check_decode(crf, batch, constraints=(np.zeros(3), np.zeros((3, 3))))
    check_decode(crf, tempted)


@exercise("CRF", at_most=0.85)
def test_form(student, rng):
    """The results are a 0-d tensor and lists of ints, and the arguments and the layer are left unchanged"""
    batch = trap_batch(rng, [2, 4])
    crf = layer(student, batch.transitions)
    check_form(crf, batch.padded_with(5, -100))
    check_loss(crf, batch)


@exercise("CRF")
def test_large(student, rng):
    """Large scores"""
    batch = trap_batch(rng, [2, 4])
    shifted = replace(batch, emissions=batch.emissions - 990, transitions=batch.transitions + 990)
    scaled = replace(batch, emissions=batch.emissions * 140, transitions=batch.transitions * 140)
    for case in (shifted, scaled):
        crf = layer(student, case.transitions)
        check_loss(crf, case)
        check_decode(crf, case)


@exercise("CRF", weight=3, at_most=0.7)
def test_long_and_many(student, rng):
    """A sentence of over 1,000 tokens, and a batch of 130 sentences"""
    many = random_batch(rng, [1] * 128 + [2, 2], 2)
    many.emissions[-2:] *= 20  # So that the mean shows it if the last sentences are left out.
    for batch in (trap_batch(rng, [2, 4]), alone(*cases.long(rng)), many):
        crf = layer(student, batch.transitions)
        check_loss(crf, batch)
        check_decode(crf, batch)


@exercise("CRF", weight=0.5, at_most=0.25)
def test_running_time(student, rng):
    """30 tokens, which have too many paths to try, in each method that is right on a short sentence"""
    short, long = trap_batch(rng, [4, 4]), alone(*cases.medium(rng))
    working = [check for check in (check_loss, check_decode) if passes(check, layer(student, short.transitions), short)]
    for check in working or [check_loss]:
        check(layer(student, long.transitions), long)
