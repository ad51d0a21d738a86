"""Scoring every pair of works by what they share, and by how rare that is in the class."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from seqlab.integrity.fingerprints import Fingerprinter, Part, Work

CLOSEST = 5  # How many other hand-ins are listed for each.
_UNSEEN = 10  # Imagined classmates who share nothing, so that rarity has a meaning in a tiny class too.
_WORTH = {"code": 1.0, "answer": 1.0, "comments": 0.7, "behaviour": 3.0}
_ROWS_AT_ONCE = 64
Numbers = NDArray[np.float64]


@dataclass(frozen=True)
class Overlap:
    """What two works share in one part."""

    part: Part
    evidence: float
    likeness: float  # From 0 to 1.
    holders: dict[int, int]  # For each shared fingerprint, how many hand-ins have it.


@dataclass(frozen=True)
class Pair:
    work: Work
    other: Work
    evidence: float
    parts: dict[Part, float]  # What each adds to the evidence, the largest first.


class _Holdings:
    """Which work has which fingerprint, in one part."""

    def __init__(self, part: Part, prints: dict[int, NDArray[np.int64]], handed_in: NDArray[np.bool_]) -> None:
        self.part = part
        rows = np.repeat(list(prints), [len(each) for each in prints.values()])
        self.fingerprints, columns = np.unique(np.concatenate(list(prints.values())), return_inverse=True)
        shape = (len(handed_in), len(self.fingerprints))
        self.has = sparse.csr_matrix((np.ones(len(rows)), (rows, columns)), shape)
        self.holders = self.has.T @ handed_in.astype(float)
        # Those who left an exercise out say nothing of what is usual in it. Those who got it right do, of a fault.
        population = handed_in.sum() if part.kind == "behaviour" else handed_in[list(prints)].sum()
        self.weighted = self.has.multiply(_rarity(self.holders, population)).tocsr()
        self.totals = np.asarray(self.weighted.sum(axis=1)).ravel()
        self.by_fingerprint = self.has.T.tocsr()

    def overlap(self, rows: slice) -> tuple[Numbers, Numbers]:
        """For these works against every work: the weight of what they share, and their likeness from 0 to 1."""
        shared = (self.weighted[rows] @ self.by_fingerprint).toarray()
        return shared, shared / np.sqrt(np.maximum(np.outer(self.totals[rows], self.totals), 1e-12))


def _rarity(holders: Numbers, population: int) -> Numbers:
    """1 for what no more than two hand-ins have, and near 0 for what most have."""
    size = population + _UNSEEN
    return np.asarray((np.log(size / np.maximum(holders - 1, 1)) / np.log(size)) ** 1.5)


class Ranking:
    def __init__(self, works: Sequence[Work], reader: Fingerprinter) -> None:
        self.works, self.reader = sorted(works, key=lambda work: work.origin != "class"), reader
        self.partly_read: list[Work] = []
        prints: dict[Part, dict[int, NDArray[np.int64]]] = defaultdict(dict)
        for row, work in enumerate(self.works):
            fingerprints = reader.read(work)
            self.partly_read += [] if fingerprints.whole else [work]
            for part, found in fingerprints.prints.items():
                prints[part][row] = np.fromiter(found, np.int64)
        self._handed_in = np.array([work.origin != "course" for work in self.works])
        self._tables = {part: _Holdings(part, found, self._handed_in) for part, found in prints.items()}
        self._rows = {work: row for row, work in enumerate(self.works)}

    def pairs(self) -> list[Pair]:
        """Each of the class's works with its closest others and its closest course solution, most alike first."""
        found: dict[tuple[int, int], Pair] = {}
        size = sum(work.origin == "class" for work in self.works)
        for start in range(0, size, _ROWS_AT_ONCE):
            rows = slice(start, min(start + _ROWS_AT_ONCE, size))
            by_part = self._evidence(rows)
            totals = sum(by_part.values(), np.zeros((rows.stop - start, len(self.works))))
            for offset, scores in enumerate(totals):
                for other in self._closest(start + offset, scores):
                    first, second = sorted((start + offset, other))
                    parts = {part: float(each[offset, other]) for part, each in by_part.items() if each[offset, other]}
                    parts = dict(sorted(parts.items(), key=lambda item: -item[1]))
                    found[first, second] = Pair(self.works[first], self.works[second], float(scores[other]), parts)
        return [found[key] for key in sorted(found, key=lambda key: (-round(found[key].evidence, 3), key))]

    def _evidence(self, rows: slice) -> dict[Part, Numbers]:
        """For each part, these works against every work."""
        evidence = {}
        code_likeness, both_wrote = np.zeros((2, rows.stop - rows.start, len(self.works)))
        for part, table in self._tables.items():
            shared, likeness = table.overlap(rows)
            # The pieces of one function go together, so twice as many are less than twice the evidence. And a rare
            # idiom says little where the functions around it differ.
            evidence[part] = _WORTH[part.kind] * np.sqrt(shared) * likeness
            if part.kind == "code":
                code_likeness += likeness
                both_wrote += np.outer(table.totals[rows] > 0, table.totals > 0)
        # Among thousands of pairs, some agree on one exercise by chance. Hardly any do on most.
        overall = code_likeness / np.maximum(both_wrote, 1)
        return {part: (each * overall if part.kind == "code" else each).round(6) for part, each in evidence.items()}

    def _closest(self, row: int, scores: Numbers) -> Iterator[int]:
        order = np.argsort(-scores, kind="stable")
        order = order[(order != row) & (scores[order] >= 0.05)]
        yield from order[self._handed_in[order]][:CLOSEST].tolist()
        yield from order[~self._handed_in[order]][:1].tolist()

    def match(self, pair: Pair, part: Part) -> Overlap:
        table = self._tables[part]
        own, other = (table.has[self._rows[work]].indices for work in (pair.work, pair.other))
        shared = np.intersect1d(own, other)
        holders = dict(zip(table.fingerprints[shared].tolist(), table.holders[shared].astype(int).tolist()))
        return Overlap(part, pair.parts[part], 2 * len(shared) / (len(own) + len(other)), holders)
