"""Which exercise each test belongs to, and what it is worth."""

from __future__ import annotations

import hashlib
import inspect
import math
import random
import sys
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

from seqcheck.core.manifest import Manifest

if TYPE_CHECKING:
    import pytest

PUBLIC_SEED = "public"


def exercise(name: str, weight: float = 1) -> pytest.MarkDecorator:
    """Mark a test that carries a part of an exercise's points."""
    import pytest  # Not at the top: a worker imports this package, and has no pytest.

    return pytest.mark.exercise(name, weight)


def smallest(name: str) -> pytest.MarkDecorator:
    """Mark a search for a small failing input. It carries no points."""
    import pytest

    return pytest.mark.smallest(name)


@dataclass
class Test:
    item: Any
    exercise: str
    title: str
    hidden: bool
    search: bool
    points: float


def exercise_of(item: Any) -> str | None:
    """The exercise that one of pytest's items is marked with."""
    mark = item.get_closest_marker("exercise") or item.get_closest_marker("smallest")
    return mark.args[0] if mark else None


def describe(items: Iterable[Any], manifest: Manifest, folder: Path) -> list[Test]:
    """The marked tests among pytest's items. Those outside the assignment's public `folder` are hidden."""
    marked = [
        (i, mark) for i in items if (mark := i.get_closest_marker("exercise") or i.get_closest_marker("smallest"))
    ]
    cases = Counter(item.function for item, _ in marked)
    tests, totals = [], Counter[tuple[str, bool]]()
    for item, mark in marked:
        title = (inspect.getdoc(item.function) or item.originalname).splitlines()[0].rstrip(".")
        if cases[item.function] > 1:
            title += f" ({item.callspec.id})"
        search = mark.name == "smallest"
        weight = 0 if search else mark.args[1] / cases[item.function]
        test = Test(item, mark.args[0], title, not item.path.is_relative_to(folder), search, weight)
        totals[test.exercise, test.hidden] += weight
        tests.append(test)
    for test in tests:
        spec = manifest.exercise(test.exercise)
        share = 1 - spec.visible_share if test.hidden else spec.visible_share
        test.points *= spec.points * share / (totals[test.exercise, test.hidden] or 1)
    return tests


def total(points: Iterable[float]) -> float:
    """A sum of points, to the hundredth that every view shows."""
    return round(math.fsum(points), 2)


def derive_seed(seed: str, *purpose: str) -> int:
    """A number from which neither `seed` nor the numbers for other purposes can be worked out."""
    return int.from_bytes(hashlib.sha256("\0".join([seed, *purpose]).encode()).digest()[:16])


def seed_globals(seed: int = 0) -> None:
    """Seed the global generators of the libraries that are loaded."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed % 2**32)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(seed % 2**63)
