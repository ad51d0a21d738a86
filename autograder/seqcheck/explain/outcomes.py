"""What code did on a public case, as data that can be stored and compared."""

import math
from dataclasses import dataclass
from typing import Any

from seqcheck.core.checks import plain

_TOLERANCE = 1e-4  # Both relative and absolute. Right solutions may compute in float32.


@dataclass(frozen=True)
class Outcome:
    stage: int
    value: Any  # JSON data. This alone is compared.
    shown: str  # The result as it was returned, for reading.
    remark: str = ""  # An exception with the student's line, or a broken promise.


def as_json(value: Any) -> Any:
    """A value that has been through `plain`, with all that JSON lacks written in some other way."""
    if isinstance(value, list):
        return [as_json(item) for item in value]
    if isinstance(value, dict):
        return {str(key): as_json(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted((as_json(plain(item)) for item in value), key=repr)
    if isinstance(value, float):
        return float(f"{value:.7g}") if math.isfinite(value) else str(value)
    if isinstance(value, int) and abs(value) > 2**63:
        return hex(value)
    return value if value is None or isinstance(value, str | int) else {"object": True}


def alike(first: Any, second: Any) -> bool:
    """Whether two JSON values are the same, with fractions compared to about four digits."""
    if isinstance(first, list) and isinstance(second, list):
        return len(first) == len(second) and all(map(alike, first, second))
    if isinstance(first, dict) and isinstance(second, dict):
        return first.keys() == second.keys() and all(alike(first[key], second[key]) for key in first)
    if float in (type(first), type(second)) and isinstance(first, int | float) and isinstance(second, int | float):
        return math.isclose(first, second, rel_tol=_TOLERANCE, abs_tol=_TOLERANCE)
    return bool(first == second)


def wrong_values(found: list[Outcome], answers: list[Outcome]) -> dict[int, Any]:
    """The values that differ from the reference's, by the number of the case."""
    pairs = enumerate(zip(found, answers))
    return {number: outcome.value for number, (outcome, answer) in pairs if not alike(outcome.value, answer.value)}
