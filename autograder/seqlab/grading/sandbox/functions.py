"""Sending a test's function to the worker, where it keeps no state. An integrand may be called a million times."""

import builtins
import dis
import importlib
import marshal
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FunctionType, ModuleType
from typing import Any

_CONSTANTS = (str, int, float, complex, bool, bytes, type(None))
_LIBRARIES = {*sys.stdlib_module_names, "numpy"} - {"random", "time", "sys", "os"}
_STATEFUL = {"random", "print", "open", "input"}  # Names through which it could reach the test's own process.


def as_data(function: Any, outer: tuple[Any, ...] = ()) -> tuple[Any, ...] | None:
    """None unless all that it uses is constants, libraries and other such functions."""
    if type(function) is not FunctionType or function in outer or function.__kwdefaults__ or vars(function):
        return None
    code = function.__code__
    instructions = [each for inner in _codes_in(code) for each in dis.get_instructions(inner)]
    stores = {each.argval for each in instructions if each.opname in ("STORE_GLOBAL", "STORE_DEREF")}
    names = {name for inner in _codes_in(code) for name in inner.co_names}
    if names & _STATEFUL or stores & {*code.co_freevars, *names}:
        return None
    used = sorted({each.argval for each in instructions if each.opname == "LOAD_GLOBAL"} & function.__globals__.keys())
    groups = (
        [function.__globals__[name] for name in used],
        [cell.cell_contents for cell in function.__closure__ or ()],
        function.__defaults__ or (),
    )
    parts = tuple(tuple(_part(value, (*outer, function)) for value in group) for group in groups)
    return None if any(part is None for group in parts for part in group) else (marshal.dumps(code), used, *parts)


def from_data(code: bytes, names: list[str], *groups: tuple[Any, ...]) -> FunctionType:
    """Only a worker calls it, on what its judge has sent."""
    makers: dict[str, Any] = {"module": importlib.import_module, "function": from_data, "value": lambda value: value}
    values, cells, defaults = (tuple(makers[kind](*data) for kind, *data in group) for group in groups)
    namespace = {"__builtins__": builtins, **dict(zip(names, values))}
    return FunctionType(marshal.loads(code), namespace, None, defaults, tuple(map(CellType, cells)))


def _part(value: Any, outer: tuple[Any, ...]) -> tuple[Any, ...] | None:
    if isinstance(value, ModuleType):
        return ("module", value.__name__) if value.__name__ in _LIBRARIES else None
    is_data = type(value) in _CONSTANTS or type(value).__name__ in ("ndarray", "float64", "ufunc")
    if is_data or (type(value) is type(len) and value.__module__ == "math"):
        return "value", value
    data = as_data(value, outer)
    return data and ("function", *data)


def _codes_in(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _codes_in(constant)
