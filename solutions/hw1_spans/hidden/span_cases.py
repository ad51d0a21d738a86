"""Inputs for the hidden tests. Chance picks types, order and spacing; the pieces give each test its power."""

from collections.abc import Sequence
from itertools import pairwise, product

from numpy.random import Generator

PLAIN = ["PER", "ORG", "LOC", "MISC", "DATE", "GPE", "TIME", "FAC", "NORP", "EVENT"]

# Pairs of types that careless string handling confuses or damages.
ODD = [
    ("creative-work", "creative-act"),
    ("ARGM-LOC", "LOC"),
    ("PER", "PERSON"),
    ("org", "ORG"),
    ("B", "I"),
    ("O", "IBIS"),
    ("I-B-", "-S-E-"),
    ("work of art", "né.(1+"),
    ("disease_or_syndrome_of_the_nervous_system ", "disease_or_syndrome_of_the_nervous_system"),
]


def kinds(rng: Generator, count: int = 2) -> list[str]:
    return [PLAIN[index] for index in rng.permutation(len(PLAIN))[:count]]


def fill(pattern: str, types: Sequence[str]) -> list[str]:
    """The labels of a pattern such as "Bx Iy O", where x and y stand for the two types."""
    return [item if item == "O" else f"{item[0]}-{types['xy'.index(item[1])]}" for item in pattern.split()]


def ordinary(rng: Generator) -> list[str]:
    """A valid sentence with spans of 1, 2, 3 and 5 tokens, each with an O on both sides."""
    labels = ["O"]
    for length, kind in zip(rng.permutation([1, 2, 3, 5]), kinds(rng, 3) * 2):
        labels += [f"B-{kind}"] + [f"I-{kind}"] * (length - 1) + ["O"] * rng.integers(1, 4)
    return labels


def every_triple(rng: Generator) -> list[str]:
    """A long sentence, with O at each end, in which any three labels of two types occur in a row."""
    triples = list(product(fill("O Bx Ix By Iy", kinds(rng)), repeat=3))
    return ["O", *(label for index in rng.permutation(len(triples)) for label in triples[index]), "O"]


def long_sentence(types: Sequence[str], single: str = "Bx", last: str = "Iy") -> list[str]:
    """A valid sentence past every round limit: 260 spans of one token, one of 1,030 tokens, and a short one."""
    return fill(f"O {single} " * 260 + "O By " + "Iy " * 1028 + f"{last} O By {last} O", types)


def odd_sentence(pattern: str) -> list[str]:
    """The pattern for every pair of odd types, both ways round."""
    return [label for pair in ODD for types in (pair, pair[::-1]) for label in fill(pattern, types)]


def paired(pieces: Sequence[str], types: Sequence[str]) -> tuple[list[list[str]], list[list[str]]]:
    """Gold and predicted sentences from pieces such as "Bx Ix / Bx O"."""
    halves = [piece.split("/") for piece in pieces]
    return [fill(gold, types) for gold, _ in halves], [fill(pred, types) for _, pred in halves]


def tagged(
    rng: Generator, cuts: Sequence[int] = (1, 4), types: Sequence[str] = ()
) -> tuple[list[list[str]], list[list[str]]]:
    """Valid gold and predicted sentences with every ordinary kind of error, and with precision unlike recall."""
    pieces = ["Bx Ix / Bx Ix", "By Iy Iy / By Iy Iy", "Bx / By", "O / Bx"]
    pieces += ["Bx Ix / Bx O", "Bx O / Bx Ix", "O By / By Iy", "By Iy / O By"]
    pieces += ["Bx Ix / O O"] * rng.integers(2, 5) + ["By / By"] * rng.integers(1, 4)
    order = [pieces[index] for index in rng.permutation(len(pieces))]
    gold: list[list[str]] = []
    pred: list[list[str]] = []
    for side, spelt in zip((gold, pred), paired(order, types or kinds(rng))):
        for start, end in pairwise([0, *cuts, len(order)]):
            # Entities start beyond the length of the sentence before, so that offsets never coincide by chance.
            indent = ["O"] * (len(side[-1]) if side else 1)
            side.append(indent + [label for piece in spelt[start:end] for label in [*piece, "O"]])
    return (gold, pred) if rng.integers(2) else (pred, gold)
