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


def exercise(name: str, weight: float = 1, *, at_most: float = 1, promises: bool = False) -> pytest.MarkDecorator:
    """Mark a test that carries a part of an exercise's points.

    Work that fails it earns `at_most` that share of the exercise. With `promises`, every call of the exercise in this
    test is held to the manifest's promises.
    """
    import pytest  # Not at the top: a worker imports this package, and has no pytest.

    return pytest.mark.exercise(name, weight, at_most=at_most, promises=promises)


@dataclass
class Test:
    item: Any
    exercise: str
    title: str
    hidden: bool
    points: float
    at_most: float = 1.0
    guarded: str | None = None  # The function that must leave its arguments unchanged in this test.


def exercise_of(item: Any) -> str | None:
    """The exercise that one of pytest's items is marked with."""
    mark = item.get_closest_marker("exercise")
    return mark.args[0] if mark else None


def describe(items: Iterable[Any], manifest: Manifest, folder: Path) -> list[Test]:
    """The marked tests among pytest's items. Those outside the assignment's public `folder` are hidden."""
    marked = [item for item in items if exercise_of(item)]
    parametrised = Counter(item.function for item in marked)
    tests = [_unweighed(item, parametrised[item.function], folder) for item in marked]
    for spec in map(manifest.exercise, {test.exercise for test in tests}):
        scored = [test for test in tests if test.exercise == spec.name]
        if "unchanged_arguments" in manifest.promises_of(spec.name):
            for test in _promise_keepers(scored):
                test.guarded = spec.name
        _share_out(spec.points * spec.visible_share, [test for test in scored if not test.hidden])
        _share_out(spec.points * (1 - spec.visible_share), [test for test in scored if test.hidden])
    return tests


def _unweighed(item: Any, cases: int, folder: Path) -> Test:
    """A test whose `points` are still its weight. The cases of a parametrised test share one weight."""
    title = (inspect.getdoc(item.function) or item.originalname).splitlines()[0].rstrip(".")
    if cases > 1:
        title += f" ({item.callspec.id})"
    hidden = not item.path.is_relative_to(folder)
    mark = item.get_closest_marker("exercise")
    return Test(item, mark.args[0], title, hidden, mark.args[1] / cases, mark.kwargs.get("at_most", 1))


def _promise_keepers(tests: list[Test]) -> list[Test]:
    """The tests that say `promises=True`. If no hidden one does, the lightest hidden test takes it on."""
    marked = [test for test in tests if test.item.get_closest_marker("exercise").kwargs.get("promises")]
    if any(test.hidden for test in marked):
        return marked
    return marked + sorted((test for test in tests if test.hidden), key=lambda test: test.points)[:1]


def _share_out(points: float, tests: list[Test]) -> None:
    weight = sum(test.points for test in tests) or 1
    for test in tests:
        test.points *= points / weight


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
