"""Sentences to test with. Each is a pair of float32 arrays: emissions (T, L) and transitions (L, L).

Every finite score stays within the docstring's range, -1000 to 1000.
"""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

Sentence = tuple[np.ndarray, np.ndarray]

# Past every round number at which code might cut a sentence short, and within the 1,200 that the docstring allows.
LONG = 1030

# The best path, [1, 2, 0, 1], wins by 1 and is no palindrome. Each of these picks another path, also by at least 1:
# the highest emissions, the best next label, the highest cell of each trellis row, and transposed transitions.
# Transposing also moves log Z by more than 0.8. Every score is positive, so the trap is not about signs.
TRAP = (
    np.array([[3, 2, 1], [6, 1, 5], [5, 1, 6], [3, 5, 4]]) + 1,
    np.array([[2, 4, 2], [2, 3, 5], [3, 0, 3]]) + 1,
)


def sentence(emissions: ArrayLike, transitions: ArrayLike) -> Sentence:
    return np.array(emissions, np.float32, order="C"), np.array(transitions, np.float32, order="C")


def traps(rng: Generator, count: int = 3) -> list[Sentence]:
    """TRAP under three relabellings, so that the best path ends once in each label, with noise below its margins."""
    emissions, transitions = (table + rng.uniform(-0.05, 0.05, table.shape) for table in TRAP)
    order = rng.permutation(3)
    orders = [order[np.arange(3) - shift] for shift in range(count)]
    return [sentence(emissions[:, order], transitions[order][:, order]) for order in orders]


def trap(rng: Generator) -> Sentence:
    """A general case. Every test has one, so that a wrong main idea cannot pass on edge cases alone."""
    return traps(rng, 1)[0]


def random(rng: Generator, length: int, labels: int, low: float = 0) -> Sentence:
    """Positive by default, so that a slip with signs costs only the tests that are about signs."""
    return sentence(rng.uniform(low, low + 5, (length, labels)), rng.uniform(low, low + 5, (labels, labels)))


def ordinary(rng: Generator) -> list[Sentence]:
    return traps(rng) + [random(rng, *shape) for shape in [(2, 2), (2, 11), (3, 7), (4, 4), (5, 3), (8, 2)]]


def tiny(rng: Generator) -> list[Sentence]:
    """One token, one label, or both."""
    return [trap(rng), *(random(rng, *shape) for shape in [(1, 4), (1, 2), (3, 1), (1, 1)])]


def large(rng: Generator) -> list[Sentence]:
    """Scores far from 0, and scores far from each other, of both signs, in the emissions and in the transitions."""
    emissions, transitions = trap(rng)
    return [
        sentence(emissions + 990, transitions),
        sentence(emissions - 990, transitions),
        sentence(emissions, transitions + 990),
        sentence(emissions, transitions - 990),
        sentence(emissions * 140, transitions * 140),
    ]


def negative(rng: Generator) -> list[Sentence]:
    """Scores of mixed signs, and then negative ones, down to about -900."""
    emissions, transitions = trap(rng)
    below = [sentence((emissions - 10) * scale, (transitions - 10) * scale) for scale in (1, 100)]
    return [random(rng, 4, 4, low=-3), *below]


def forbidding(rng: Generator) -> list[Sentence]:
    """Some scores are -inf, but a path is always left."""
    found = [trap(rng)]
    for cell in (np.s_[:, 1], np.s_[2, :]):  # A label that nothing leads to, then one that leads nowhere.
        emissions, transitions = trap(rng)
        transitions[cell] = -np.inf
        found.append((emissions, transitions))
    for share in (0.3, 0.6, 1.0):
        emissions, transitions = random(rng, 5, 4)
        keep = rng.integers(4, size=5)
        for table, cells in [(emissions, (np.arange(5), keep)), (transitions, (keep[:-1], keep[1:]))]:
            banned = rng.random(table.shape) < share
            banned[cells] = False
            table[banned] = -np.inf
        found.append((emissions, transitions))
    return found


def impossible(rng: Generator) -> list[Sentence]:
    """No path is left: a token has no label, no transition is allowed, or the two conflict."""
    found = [trap(rng) for _ in range(4)]
    found[0][0][0] = found[1][0][2] = found[2][1][:] = -np.inf
    found[3][0][1, 1:] = found[3][1][0] = -np.inf
    return [*found, sentence([[-np.inf, -np.inf]], np.zeros((2, 2)))]


def tied(rng: Generator) -> list[Sentence]:
    """Best paths that tie, and that must not be mixed: the labels have to alternate, or to stay."""
    alternate = 1 - np.eye(2)
    return [
        trap(rng),
        sentence(np.ones((4, 2)), alternate),
        sentence(np.ones((3, 3)), np.eye(3)),
        sentence(np.zeros((3, 4)), np.zeros((4, 4))),
    ]


def long(rng: Generator) -> Sentence:
    """Scores near 0, which keep rounding small, and yet low enough for any product of probabilities to underflow."""
    return sentence(rng.normal(-2.5, 1, (LONG, 2)), rng.uniform(-1, 1, (2, 2)))


def medium(rng: Generator) -> Sentence:
    """Too many paths to list, with scores so low that nothing else is hard about it. The trap is in it five times."""
    emissions, transitions = trap(rng)
    return sentence(np.vstack([emissions, emissions[1:3]] * 5) / 12, transitions / 12)


def underdog(rng: Generator, labels: int) -> Sentence:
    """The best path takes the lowest emission and the lowest trellis cell of the middle token, so any beam loses it."""
    emissions, transitions = rng.uniform(7.5, 8.5, (3, labels)), rng.uniform(0, 1, (labels, labels))
    low, after = rng.permutation(labels)[:2]
    emissions[:2, low], transitions[low, after] = (0, 5), 10
    return sentence(emissions, transitions)


def underdogs(rng: Generator) -> list[Sentence]:
    """For a search from the left, and for one from the right."""
    emissions, transitions = underdog(rng, 12)
    return [underdog(rng, 24), sentence(emissions[::-1], transitions.T)]


def many_labels(rng: Generator) -> Sentence:
    """The best path uses only labels that do not fit in a byte, and the lowest emission of each token."""
    emissions, transitions = 2 + rng.random((2, 258)), rng.random((258, 258))
    first, last = rng.permutation([256, 257])
    emissions[[0, 1], [first, last]], transitions[first, last] = 1, 8
    return sentence(emissions, transitions)
