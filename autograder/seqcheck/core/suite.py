"""Which exercise each test belongs to, what it is worth, and the figures and seeds of its run."""

from __future__ import annotations

import hashlib
import inspect
import math
import random
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, SupportsFloat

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
    is_plain: bool = False  # It imports the student's modules, and the manifest names its exercise.


def exercise_of(item: Any) -> str | None:
    """The exercise that one of pytest's items is marked with."""
    mark = item.get_closest_marker("exercise")
    return mark.args[0] if mark else None


def without_case(node_id: str) -> str:
    """pytest's name for a test, without the id of a parametrised case."""
    file, _, name = node_id.partition("::")
    return f"{file}::{name.partition('[')[0]}"


def listed_exercise(item: Any, manifest: Manifest) -> str | None:
    """What the manifest says a plain test is about. It may name a single case of a parametrised one."""
    return manifest.tests.get(item.nodeid, manifest.tests.get(without_case(item.nodeid)))


def describe(items: Iterable[Any], manifest: Manifest, folder: Path) -> list[Test]:
    """The marked tests among pytest's items. Those outside the assignment's public `folder` are hidden."""
    marked = [item for item in items if exercise_of(item)]
    cases = defaultdict(list)
    for item in marked:
        cases[without_case(item.nodeid)].append(item)
    tests = [_unweighed(item, cases[without_case(item.nodeid)], manifest, folder) for item in marked]
    for spec in map(manifest.exercise, {test.exercise for test in tests}):
        scored = [test for test in tests if test.exercise == spec.name]
        _tell_apart([test for test in scored if test.is_plain])
        if "unchanged_arguments" in manifest.promises_of(spec.name):
            for test in _promise_keepers(scored):
                test.guarded = spec.name
        _share_out(spec.points * spec.visible_share, [test for test in scored if not test.hidden])
        _share_out(spec.points * (1 - spec.visible_share), [test for test in scored if test.hidden])
    return tests


def _unweighed(item: Any, cases: list[Any], manifest: Manifest, folder: Path) -> Test:
    """A test whose `points` are still its weight. The cases of a parametrised test share one weight."""
    is_plain = bool(listed_exercise(item, manifest))
    file, _, name = without_case(item.nodeid).partition("::")
    hidden = not ((folder / file).exists() if is_plain else item.path.is_relative_to(folder))
    title = inspect.getdoc(item.function) or (name if is_plain else item.originalname)
    title = title.splitlines()[0].rstrip(".")
    if "{id}" in title and hasattr(item, "callspec"):
        title = title.replace("{id}", item.callspec.id)
    elif len(cases) > 1:  # An id spells out the inputs, so a hidden test shows it only where its docstring asks.
        title += f" (case {cases.index(item) + 1})" if hidden else f" ({item.callspec.id})"
    mark = item.get_closest_marker("exercise")
    weight, at_most = mark.args[1] / len(cases), mark.kwargs.get("at_most", 1)
    return Test(item, mark.args[0], title, hidden, weight, at_most, is_plain=is_plain)


def _tell_apart(tests: list[Test]) -> None:
    """A ruling names a test by its title, and two files may well have a test of one name."""
    counts: Counter[str] = Counter()
    for test in sorted(tests, key=lambda test: test.hidden):
        counts[test.title] += 1
        test.title += f" ({counts[test.title]})" if counts[test.title] > 1 else ""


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


class Measured(NamedTuple):
    value: float
    lowest_first: bool


_collectors: list[dict[str, Measured]] = []


def measure(name: str, value: SupportsFloat, *, lowest_first: bool = False) -> None:
    """Record a figure for this test's exercise. It changes no score, and stays even if the test then fails.

    The highest value ranks first, unless `lowest_first`. NaN and infinities are left out. Only grading keeps figures.
    """
    number = float(value)
    if _collectors and math.isfinite(number):
        _collectors[-1][str(name)] = Measured(number, bool(lowest_first))


@contextmanager
def collecting_figures() -> Iterator[dict[str, Measured]]:
    """What is measured meanwhile, by name. Of two values with one name, the later stands."""
    _collectors.append({})
    try:
        yield _collectors[-1]
    finally:
        _collectors.pop()
