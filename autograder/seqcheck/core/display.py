"""Values as text: briefly, for reading, or as Python source, for a snippet."""

import dataclasses
import math
import re
import sys
import textwrap
from collections import Counter, OrderedDict, defaultdict
from collections.abc import Callable, Iterable, Mapping
from fractions import Fraction
from itertools import islice
from types import BuiltinFunctionType
from typing import Any

from seqcheck.core.text import BRIEF, shorten

_WIDTH = 72  # A call that is longer gets a line for each argument.
_RETURNED = "\n# It returned "
_SMALL_ARRAY = 400  # In a larger one, nobody reads each number.
_FEW = 20  # Items of a container, which show what classes it holds.
_LIBRARIES = {"datetime": "import datetime", "np": "import numpy as np", "torch": "import torch"}
_STANDARD_CLASSES = {
    **dict.fromkeys(["Counter", "OrderedDict", "defaultdict", "deque", "namedtuple"], "collections"),
    "Decimal": "decimal",
    "Fraction": "fractions",
}


def brief(value: Any) -> str:
    """A value with its numbers rounded, and arrays as plain lists."""
    try:
        return shorten(_text(value, _rounded, _as_list, BRIEF))
    except Exception:  # A student's object may have a broken __repr__, or contain itself.
        return f"<{type(value).__name__}>"


def source(value: Any) -> str:
    """An expression that rebuilds a value, given `np`, `torch` and the value's classes."""
    return _text(value, _float_source, _array_source, math.inf)


def call_source(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    parts = [*map(_argument, args), *(f"{key}={_argument(value)}" for key, value in kwargs.items())]
    if sum(map(len, parts)) + len(name) < _WIDTH:
        return f"{name}({', '.join(parts)})"
    return f"{name}(\n" + textwrap.indent("".join(f"{part},\n" for part in parts), "    ") + ")"


def _argument(value: Any) -> str:
    if dataclasses.is_dataclass(type(value)):
        fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
        return call_source(type(value).__name__, (), fields)
    return source(value)


def with_returned(snippet: str, value: Any) -> str:
    """A snippet that ends in a comment with the result of its last call."""
    return snippet + _RETURNED + brief(value).replace("\n", " ")


def split_returned(snippet: str) -> tuple[str, str | None]:
    """The two parts that `with_returned` joined."""
    code, found, returned = snippet.rpartition(_RETURNED)
    return (code, returned) if found else (snippet, None)


def class_homes(values: Iterable[Any]) -> dict[str, str]:
    """The module of each dataclass and built-in function that the source of these values would name."""
    homes = {}
    for value in values:
        if dataclasses.is_dataclass(type(value)):
            homes[type(value).__name__] = type(value).__module__
            homes |= class_homes(getattr(value, field.name) for field in dataclasses.fields(value))
        elif isinstance(value, BuiltinFunctionType) and value.__module__ in sys.stdlib_module_names:
            homes[value.__name__] = value.__module__
        elif isinstance(value, list | tuple | set | frozenset | dict):
            homes |= class_homes(islice(value.items() if isinstance(value, dict) else value, _FEW))
    return homes


def with_imports(body: str, homes: Mapping[str, str]) -> str:
    """Source with the imports that it needs. `homes` gives the module of each name that it may use."""
    words = set(re.findall(r"(?<![\w.'])\w+", body))
    libraries = [line for word, line in _LIBRARIES.items() if word in words]
    homes = {**_STANDARD_CLASSES, **homes}
    names = sorted(f"from {homes[name]} import {name}" for name in words & homes.keys() if homes[name] != "builtins")
    return "\n".join([*libraries, *names, "", body]).strip()


def _text(value: Any, number: Callable[[float], str], array: Callable[[Any], str], room: float) -> str:
    """A container is not read on once its text is longer than `room`. Source has no such limit."""

    def each(item: Any) -> str:
        return _text(item, number, array, room)

    def joined(parts: Iterable[str]) -> str:
        taken, length = [], 0
        for part in parts:
            taken.append(part)
            if (length := length + len(part) + 2) > room + 2:
                break
        return ", ".join(taken)

    kind = type(value)
    if isinstance(value, float):
        return number(float(value))
    if room == math.inf and kind in (Counter, OrderedDict):
        return f"{kind.__name__}({each(dict(value))})"
    if room == math.inf and kind is defaultdict and isinstance(value.default_factory, type):
        return f"defaultdict({each(value.default_factory)}, {each(dict(value))})"
    if room == math.inf and isinstance(value, tuple) and hasattr(kind, "_fields"):
        return f"namedtuple({kind.__name__!r}, {each(kind._fields)})({joined(map(each, value))})"
    if isinstance(value, list):
        return f"[{joined(map(each, value))}]"
    if isinstance(value, tuple):
        return f"({joined(map(each, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, Mapping):
        return "{" + joined(f"{each(key)}: {each(item)}" for key, item in value.items()) + "}"
    if dataclasses.is_dataclass(kind):
        fields = ", ".join(f"{field.name}={each(getattr(value, field.name))}" for field in dataclasses.fields(kind))
        return f"{kind.__name__}({fields})"
    if hasattr(kind, "tolist"):
        return array(value)
    if kind.__name__ == "Generator":
        return "np.random.default_rng(0)"
    if hasattr(kind, "__self__") or kind.__name__ in ("function", "ufunc", "_ArrayFunctionDispatcher", "type"):
        library = {"numpy": "np.", "torch": "torch."}.get(str(getattr(value, "__module__", "numpy")), "")
        return f"{library}{value.__name__}"
    return repr(value)


def _rounded(number: float) -> str:
    return repr(float(f"{number:.7g}") + 0.0)  # The addition turns -0.0 into 0.0.


def _as_list(array: Any) -> str:
    return brief((array[:BRIEF] if getattr(array, "ndim", 0) else array).tolist())


def _float_source(number: float) -> str:
    return repr(number) if math.isfinite(number) else f'float("{number}")'


def _array_source(array: Any) -> str:
    library, dtype = type(array).__module__.split(".")[0], str(array.dtype).removeprefix("torch.")
    is_small_double = dtype == "float64" and math.prod(array.shape) <= _SMALL_ARRAY
    numbers = array.reshape(-1).tolist() if is_small_double else []
    if library == "numpy" and _are_logs_of_ratios(numbers):
        return f"np.log({_text(array.tolist(), lambda log: str(_ratio(math.exp(log))), _array_source, math.inf)})"
    can_round = len(set(numbers)) == len(set(map(_rounded, numbers)))  # No tie is made.

    def number_source(number: float) -> str:
        if dtype == "float32":
            return _float_source(float(f"{number:.7g}"))  # So that 0.1 does not appear as 0.10000000149.
        if is_small_double and _is_long(number) and (short := _ratio(number) or (can_round and _rounded(number))):
            return short
        return _float_source(float(f"{number:.15g}"))

    items = _text(array.tolist(), number_source, _array_source, math.inf)
    if library == "torch":
        options = "" if dtype in ("float32", "int64", "bool") else f", dtype=torch.{dtype}"
        return f"torch.tensor({items}{options}{', requires_grad=True' if array.requires_grad else ''})"
    options = f", dtype=np.{dtype}" if "int" in dtype and dtype != "int64" else ""
    return f"np.array({items}{options})" if array.shape else items


def _is_long(number: float) -> bool:
    """Whether it has more digits than anyone would have typed."""
    return math.isfinite(number) and float(f"{number:.12g}") != float(f"{number:.15g}")


def _ratio(number: float) -> str | None:
    """A short decimal, or a fraction such as 3/7, that is this number but for rounding."""
    if math.isclose(decimal := float(f"{number:.6g}"), number, rel_tol=1e-13):
        return repr(decimal)
    fraction = Fraction(number).limit_denominator(1000)
    return str(fraction) if abs(number) < 1000 and math.isclose(fraction, number, rel_tol=1e-14) else None


def _are_logs_of_ratios(numbers: list[float]) -> bool:
    is_in_range = all(-700 < number <= 0 or number == -math.inf for number in numbers)
    return is_in_range and any(map(_is_long, numbers)) and all(_ratio(math.exp(number)) for number in numbers)
