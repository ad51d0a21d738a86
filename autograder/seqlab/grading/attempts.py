"""Telling a real attempt from a constant, an echo or a table of the visible answers.

Behaviour on inputs that the student has not seen decides. The amount of code settles only what behaviour cannot, since
an honest bug may crash on every input or give one answer to all.
"""

from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from seqcheck.core.checks import Remote, plain
from seqlab.core.exercise_result import Check
from seqlab.grading.scoring import Effort

RAISES = "raises"
_CONVINCING = 0.25  # A share of the hidden points that no shortcut earns.
_EXCEPTIONS = 0.1  # The share of unseen inputs that a table may hold by chance, from a docstring or a lesson.
_ENOUGH_IF_VARIED, _ENOUGH_IF_BROKEN, _LEAST_IF_CONSTANT = 4, 6, 5  # Distinct names and operations.
_ENOUGH_IF_UNSEEN = 20  # The same, where there are no results to compare, as for a class.


@dataclass(frozen=True)
class Observation:
    gists: list[Hashable]  # Of its results on unseen inputs. Empty for a class, or for code that never returned.
    loads: bool
    passes_visible: bool
    size: int  # As `seqcheck.source.effort` counts it.
    reference_size: int


def is_convincing(checks: list[Check]) -> bool:
    """Whether the hidden tests alone show a real attempt."""
    hidden = [check for check in checks if check.hidden]
    passed = [check for check in hidden if check.passed]
    enough = sum(check.points for check in passed) >= _CONVINCING * sum(check.points for check in hidden)
    return enough and any(not check.voided for check in passed)


def appraise(seen: Observation) -> Effort:
    if is_varied(seen.gists):
        return "real" if seen.size >= min(_ENOUGH_IF_VARIED, seen.reference_size / 2) else "slight"
    if seen.gists and seen.passes_visible:
        return "rote"
    if not seen.loads or set(seen.gists) == {RAISES}:
        enough = min(_ENOUGH_IF_BROKEN, seen.reference_size / 2)
    else:
        enough = max(0.6 * seen.reference_size, min(_LEAST_IF_CONSTANT, seen.reference_size))
        enough = enough if seen.gists else min(enough, _ENOUGH_IF_UNSEEN)
    if seen.size >= enough:
        return "real"
    return "rote" if seen.gists else "slight"


def is_varied(gists: list[Hashable]) -> bool:
    """Whether enough results differ from the commonest. An exception is no result."""
    results = Counter(gist for gist in gists if gist != RAISES)
    return results.total() - max(results.values(), default=0) > _EXCEPTIONS * len(gists)


def gist(result: Any, args: tuple[Any, ...]) -> Hashable:
    """A result, less what takes no work: the length of a list that repeats one value, and copies of an argument."""
    arguments = plain(args)
    parts = [part for argument in arguments if isinstance(argument, list) for part in argument[:1] + argument[-1:]]
    echoes = [*arguments, *(part for part in parts if isinstance(part, list))]

    def of(value: Any, whole: bool = False) -> Hashable:
        if (whole or (isinstance(value, list) and value)) and value in echoes:
            return "echo"
        if isinstance(value, dict):
            return frozenset(map(of, value.values()))
        if not isinstance(value, list):
            return "object" if isinstance(value, Remote) else repr(value)
        items = tuple(map(of, value))
        if len(set(items)) > 1:
            return items
        return ("filled", items[0]) if value and isinstance(value[0], list | dict) else "filled"

    return of(plain(result), whole=True)
