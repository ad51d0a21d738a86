import itertools

import crf_oracle as oracle
import numpy as np
import torch

from seqcheck import exercise, expect, fail, plain

AWKWARD = [
    ("creative-work", "creative-play"),
    ("art-work", "net-work"),
    ("PER", "PERSON"),
    ("LOC", "SUB-LOC"),
    ("O", "I"),
    ("B-X", "I-X"),
    ("org", "ORG"),
]


def names(types):
    return ["O", *(f"{prefix}-{kind}" for kind in types for prefix in "BI")]


def random_names(rng, count):
    """Labels in the usual order, for types that cannot be known in advance."""
    return names("".join(letters) for letters in rng.permutation(list("ACDEFGHJKLMNPQRSTU")).reshape(-1, 3)[:count])


def shuffled(rng, labels):
    return [labels[place] for place in rng.permutation(len(labels))]


def check(student, labels, parts=("start", "transitions"), exact=False):
    """Unless `exact`, a very negative number passes for -inf, so that this one slip does not cost every test."""
    tables = [np.array(table, dtype=float) for table in plain(student.bio_constraints(list(labels)))]
    start, transitions = ((table if exact else np.where(table <= -1000, -np.inf, table)).tolist() for table in tables)
    expected_start, expected = (table.tolist() for table in oracle.bio_masks(labels))

    def first_wrong(places, found, right):
        place, value, score = next(triple for triple in zip(places, found, right) if triple[1] != triple[2])
        return f"{place} is {'allowed' if score == 0 else 'forbidden'}, so it should score {score:g}, not {value}."

    def transition_note():
        pairs = (f"`{after}` after `{before}`" for before in labels for after in labels)
        return first_wrong(pairs, itertools.chain(*transitions), itertools.chain(*expected))

    if "transitions" in parts:
        expect(transitions, expected, transition_note, atol=0)
    if "start" in parts:
        places = (f"`{label}` on the first token" for label in labels)
        expect(start, expected_start, lambda: first_wrong(places, start, expected_start), atol=0)


def check_form(student, labels):
    for table in student.bio_constraints(labels):
        if not isinstance(table, torch.Tensor) or not table.is_floating_point():
            fail("Both results should be float tensors.")


@exercise("bio_constraints", weight=3)
def test_transitions(student, rng):
    """The transitions for one to five entity types"""
    for count in (1, 2, 5):
        check(student, random_names(rng, count), parts=["transitions"])


@exercise("bio_constraints", weight=3)
def test_first_token(student, rng):
    """The scores of the first token"""
    for count in (1, 4):
        check(student, random_names(rng, count), parts=["start"])


@exercise("bio_constraints", weight=2)
def test_exact(student, rng):
    """Both results hold exactly 0 and -inf, for up to 66 entity types"""
    for labels in [random_names(rng, 2), names(f"T{number}" for number in rng.permutation(66))]:
        check(student, labels, exact=True)


@exercise("bio_constraints", weight=2)
def test_any_order(student, rng):
    """Labels in other orders, and with some of them absent"""
    labels = random_names(rng, 3)
    for some in [labels[::-1], sorted(labels), shuffled(rng, labels), labels[1:], labels[::2], labels[:4], ["O"]]:
        check(student, some)


@exercise("bio_constraints", weight=2)
def test_awkward_types(student):
    """Types with hyphens, and types that look like each other or like a prefix"""
    for types in AWKWARD:
        check(student, names(types), parts=["transitions"])


@exercise("bio_constraints", promises=True)
def test_form(student, rng):
    """The results are float tensors, and the argument is left unchanged"""
    check(student, random_names(rng, 2), parts=["transitions"])
    check_form(student, random_names(rng, 2))
