"""Making two processes seem to hold the same lists, dicts and arrays, as a plain pytest test takes for granted.

A container gets a number when it first crosses. From then on it crosses as that number, and each call and each answer
carries the new contents of those that have changed. So work in place, a shallow copy and a kept reference all show.
"""

import copy
import dataclasses
import itertools
import operator
import random
import re
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from collections.abc import Collection, Mapping, MutableSequence, Set
from typing import Any, NamedTuple

from seqlab.grading.sandbox.codec import BadMessage, Decoder, Encoder, Objects

CONTAINERS = (list, dict, set, deque, bytearray, Counter, OrderedDict, defaultdict)
_DTYPES = re.compile(r"[<|](b1|[iufcUS][1-9]\d{0,3}|[Mm]8\[\w+\])")  # All that are mere bytes.
_MOST_HELD, _MOST_PARTS = 500, 200_000  # Between calls. Each one costs a look at every call.
_UNUSED = 2  # The references to a container that only the table has, with that of `getrefcount` itself.


class _Change(NamedTuple):
    number: int
    container: Any


class Shared:
    """One side's table, for one test. The judge gives out even numbers, and the worker odd ones."""

    def __init__(self, objects: Objects, is_judge: bool, classes: Collection[str]) -> None:
        """Instances of `classes` stay objects even if they are containers too, since tests call their methods."""
        self.objects, self.is_judge, self.classes = objects, is_judge, classes
        self.held: dict[int, Any] = {}
        self.numbers: dict[int, int] = {}  # By `id`.
        self.changed: set[int] = set()  # The `id` of each that the last message changed.
        self._parts: dict[int, Any] = {}  # What was in each when the other side last heard of it.
        self._first: dict[int, tuple[Any, Any]] = {}  # Each that the other side has changed, and what it held before.
        self._counter = itertools.count(0 if is_judge else 1, 2)

    def pack(self, value: Any) -> bytes:
        changes = [_Change(number, held) for number, held in self.held.items() if self._has_changed(number)]
        forgotten = {number for number in self.held if sys.getrefcount(self.held[number]) <= _UNUSED}
        if self.is_judge:
            forgotten.update(self._beyond_the_limit())
        for number in forgotten:
            self._forget(number)
        news = tuple(change for change in changes if change.number not in forgotten)
        return _Packer(self).message((tuple(forgotten), news, value))

    def unpack(self, message: bytes) -> Any:
        self.changed = set()
        forgotten, _, value = _Unpacker(self).message(message)
        for number in forgotten:
            self._forget(number)
        return value

    def can_hold(self, value: Any) -> bool:
        kind = type(value)
        is_record = dataclasses.is_dataclass(kind) and kind.__module__ in self.objects.given
        is_generator = self.is_judge and _is_generator(value)  # One that the student's code makes stays an object.
        return kind in CONTAINERS or kind.__name__ == "ndarray" or is_record or is_generator

    def hold(self, value: Any, number: int | None = None) -> int:
        number = next(self._counter) if number is None else number
        self.held[number], self.numbers[id(value)], self._parts[number] = value, number, _parts_of(value)
        return number

    def refill(self, number: int, contents: Any) -> None:
        container = self.held[number]
        if self.is_judge and id(container) not in self._first:
            self._first[id(container)] = container, copy.copy(_contents_of(container))
        fill(container, contents)
        self.changed.add(id(container))
        self.hold(container, number)

    def undo(self) -> None:
        """A test's constants and parameters must be as they were for the next student."""
        for container, contents in self._first.values():
            fill(container, contents)

    def _has_changed(self, number: int) -> bool:
        old, new = self._parts[number], _parts_of(self.held[number])
        if type(old) is list:
            return len(old) != len(new) or not all(map(operator.is_, old, new))
        return bool(old != new)

    def _beyond_the_limit(self) -> list[int]:
        """The oldest ones."""
        numbers = list(reversed(self.held))
        totals = itertools.accumulate(len(self._parts[number]) for number in numbers)
        return [
            n for count, (n, total) in enumerate(zip(numbers, totals)) if count >= _MOST_HELD or total > _MOST_PARTS
        ]

    def _forget(self, number: int) -> None:
        if number in self.held:
            self.numbers.pop(id(self.held.pop(number)), None)
            del self._parts[number]


class _Packer(Encoder):
    def __init__(self, shared: Shared) -> None:
        super().__init__(shared.objects)
        self.shared = shared

    def encode(self, value: Any, depth: int) -> Any:
        shared = self.shared
        if type(value) is _Change:
            contents = self._contents(_contents_of(value.container), depth, is_new=False)
            return {"change": [shared.hold(value.container, value.number), contents]}
        if id(value) in shared.numbers:
            return {"shared": [shared.numbers[id(value)]]}
        if shared.can_hold(value):
            contents = self._contents(value, depth)
            return {"shared": [shared.hold(value), contents]}
        if type(value).__name__ in shared.classes and isinstance(value, Mapping | MutableSequence | Set):
            return self.as_object(value, depth)
        return self._contents(value, depth)

    def _contents(self, value: Any, depth: int, is_new: bool = True) -> Any:
        """A plain test may ask for the type of a NumPy value, and whether it is a view of an argument."""
        numpy = sys.modules.get("numpy")
        is_numpys = numpy and (type(value) is numpy.ndarray or isinstance(value, numpy.generic))
        if not (numpy and is_numpys and _DTYPES.fullmatch(value.dtype.str)):
            return super().encode(value, depth)
        if isinstance(value, numpy.generic):
            return {"scalar": self.array(numpy.asarray(value), value.dtype.str)}
        base = value.base
        is_view = is_new and value.size and id(base) in self.shared.numbers and type(base) is numpy.ndarray
        if is_view and base.flags.c_contiguous and base.dtype == value.dtype:
            offset = value.ctypes.data - base.ctypes.data
            return {"view": [self.shared.numbers[id(base)], value.shape, offset, value.strides]}
        return {"array": self.array(value, value.dtype.str)}


class _Unpacker(Decoder):
    dtypes = re.compile(f"{Decoder.dtypes.pattern}|{_DTYPES.pattern}")

    def __init__(self, shared: Shared) -> None:
        super().__init__(shared.objects)
        self.shared = shared

    def decode(self, node: Any, depth: int) -> Any:
        match node:
            case {"shared": [int(number)]}:
                return self.shared.held[number]
            case {"shared": [int(number), contents]} if number not in self.shared.held:
                self.shared.hold(value := self.decode(contents, depth), number)
                return value
            case {"change": [int(number), contents]}:
                return self.shared.refill(number, self.decode(contents, depth + 1))
            case {"scalar": [dtype, []]}:
                return self.array(dtype, [])[()]
            case {"view": [number, shape, offset, strides]}:
                return self._view(self.shared.held[number], shape, offset, strides)
        return super().decode(node, depth)

    def _view(self, base: Any, shape: list[int], offset: int, strides: list[int]) -> Any:
        """NumPy refuses one that would reach outside its base."""
        numpy = sys.modules["numpy"]
        self.count_array(shape)
        if not (type(base) is numpy.ndarray and _DTYPES.fullmatch(base.dtype.str)):
            raise BadMessage("it holds a malformed array")
        if any(step % base.itemsize or abs(step) > base.nbytes for step in [offset, *strides]):
            raise BadMessage("it holds a malformed array")
        return numpy.ndarray(shape, base.dtype, numpy.ascontiguousarray(base), offset, strides)


def _is_generator(value: Any) -> bool:
    """Of random numbers, and of a kind that checks any state that it is given."""
    is_numpys = type(value).__name__ == "Generator" and type(getattr(value, "bit_generator", 0)).__name__ == "PCG64"
    return is_numpys or type(value) is random.Random


def _contents_of(container: Any) -> Any:
    """What `fill` takes."""
    if _is_generator(container):
        return container.getstate() if isinstance(container, random.Random) else container.bit_generator.state
    return container


def _parts_of(container: Any) -> Any:
    """A list of the objects in it, or else its data."""
    if isinstance(container, dict):
        return [*container, *container.values()]
    if dataclasses.is_dataclass(container):
        return [getattr(container, field.name) for field in dataclasses.fields(container)]
    if _is_generator(container):
        return _contents_of(container)
    return container.tobytes() if hasattr(container, "tobytes") else list(container)


def fill(container: Any, contents: Any) -> None:
    """Give a container the contents of another."""
    if isinstance(container, dict):
        container.clear()
        for key, item in contents.items():  # A Counter's `update` would add them up.
            container[key] = item
    elif isinstance(container, set | deque):
        container.clear()
        (container.update if isinstance(container, set) else container.extend)(contents)
    elif dataclasses.is_dataclass(container):
        for field in dataclasses.fields(container):
            object.__setattr__(container, field.name, getattr(contents, field.name))
    elif isinstance(container, random.Random):
        container.setstate(contents)
    elif _is_generator(container):
        container.bit_generator.state = contents
    elif isinstance(container, list | bytearray):
        container[:] = contents
    elif container.flags.writeable:
        container[...] = contents
