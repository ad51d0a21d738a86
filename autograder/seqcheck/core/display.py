"""Values as text: briefly, for reading, or as Python source, for a snippet."""

import dataclasses
import math
import re
import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import Any

from seqcheck.core.text import BRIEF, shorten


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
    parts = [*map(source, args), *(f"{key}={source(value)}" for key, value in kwargs.items())]
    if sum(map(len, parts)) + len(name) < 72:
        return f"{name}({', '.join(parts)})"
    return f"{name}(\n" + textwrap.indent("".join(f"{part},\n" for part in parts), "    ") + ")"


def class_homes(values: Iterable[Any]) -> dict[str, str]:
    """The module of each dataclass that the source of these values would name."""
    homes = {}
    for value in values:
        if dataclasses.is_dataclass(value):
            homes[type(value).__name__] = type(value).__module__
        elif isinstance(value, list | tuple):
            homes |= class_homes(value[:1])
    return homes


def with_imports(body: str, homes: Mapping[str, str]) -> str:
    """Source with the imports that it needs. `homes` gives the module of each name that it may use."""
    words = set(re.findall(r"(?<![\w.'])\w+", body))
    libraries = [line for word, line in [("np", "import numpy as np"), ("torch", "import torch")] if word in words]
    names = sorted(f"from {homes[name]} import {name}" for name in words & homes.keys() if homes[name] != "builtins")
    return "\n".join([*libraries, *names, "", body]).strip()


def _text(value: Any, number: Callable[[float], str], array: Callable[[Any], str], room: float) -> str:
    """A container is not read on once its text is longer than `room`."""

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
    digits = 7 if dtype == "float32" else 15  # So that 0.1 does not appear as 0.10000000149.
    items = _text(array.tolist(), lambda number: _float_source(float(f"{number:.{digits}g}")), _array_source, math.inf)
    if library == "torch":
        options = "" if dtype in ("float32", "int64", "bool") else f", dtype=torch.{dtype}"
        return f"torch.tensor({items}{options}{', requires_grad=True' if array.requires_grad else ''})"
    return f"np.array({items})" if array.shape else items
