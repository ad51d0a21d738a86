"""Values as text: briefly, for reading, or as Python source, for a snippet."""

import dataclasses
import math
import textwrap
from collections.abc import Callable, Mapping
from typing import Any

from seqcheck.core.text import shorten


def brief(value: Any) -> str:
    """A value with its numbers rounded, and arrays as plain lists."""
    try:
        return shorten(_text(value, lambda number: repr(float(f"{number:.7g}")), _as_list))
    except Exception:  # A student's object may have a broken __repr__, or contain itself.
        return f"<{type(value).__name__}>"


def source(value: Any) -> str:
    """An expression that rebuilds a value, given `np`, `torch` and the value's classes."""
    return _text(value, _float_source, _array_source)


def call_source(name: str, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> str:
    parts = [*map(source, args), *(f"{key}={source(value)}" for key, value in kwargs.items())]
    if sum(map(len, parts)) + len(name) < 72:
        return f"{name}({', '.join(parts)})"
    return f"{name}(\n" + textwrap.indent("".join(f"{part},\n" for part in parts), "    ") + ")"


def _text(value: Any, number: Callable[[float], str], array: Callable[[Any], str]) -> str:
    def each(item: Any) -> str:
        return _text(item, number, array)

    kind = type(value)
    if isinstance(value, float):
        return number(float(value))
    if isinstance(value, list):
        return f"[{', '.join(map(each, value))}]"
    if isinstance(value, tuple):
        return f"({', '.join(map(each, value))}{',' if len(value) == 1 else ''})"
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{each(key)}: {each(item)}" for key, item in value.items()) + "}"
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


def _as_list(array: Any) -> str:
    return brief(array.tolist())


def _float_source(number: float) -> str:
    return repr(number) if math.isfinite(number) else f'float("{number}")'


def _array_source(array: Any) -> str:
    library, dtype = type(array).__module__.split(".")[0], str(array.dtype).removeprefix("torch.")
    digits = 7 if dtype == "float32" else 15  # So that 0.1 does not appear as 0.10000000149.
    items = _text(array.tolist(), lambda number: _float_source(float(f"{number:.{digits}g}")), _array_source)
    if library == "torch":
        options = "" if dtype in ("float32", "int64", "bool") else f", dtype=torch.{dtype}"
        return f"torch.tensor({items}{options}{', requires_grad=True' if array.requires_grad else ''})"
    return f"np.array({items})" if array.shape else items
