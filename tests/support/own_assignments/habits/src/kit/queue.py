from collections.abc import MutableMapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Point:
    x: int
    y: int

    def __add__(self, other):
        ### BEGIN SOLUTION
        if not isinstance(other, Point):
            return NotImplemented
        return Point(self.x + other.x, self.y + other.y)
        ### END SOLUTION


class Bag(MutableMapping):
    def __init__(self, pairs):
        ### BEGIN SOLUTION
        self.pairs = list(pairs)
        ### END SOLUTION

    def __getitem__(self, key):
        return dict(self.pairs)[key]

    def __setitem__(self, key, value):
        ### BEGIN SOLUTION
        self.pairs[:] = [pair for pair in self.pairs if pair[0] != key] + [(key, value)]
        ### END SOLUTION

    def __delitem__(self, key):
        self.pairs = [pair for pair in self.pairs if pair[0] != key]

    def __iter__(self):
        for key, _ in self.pairs:
            yield key

    def __len__(self):
        return len(self.pairs)
