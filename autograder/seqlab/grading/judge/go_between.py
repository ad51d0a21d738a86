"""Making the student's code, which is in a worker, seem a part of a plain pytest test's own process."""

import builtins
import copy
import dataclasses
import enum
import io
import operator
import os
import random
import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from seqcheck.core.checks import NOTHING, Remote
from seqcheck.core.errors import builtin_classes
from seqcheck.explain.cases import raised
from seqlab.core.files import write_tree
from seqlab.grading.judge.remote import ARITHMETIC, COMPARISONS, OTHER_METHODS, Connection, Handle, Raised
from seqlab.grading.judge.transcript import MAX_BYTES, Call, Code, first_items
from seqlab.grading.judge.watchdog import MAX_FILES
from seqlab.grading.sandbox.codec import BadMessage, encode
from seqlab.grading.sandbox.confine import hand_over
from seqlab.grading.sandbox.effects import Setting, global_generators
from seqlab.grading.sandbox.functions import as_data
from seqlab.grading.sandbox.sharing import CONTAINERS, Shared, fill


class Deferred:
    """What a test file takes from the student's module while it is imported: a function, a class or a new object.

    It is looked up, or made, in the work of whichever student is being graded when it is used.
    """

    def __init__(self, name: str, find: Callable[[], Any], reference: Any, student: Callable[[], Any]) -> None:
        vars(self).update(__name__=name, _find=find, _reference=reference, _student=student, _found=(None, None))

    def _value(self) -> Any:
        """The same all through one test."""
        if self._student() is None or self._found[0] is not self._student():
            vars(self)["_found"] = self._student(), self._find()
        return self._found[1]

    def __getattr__(self, name: str) -> Any:
        if self._student() and not name.startswith("__"):
            return getattr(self._value(), name)
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self._reference, name)
        if isinstance(value, str | int | float) and type(value).__module__ == "builtins":
            return value
        return Deferred(name, lambda: getattr(self._value(), name), value, self._student)

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self._value(), name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        if self._student() is None and isinstance(self._reference, type):
            return Deferred(self.__name__, lambda: self._value()(*args, **kwargs), None, self._student)
        return self._value()(*args, **kwargs)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self._value())

    def __subclasscheck__(self, kind: Any) -> bool:
        return self._value()._seqcheck_ask(issubclass, kind, self._value()) is True

    def __bool__(self) -> bool:
        return self._student() is None or bool(self._value())

    def __hash__(self) -> int:
        return hash(self._value()) if self._student() else id(self)

    def __repr__(self) -> str:
        return repr(self._value()) if self._student() else str(self.__name__)


def _forwarded(name: str) -> Callable[..., Any]:
    def method(deferred: Deferred, *args: Any) -> Any:
        if deferred._student() is None and name in ("__eq__", "__ne__", "__str__"):
            return getattr(object, name)(deferred, *args)
        if deferred._student() is None and name == "__iter__" and isinstance(deferred._reference, enum.EnumType):
            return (getattr(deferred, member) for member in deferred._reference.__members__)
        return getattr(deferred._value(), name)(*map(found, args))

    return method


for _name in [*COMPARISONS, *ARITHMETIC, *OTHER_METHODS, "getitem", "iter", "len"]:
    setattr(Deferred, f"__{_name}__", _forwarded(f"__{_name}__"))


class Effects(BaseModel):
    """The worker's account of a call, from `sandbox/effects.py`."""

    result: Any = None
    raised: Raised | None = None
    error: tuple[list[str], str, tuple[Any, ...], dict[str, Any]] = ([], "", (), {})  # Classes, text, args, attributes.
    printed: tuple[str, str]
    warnings: list[tuple[list[str], str]]
    files: list[tuple[str, bytes]]  # Those that it could not write itself.


@dataclasses.dataclass
class _Packing:
    """A call that is to be packed as it is sent."""

    call: Any


class GoBetween:
    """For one test. Its own files are in `folder`, it may pass on the `inputs`, and it makes more in `temporary`."""

    def __init__(
        self, connection: Connection, folder: Path, inputs: list[str], temporary: Path, classes: dict[str, type]
    ) -> None:
        self.inputs = inputs
        self.connection, self.folder, self.temporary, self.classes = connection, folder, temporary, classes
        self.scratch, self.shared = connection.watchdog.scratch, Shared(connection, True, ())
        self._streams = sys.stdout, sys.stderr
        self._generators = global_generators()
        self._callbacks: list[Any] = []
        self._is_calling = False

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        args, kwargs = tuple(map(self._reachable, args)), dict(zip(kwargs, map(self._reachable, kwargs.values())))
        if self._is_calling:  # From a callback. It is a part of the call that is under way.
            return self._bring_about(self._ask(function, args, kwargs))
        recorded = tuple(map(self._for_the_record, args)), dict(zip(kwargs, map(self._for_the_record, kwargs.values())))
        with self.connection.transcript.calling(function, *recorded) as entry:
            entry.is_plain, entry.files = True, self._small_files()
            effects = self._ask(function, args, kwargs)
            entry.result = _copy_of(self._bring_about(effects))  # The test may go on to change it.
            entry.printed = effects.printed[0]
            entry.written = dict(sorted(self._small_files().items() - entry.files.items()))
            for place, value in enumerate([*args, *kwargs.values()] if self.shared.changed else []):
                if _holds_any(value, self.shared.changed):
                    entry.changed[place] = _copy_of(value)
        return effects.result

    def _ask(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Effects:
        """Only an outermost call shares its containers. To look at them all at each callback would be slow."""
        here = Path.cwd() if Path.cwd().is_relative_to(self.scratch) else self.scratch
        setting = Setting(str(here), (sys.stdout, sys.stderr) != self._streams, self._new_generators())
        hand_over(self.scratch, self.scratch.stat().st_uid)
        is_inner, self._is_calling = self._is_calling, True
        call = (function, args, tuple(kwargs.items()))
        try:
            answer = self.connection.request(
                "call_with_effects", call if is_inner else _Packing(call), tuple(setting), list(self.classes)
            )
            try:
                return Effects.model_validate(dict(answer if is_inner else self.shared.unpack(answer)))
            except (TypeError, ValueError):
                raise self.connection.refuse() from None
        finally:
            self._is_calling = is_inner

    def _new_generators(self) -> Any:
        """No state comes back, or the student's code would choose the test's inputs."""
        if (states := global_generators()) == self._generators:
            return None
        random.random()  # So that seeding again with the same number shows as a change.
        self._generators = global_generators()
        return states

    def _reachable(self, value: Any) -> Any:
        """A path among the tests' own files becomes that of a copy, which the worker can read."""
        value = found(value)
        is_path = isinstance(value, Path) or (isinstance(value, str) and value.startswith(str(self.folder)))
        if not (is_path or (isinstance(value, str) and os.path.isfile(value))):  # noqa: PTH113 (it never raises)
            return value
        path = Path(value).resolve()
        if not (path.is_relative_to(self.folder) and path.exists()):
            return value
        names = [name for name in self.inputs if (self.folder / name).is_relative_to(path)]  # The student may name any.
        write_tree(self.scratch, {name: (self.folder / name).read_bytes() for name in names})
        inner = path.relative_to(self.folder)
        return type(value)(self.scratch / inner if Path.cwd() != self.folder else inner)

    def _for_the_record(self, value: Any) -> Any:
        if isinstance(value, str | Path) and str(value).startswith(str(self.temporary)):
            name = self._short_name(Path(value))
            path = f"tmp_path / {name!r}" if name != "." else "tmp_path"
            return Code(path if isinstance(value, Path) else f"str({path})")
        return _copy_of(value)

    def _short_name(self, path: Path) -> str:
        """Without the folder that pytest names after the test."""
        first, *rest = path.relative_to(self.temporary).parts or ["."]
        return str(Path(*rest)) if (self.temporary / first).is_dir() else first

    def _small_files(self) -> dict[str, str]:
        paths = [Path(folder, name) for folder, _, names in os.walk(self.temporary) for name in names][:10]
        small = [path for path in paths if path.is_file() and path.stat().st_size <= MAX_BYTES]
        return {self._short_name(path): path.read_text("utf-8", "replace") for path in small}

    def _bring_about(self, effects: Effects) -> Any:
        """Do here what the call did there, and give its result."""
        sys.stdout.write(effects.printed[0] if sys.stdout is not self._streams[0] else "")
        sys.stderr.write(effects.printed[1] if sys.stderr is not self._streams[1] else "")
        for name, content in effects.files[:MAX_FILES]:
            if (path := Path(name).resolve()).is_relative_to(self.temporary):
                path.write_bytes(content)
        for names, text in effects.warnings:
            warnings.warn(text, self._class_among(names, Warning), stacklevel=1)
        if effects.raised:
            raise self._as_raised(effects)
        return effects.result

    def _as_raised(self, effects: Effects) -> BaseException:
        """The exception with its own class, words and attributes, if the course or Python defines that class."""
        names, text, args, attributes = effects.error
        kind = SystemExit if "SystemExit" in names else self._class_among(names, Exception)

        def made(kind: Any) -> Any:
            exception: Any = kind(*args) if kind is SystemExit else kind.__new__(kind)
            exception.args = args
            vars(exception).update({key: item for key, item in attributes.items() if not hasattr(kind, key)})
            exception.raised = effects.raised
            return exception

        if kind is SystemExit or (kind.__str__ in (Exception.__str__, KeyError.__str__) and str(made(kind)) == text):
            return made(kind)
        return made(type(kind.__name__, (kind,), {"__str__": lambda self: text}))

    def _class_among(self, names: list[str], base: type) -> Any:
        known = [self.classes.get(name) or getattr(builtins, name, None) for name in names]
        usable = [kind for kind in known if isinstance(kind, type) and not issubclass(kind, BaseExceptionGroup)]
        return next((kind for kind in usable if issubclass(kind, base)), base)

    def export(self, value: Any) -> Any:
        """What stands for a text file, an iterator or a function of the tests. None for most other things."""
        if isinstance(value, _Packing):
            return ["value", self.shared.pack(value.call)]
        if isinstance(value, Deferred):
            return ["value", value._value()]
        if type(value) is object:
            return ["object"]
        if isinstance(value, io.TextIOBase):
            return ["text", value.read()]
        if isinstance(value, Iterator):
            return ["iterator", self.export(lambda: next(value))]
        module = sys.modules.get(getattr(value, "__module__", None) or "numpy")
        has_a_name = getattr(module, getattr(value, "__name__", ""), None) is value
        is_in_a_library = not Path(getattr(module, "__file__", None) or "/").is_relative_to(self.folder)
        if isinstance(value, type) or not callable(value) or (has_a_name and is_in_a_library):
            return None
        if data := as_data(value):
            return ["function", data]
        self._callbacks.append(value)
        return ["callback", len(self._callbacks) - 1]

    def call_back(self, content: Any) -> None:
        """Run one of the test's functions for the student's code."""
        match content:
            case [int(number), tuple(args), dict(kwargs)] if 0 <= number < len(self._callbacks):
                try:
                    answer = [self._callbacks[number](*args, **kwargs), None]
                except Exception as error:
                    answer = [[str(error)], builtin_classes(error)[0]]
                self.connection.watchdog.begin_request()
                self.connection.channel.send(encode(["resume", answer, False, True], self.connection))
            case _:
                raise BadMessage

    def operate(self, method: str, handle: Handle, *args: Any) -> Any:
        """A special method. It is the student's own only where the reference's class of that name has it too."""
        name, reference, args = f"__{method}__", self.classes.get(handle._seqcheck_kind), tuple(map(found, args))
        if method in COMPARISONS and not isinstance(args[0], Handle):
            # An object that equals everything must not pass for a right value. One that is a container is its data.
            (data,) = handle._seqcheck_ask(list, [handle])
            return NotImplemented if isinstance(data, Remote) else getattr(operator, name)(data, args[0])
        if method in ARITHMETIC and not hasattr(reference, name):
            return NotImplemented
        if method in ARITHMETIC and name not in vars(operator):
            return self.call(getattr(operator, f"__{method[1:]}__"), (args[0], handle), {})
        if method == "hash" and getattr(reference, name, None) in (None, object.__hash__):
            return id(handle)
        if method == "hash":
            return handle._seqcheck_ask(hash, handle)
        if method == "iter":
            iterator = self._bring_about(self._ask(iter, (handle,), {}))
            return handle if iterator is handle and reference else self._items(handle, iterator)
        if method == "len" and not (hasattr(reference, name) or handle._seqcheck_ask(hasattr, handle, name)):
            raise TypeError(f"object of type '{handle._seqcheck_kind}' has no len()")  # `list` asks of any iterable.
        if method in ("enter", "exit"):
            return self.call(handle._seqcheck_ask(getattr, handle, name), (None,) * len(args), {})
        return self.call(vars(operator).get(name) or getattr(builtins, method), (handle, *args), {})

    def _items(self, handle: Handle, iterator: Handle) -> Iterator[Any]:
        """One at a time, since a generator may be endless. The transcript has them as one call."""
        items: list[Any] = []
        whole = Call(list, (handle,), {}, result=items, is_plain=True)
        self.connection.transcript.calls += [] if self._is_calling else [whole]
        while True:
            whole.function, whole.args = list, (handle,)
            try:
                item = self._bring_about(self._ask(next, (iterator,), {}))
            except StopIteration:
                return
            except Exception as error:
                whole.result, whole.raised = NOTHING, raised(error).value
                raise
            items.append(_copy_of(item))
            whole.function, whole.args = first_items, (handle, len(items))
            yield item


def found(value: Any) -> Any:
    return value._value() if isinstance(value, Deferred) else value


def _is_changeable(value: Any) -> bool:
    return type(value) in CONTAINERS or type(value).__name__ == "ndarray" or dataclasses.is_dataclass(type(value))


def _holds_any(value: Any, identities: set[int]) -> bool:
    parts = value.values() if type(value) in CONTAINERS and isinstance(value, dict) else ()
    parts = value if type(value) in (list, tuple, deque) else parts
    return (_is_changeable(value) and id(value) in identities) or any(_holds_any(part, identities) for part in parts)


def _copy_of(value: Any) -> Any:
    """A copy of the containers in a value, with the same objects in them."""
    if type(value) in (list, tuple):
        return type(value)(map(_copy_of, value))
    if not _is_changeable(value):
        return found(value)
    made = copy.copy(value)
    if isinstance(value, dict):
        fill(made, {key: _copy_of(item) for key, item in value.items()})
    return made
