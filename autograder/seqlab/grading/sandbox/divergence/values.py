"""What each expression of a solution gives on the public cases, as digests that ignore how the values are held."""

import ast
import dataclasses
import math
import zlib
from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from typing import Any

from seqcheck.core.suite import seed_globals
from seqcheck.explain.cases import Case
from seqcheck.explain.outcomes import Outcome
from seqcheck.explain.repair.reporting import Reporter
from seqcheck.explain.repair.running import swapped
from seqcheck.explain.repair.workbench import Function

Leaves = tuple[str, ...]  # The numbers and strings in a value, however it is nested.
Profile = tuple[int | None, ...]  # A digest for each case, or None where the expression gave nothing to compare.

_MOST_LEAVES = 600  # In one value.
_MOST_VALUES = 3000  # In one case. A case that makes more is left out.
_ENDLESS = 200_000  # Values in one case, after which it is stopped.
_ZERO = "0"
EMPTY = zlib.crc32(b"[]")  # The digest of no leaves.
_ASKEW = 1.000137  # Keeps round numbers off the boundaries of rounding, where float32 and float64 would part.


class _Endless(BaseException):
    """Not an Exception, so that the student's code is unlikely to catch it."""


@dataclasses.dataclass
class Observed:
    outcomes: list[Outcome]
    values: list[dict[ast.expr, list[Leaves]]]  # For each case, what each expression gave, in the order of first use.
    first_nan: dict[int, ast.expr] = dataclasses.field(default_factory=dict)  # By the case. An infinity counts too.

    def profiles(self, node: ast.expr) -> list[Profile]:
        """One for each way of summing up a case's values."""
        by_case = [_digests(found.get(node, [])) for found in self.values]
        return list(dict.fromkeys(zip(*by_case)))

    def all_profiles(self) -> set[Profile]:
        nodes = {node for found in self.values for node in found}
        return {profile for node in nodes for profile in self.profiles(node)}


def observe(functions: list[Function], cases: list[Case], student: Any) -> Observed:
    observed, count = Observed([], []), 0

    def see(node: ast.expr, value: Any) -> None:
        nonlocal count
        if (count := count + 1) <= _MOST_VALUES:
            observed.values[-1][node].append(leaves := _leaves(value))
            if "nan" in leaves or "inf" in leaves:
                observed.first_nan.setdefault(len(observed.values) - 1, node)
        elif count > _ENDLESS:
            raise _Endless

    reporter = Reporter((ast.expr,), see)
    with ExitStack() as stack:
        for function in functions:
            with suppress(SyntaxError, ValueError, TypeError):
                stack.enter_context(swapped(function, reporter.code_for(function)))
        for case in cases:
            seed_globals()
            observed.values.append(defaultdict(list))
            count = 0
            try:
                observed.outcomes.append(case.outcome(student, show=False))
            except _Endless:
                observed.outcomes.append(Outcome(case.stage, {"stopped": True}, ""))
            if count > _MOST_VALUES:
                observed.values[-1].clear()
    return observed


def _digests(values: list[Leaves]) -> list[int | None]:
    """A loop over cells matches one array, and a dict of counts matches a table that also holds the zeros."""
    if not values:
        return [None] * 4
    joined, last = [leaf for leaves in values for leaf in leaves], values[-1]
    summaries = [joined, last, *(sorted(leaf for leaf in part if leaf != _ZERO) for part in (joined, last))]
    return [zlib.crc32(ascii(list(summary)).encode()) for summary in summaries]


def _leaves(value: Any) -> Leaves:
    found = []
    with suppress(Exception):
        for leaf in _walk(value):
            found.append(leaf)
            if len(found) > _MOST_LEAVES:
                break
    return tuple(found)


def _walk(value: Any) -> Iterator[str]:
    if isinstance(value, int | float):
        yield _rounded(value)
    elif isinstance(value, str):
        yield value
    elif isinstance(value, list | tuple | range):
        for item in value:
            yield from _walk(item)
    elif isinstance(value, set | frozenset):
        yield from _walk(sorted(value, key=repr))
    elif isinstance(value, dict):
        yield from _walk([value[key] for key in sorted(value, key=repr)])
    elif hasattr(type(value), "reshape"):
        yield from _walk(value.reshape(-1)[:_MOST_LEAVES].tolist())
    elif dataclasses.is_dataclass(value) and not isinstance(value, type):
        yield from _walk([getattr(value, field.name) for field in dataclasses.fields(value)])


def _rounded(number: float) -> str:
    if not math.isfinite(number):
        return str(number)
    return _ZERO if abs(number) < 1e-6 else f"{number * _ASKEW:.3g}"
