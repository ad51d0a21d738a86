"""Values as bytes: JSON for structure, raw bytes for arrays. Decoding never runs anything that the sender chose.

Scalars and lists are themselves. Anything else is an object with one key, its tag.
"""

import dataclasses
import datetime
import functools
import importlib
import json
import math
import numbers
import re
import struct
import sys
from collections import Counter, OrderedDict, defaultdict, deque, namedtuple
from collections.abc import Callable, Collection, Mapping, MappingView, Set
from decimal import Decimal
from fractions import Fraction
from pathlib import PosixPath
from typing import Any

MAX_BYTES = 16 * 2**20
MAX_JSON_BYTES = 4 * 2**20
MAX_ELEMENTS = 2_000_000  # In all of a message's arrays.
MAX_ROWS = 200_000  # In one array. Each becomes a list in a test, which is far slower than a number.
MAX_DEPTH = 32
MAX_COLLISIONS = 200
_SCALARS = frozenset([str, int, float, bool, type(None)])
_DTYPES = frozenset(["?", "b", "B", "h", "H", "i", "I", "l", "L", "q", "Q", "e", "f", "d"])
_LENGTH = struct.Struct("<I")
_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False)
_MAX_FIELDS = 255  # Of a named tuple.
_MAX_DIGITS = 4300  # As for an int in JSON.
_FACTORIES = {kind.__name__: kind for kind in (int, float, str, bool, list, tuple, set, dict, Counter, deque)}
# The standard library's values: how each is taken apart into data, and made again from those parts.
_STANDARD: dict[type, tuple[Callable[[Any], list[Any]], Callable[..., Any]]] = {
    Counter: (lambda value: [dict(value)], lambda items: Counter({**items})),
    OrderedDict: (lambda value: [dict(value)], OrderedDict),
    defaultdict: (
        lambda value: [_factory_name(value.default_factory), dict(value)],
        lambda factory, items: defaultdict(_FACTORIES.get(factory, factory), items),
    ),
    deque: (lambda value: [list(value), value.maxlen], deque),
    type({}.keys()): (lambda value: [list(value)], lambda keys: dict.fromkeys(keys).keys()),
    type({}.values()): (lambda value: [list(value)], lambda values: dict(enumerate(values)).values()),
    type({}.items()): (lambda value: [dict(value)], lambda items: {**items}.items()),
    range: (lambda value: [value.start, value.stop, value.step], range),
    slice: (lambda value: [value.start, value.stop, value.step], slice),
    bytearray: (lambda value: [bytes(value)], lambda content: bytearray(memoryview(content))),
    complex: (lambda value: [value.real, value.imag], complex),
    Fraction: (lambda value: [int(value.numerator), int(value.denominator)], lambda top, bottom: Fraction(top, bottom)),
    PosixPath: (lambda value: [str(value)], PosixPath),
    Decimal: (lambda value: [str(value)], Decimal),
    datetime.date: (lambda value: [value.isoformat()], datetime.date.fromisoformat),
    datetime.time: (lambda value: [value.isoformat()], datetime.time.fromisoformat),
    datetime.datetime: (lambda value: [value.isoformat()], datetime.datetime.fromisoformat),
    datetime.timedelta: (lambda value: [value.days, value.seconds, value.microseconds], datetime.timedelta),
}
_MAKERS = {kind.__name__: make for kind, (_, make) in _STANDARD.items()}


class BadMessage(ValueError):
    """A message is malformed or past a limit."""


class Objects:
    """What one side of a channel does about things that are more than data. This one has none."""

    given: Collection[str] = ()  # The modules whose dataclasses are data. A student's own may have methods.

    def export(self, value: Any) -> Any:
        """Plain data that stands for an object."""
        raise TypeError(f"a {type(value).__name__} cannot be sent to another process")

    def resolve(self, data: Any) -> Any:
        raise BadMessage("it refers to an object")

    def tuple_class(self, module: str, name: str, fields: tuple[str, ...]) -> Any:
        """The class of a named tuple that arrives."""
        return _tuple_class(module, name, fields)

    def sent_with_gradient(self, tensor: Any) -> None:
        """Called for each outgoing tensor that is part of a graph."""

    def received_with_gradient(self, tensor: Any) -> Any:
        return tensor.requires_grad_()


@functools.lru_cache(64)
def _tuple_class(module: str, name: str, fields: tuple[str, ...]) -> Any:
    return namedtuple(name, fields, rename=True, module=module)


def _factory_name(factory: Any) -> Any:
    return next((name for name, kind in _FACTORIES.items() if kind is factory), factory)


def encode(value: Any, objects: Objects) -> bytes:
    return Encoder(objects).message(value)


def decode(message: bytes, objects: Objects) -> Any:
    return Decoder(objects).message(message)


class Encoder:
    """For one message."""

    def __init__(self, objects: Objects) -> None:
        self.objects, self.blobs, self.elements = objects, list[bytes](), 0

    def message(self, value: Any) -> bytes:
        text = _JSON.encode(self.encode(value, 0)).encode()
        if len(text) > MAX_JSON_BYTES or _LENGTH.size + len(text) + sum(map(len, self.blobs)) > MAX_BYTES:
            raise BadMessage("the value is too large to send")
        return b"".join([_LENGTH.pack(len(text)), text, *self.blobs])

    def encode(self, value: Any, depth: int) -> Any:
        kind = type(value)
        if kind in _SCALARS:
            return value
        if depth >= MAX_DEPTH:
            raise BadMessage("the value is nested too deeply to send")
        if isinstance(value, list):
            return self.items(list(value), depth)
        if base := next(filter(_STANDARD.__contains__, kind.__mro__), None):
            take_apart, _ = _STANDARD[base]
            return {"standard": self.items([base.__name__, *take_apart(value)], depth)}
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return {"named": self.items([kind.__module__, kind.__name__, kind._fields, *value], depth)}
        if isinstance(value, tuple):
            return {"tuple": self.items(list(value), depth)}
        numpy, torch = sys.modules.get("numpy"), sys.modules.get("torch")
        if torch and isinstance(value, torch.Tensor):
            return self.tensor(value, torch, depth)
        if numpy and isinstance(value, numpy.ndarray | numpy.generic):
            if value.dtype.kind == "f" and value.dtype.char not in _DTYPES:
                value = value.astype(float)
            if isinstance(value, numpy.generic) or value.dtype.char not in _DTYPES:
                return self.encode(value.tolist(), depth + 1)
            return {"array": self.array(numpy.asarray(value))}
        if isinstance(value, Mapping):
            return {"dict": [self.items(list(value.keys()), depth), self.items(list(value.values()), depth)]}
        if isinstance(value, MappingView):
            return self.items(list(value), depth)  # type: ignore[call-overload]
        if isinstance(value, Set):
            return {"frozenset" if kind is frozenset else "set": self.items(list(value), depth)}
        if isinstance(value, str):
            return str.__str__(value)
        if isinstance(value, numbers.Real | Decimal):
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        if kind is bytes:
            self.blobs.append(value)
            return {"bytes": len(value)}
        if dataclasses.is_dataclass(kind) and kind.__module__ in self.objects.given:
            fields = {field.name: getattr(value, field.name) for field in dataclasses.fields(kind)}
            return {"record": self.items([kind.__module__, kind.__name__, fields], depth)}
        return self.as_object(value, depth)

    def as_object(self, value: Any, depth: int) -> Any:
        return {"object": self.encode(self.objects.export(value), depth + 1)}

    def items(self, values: list[Any], depth: int) -> list[Any]:
        if _SCALARS.issuperset(map(type, values)):
            return values
        return [value if type(value) in _SCALARS else self.encode(value, depth + 1) for value in values]

    def array(self, array: Any, dtype: str = "") -> list[Any]:
        self.elements += _extent(array.shape)
        if self.elements > MAX_ELEMENTS:
            raise BadMessage("the value is too large to send")
        self.blobs.append(array.astype(dtype or array.dtype.char, copy=False).tobytes())
        return [dtype or array.dtype.char, array.shape]

    def tensor(self, tensor: Any, torch: Any, depth: int) -> Any:
        data = tensor if tensor.layout is torch.strided else tensor.detach().to_dense()
        array = self.array((data.float() if data.dtype == torch.bfloat16 else data).numpy(force=True))
        if isinstance(tensor, torch.nn.Parameter):
            return {"parameter": [array, tensor.requires_grad, self.encode(tensor.grad, depth + 1)]}
        if tensor.requires_grad:
            self.objects.sent_with_gradient(tensor)
        return {"tensor": [array, tensor.requires_grad]}


class Decoder:
    """For one message."""

    dtypes = re.compile("|".join(map(re.escape, _DTYPES)))

    def __init__(self, objects: Objects) -> None:
        self.objects, self.blobs, self.elements = objects, memoryview(b""), 0

    def message(self, message: bytes) -> Any:
        """Raises BadMessage, and nothing else, whatever the bytes."""
        try:
            (length,) = _LENGTH.unpack_from(message)
            if length > MAX_JSON_BYTES or len(message) > MAX_BYTES:
                raise BadMessage("it is too large")
            end = _LENGTH.size + length
            self.blobs = memoryview(message)[end:]
            return self.decode(json.loads(message[_LENGTH.size : end].decode()), 0)
        except BadMessage:
            raise
        except Exception as error:
            raise BadMessage(f"it is malformed ({type(error).__name__})") from error

    def decode(self, node: Any, depth: int) -> Any:
        if type(node) in _SCALARS:
            return node
        if depth >= MAX_DEPTH:
            raise BadMessage("it is nested too deeply")
        if type(node) is list:
            return self.items(node, depth)
        ((tag, data),) = node.items()
        match tag:
            case "tuple":
                return tuple(self.items(data, depth))
            case "named":
                module, name, fields, *values = self.items(data, depth)
                if len(fields) > _MAX_FIELDS:
                    raise BadMessage("it is too large")
                return self.objects.tuple_class(module, name, fields)._make(values)
            case "standard":
                return self.standard(*self.items(data, depth))
            case "array":
                return self.array(*data)
            case "tensor":
                if "torch" not in sys.modules:  # A suite that does not use torch reads a tensor as an array.
                    return self.array(*data[0])
                tensor = sys.modules["torch"].from_numpy(self.array(*data[0]))
                return self.objects.received_with_gradient(tensor) if data[1] else tensor
            case "parameter":
                torch = sys.modules["torch"]
                parameter = torch.nn.Parameter(torch.from_numpy(self.array(*data[0])), bool(data[1]))
                parameter.grad = self.decode(data[2], depth + 1)
                return parameter
            case "dict":
                return dict(zip(self.items(data[0], depth), self.items(data[1], depth), strict=True))
            case "set":
                return set(self.items(data, depth))
            case "frozenset":
                return frozenset(self.items(data, depth))
            case "bytes":
                return bytes(self.take(data))
            case "record":
                return self.record(*self.items(data, depth))
            case "object":
                return self.objects.resolve(self.decode(data, depth + 1))
        raise BadMessage("it has an unknown tag")

    def items(self, nodes: Any, depth: int) -> list[Any]:
        if type(nodes) is not list:
            raise BadMessage("it is malformed")
        if not _SCALARS.issuperset(map(type, nodes)):
            nodes = [node if type(node) in _SCALARS else self.decode(node, depth + 1) for node in nodes]
        if len(nodes) > MAX_COLLISIONS:
            _refuse_collisions(nodes)
        return nodes

    def standard(self, kind: str, *parts: Any) -> Any:
        """A few bytes can name a range or a decimal that no test could work with."""
        value = _MAKERS[kind](*parts)
        self.elements += len(value) if kind == "range" else 0
        if self.elements > MAX_ELEMENTS or (kind == "Decimal" and abs(value.adjusted()) > _MAX_DIGITS):
            raise BadMessage("it is too large")
        return value

    def record(self, module: str, name: str, fields: dict[str, Any]) -> Any:
        """A given dataclass with these fields, made without running its constructor."""
        if module not in self.objects.given:
            raise BadMessage("it holds a record of an unknown class")
        kind = getattr(importlib.import_module(module), name)
        record = object.__new__(kind)
        for field in dataclasses.fields(kind):
            object.__setattr__(record, field.name, fields[field.name])
        return record

    def take(self, size: int) -> memoryview:
        if not 0 <= size <= len(self.blobs):
            raise BadMessage("it is cut short")
        taken, self.blobs = self.blobs[:size], self.blobs[size:]
        return taken

    def array(self, dtype: str, shape: list[int]) -> Any:
        import numpy

        if not self.dtypes.fullmatch(dtype):
            raise BadMessage("it holds a malformed array")
        self.count_array(shape)
        data = self.take(math.prod(shape) * numpy.dtype(dtype).itemsize)
        return numpy.frombuffer(data, dtype).reshape(shape).copy()

    def count_array(self, shape: list[int]) -> None:
        if len(shape) > 8 or not all(type(size) is int and size >= 0 for size in shape):
            raise BadMessage("it holds a malformed array")
        self.elements += _extent(shape)
        if self.elements > MAX_ELEMENTS:
            raise BadMessage("it is too large")


def _extent(shape: Collection[int]) -> int:
    """The work of walking an array. One of shape (10**9, 0) has no elements, but many rows."""
    sizes = [size for size in shape if size]
    rows = sum(math.prod(sizes[:depth]) for depth in range(1, len(shape)))
    return math.prod(sizes) if rows <= MAX_ROWS else MAX_ELEMENTS + 1


def _refuse_collisions(values: list[Any]) -> None:
    """Distinct values with one hash make a set take quadratic time, here or later in a test."""
    first: dict[int, Any] = {}
    others: list[Any] = []
    for value in values:
        try:
            known = first.setdefault(hash(value), value)
        except TypeError:
            continue
        if known is not value and known != value and value not in others:
            others.append(value)
            if len(others) > MAX_COLLISIONS:
                raise BadMessage("it holds too many values with one hash")
