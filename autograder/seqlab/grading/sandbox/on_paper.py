"""Values as a person would write them on paper, and which values a person can work out at all."""

import math
from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import Any

MOST_LINES, WIDEST = 30, 160  # Of the code on a sheet.
_MOST_PARTS, _LONGEST = 12, 72  # Numbers and words in an answer, and its characters.
_LARGEST, _FINEST = 1000, 20  # A round number, and its denominator.
_LOOKED_AT = 200  # Parts of a value.


def written(value: Any) -> str | None:
    """None for a value that is too large, is not round, or is more than data. Arrays come as lists."""
    if len(parts(value)) > _MOST_PARTS:
        return None
    try:
        text = _text(value)
    except (ValueError, RecursionError):
        return None
    return text if len(text) <= _LONGEST else None


def needs_calculator(value: Any) -> bool:
    return any(isinstance(part, float) and abs(part) < _LARGEST and _fraction(part) is None for part in parts(value))


def parts(value: Any) -> list[Any]:
    """The first numbers, words and other things in a value."""
    return [part for _, part in zip(range(_LOOKED_AT), _parts(value, depth=0))]


def _parts(value: Any, depth: int) -> Iterator[Any]:
    value = _unwrapped(value)
    if depth < 5 and isinstance(value, list | tuple | set | frozenset | Mapping) and value:
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _parts(item, depth + 1)
    else:
        yield value


def _unwrapped(value: Any) -> Any:
    is_array = hasattr(type(value), "tolist") and math.prod(getattr(value, "shape", ())) <= _LOOKED_AT
    return value.tolist() if is_array else value


def _text(value: Any) -> str:
    match value := _unwrapped(value):
        case None | bool() | str():
            return repr(value)
        case int() | float():
            return _number(value)
        case list():
            return f"[{', '.join(map(_text, value))}]"
        case tuple():
            return f"({', '.join(map(_text, value))})"
        case set() | frozenset():
            return "{" + ", ".join(sorted(map(_text, value))) + "}"
        case Mapping():
            return "{" + ", ".join(f"{_text(key)}: {_text(item)}" for key, item in value.items()) + "}"
    raise ValueError("it is not data")


def _number(number: float) -> str:
    if number in (math.inf, -math.inf):
        return str(number)
    if not abs(number) < _LARGEST or (fraction := _fraction(number)) is None:
        raise ValueError("it is not round")
    return f"{float(fraction):g}" if 100 % fraction.denominator == 0 else str(fraction)


def _fraction(number: float) -> Fraction | None:
    """The tolerance is for float32."""
    fraction = Fraction(number).limit_denominator(_FINEST)
    return fraction if math.isclose(fraction, number, rel_tol=5e-7) else None
