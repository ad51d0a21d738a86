"""Running ordinary pytest files, which import the student's modules, while the student's code is in a worker."""

import builtins
import copy
import dataclasses
import importlib
import inspect
import io
import operator
import os
import sys
import tempfile
import warnings
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from pydantic import BaseModel

from seqcheck.core.checks import Remote
from seqlab.core.files import read_tree, write_tree
from seqlab.course.folder import Assignment
from seqlab.course.uses import imports
from seqlab.grading.judge.remote import ARITHMETIC, COMPARISONS, Connection, Handle, Student
from seqlab.grading.sandbox.codec import BadMessage, encode

_TEMPORARY = ".tmp"
_MUTABLE = (list, dict, set, deque, bytearray)


class PlainTests:
    """The tests in the layout that their author had, and the modules that they import in place of the student's."""

    def __init__(self, assignment: Assignment, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch)).resolve()  # No worker can enter it.
        self.student: Student | None = None
        self.classes: dict[str, type] = {}  # The reference's own, by name.
        self.files = [self.folder / name for name in assignment.manifest.test_files]
        self.files += self._marked_files(assignment)
        write_tree(self.folder, read_tree(assignment.public) | read_tree(assignment.secret / "hidden"))
        (self.folder / _TEMPORARY).mkdir()
        tempfile.tempdir = str(self.folder / _TEMPORARY)
        os.chdir(self.folder)
        self._stand_in_for_modules(assignment)

    def _marked_files(self, assignment: Assignment) -> list[Path]:
        """Those of any exercises that were added later, with `@exercise`. They stay where they are."""
        paths = [*assignment.public.glob("tests/test_*.py"), *assignment.secret.glob("hidden/test_*.py")]
        return [path for path in paths if ("seqcheck", "exercise") in imports(path.read_text("utf-8-sig"))]

    def _stand_in_for_modules(self, assignment: Assignment) -> None:
        """The reference gives the constants and the classes of exceptions. None of its functions stays in reach."""
        write_tree(self.folder, {f"{name}.py": text.encode() for name, text in assignment.reference.items()})
        sys.path.insert(0, str(self.folder))
        imported = {module for text in assignment.reference.values() for module, _ in imports(text)}
        names = [*assignment.reference, *sorted(imported & assignment.given.keys())]
        for module in [importlib.import_module(name) for name in names]:
            is_given = module.__name__ in assignment.given
            for name, value in list(vars(module).items()):
                if not callable(value) or getattr(value, "__module__", None) not in names:
                    continue
                if isinstance(value, type):
                    self.classes[name] = value
                is_error = isinstance(value, type) and issubclass(value, BaseException)
                crosses = value.__module__ in assignment.given and (
                    dataclasses.is_dataclass(value) or not isinstance(value, type)
                )
                if not (is_error or crosses):
                    vars(module)[name] = _Deferred(self, module.__name__ if is_given else None, [name], value)
            if not is_given:
                (self.folder / f"{module.__name__}.py").unlink()  # A test that reads the source must not find this.
                sys.modules[module.__name__] = _StudentModule(self, module)

    @contextmanager
    def running(self, student: Student) -> Iterator[None]:
        connection = student._seqcheck_connection
        go_between = connection.go_between = _GoBetween(self, connection)
        self.student = student
        try:
            yield
        finally:
            self.student = connection.go_between = None
            go_between.undo()


class _StudentModule(ModuleType):
    """While a test runs, a variable has the student's value. Before that it has the reference's."""

    def __init__(self, tests: PlainTests, reference: ModuleType) -> None:
        super().__init__(reference.__name__)
        public = [name for name in vars(reference) if not name.startswith("_")]
        vars(self).update(_tests=tests, _names=vars(reference), __all__=vars(reference).get("__all__", public))

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._names:
            raise AttributeError(f"{self.__name__} has no {name}")
        value, student = self._names[name], self._tests.student
        if student is None or callable(value) or inspect.ismodule(value):
            return value
        return student._seqcheck_connection.request("get", name)

    def __setattr__(self, name: str, value: Any) -> None:
        raise TypeError("A test cannot change the student's module, which is in another process.")


class _Deferred:
    """A function or a class, which is looked up in the work of whichever student is being graded when it is used."""

    def __init__(self, tests: PlainTests, given: str | None, path: list[str], reference: Any) -> None:
        self._tests, self._given, self._path, self._reference = tests, given, path, reference
        self.__name__ = path[-1]

    def _find(self) -> Any:
        if (student := self._tests.student) is None:
            raise TypeError(f"{self.__name__} is used while the file is imported. Move that into a test or a fixture.")
        owner = student
        if self._given:
            owner = student._seqcheck_connection.request("call", importlib.import_module, [self._given], {})
        return operator.attrgetter(".".join(self._path))(owner)

    def __getattr__(self, name: str) -> Any:
        if self._tests.student and not name.startswith("__"):
            return getattr(self._find(), name)
        if name.startswith("_"):
            raise AttributeError(name)
        value = getattr(self._reference, name)
        is_data = isinstance(value, str | int | float) and type(value).__module__ == "builtins"
        return value if is_data else _Deferred(self._tests, self._given, [*self._path, name], value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._find()(*args, **kwargs)

    def __instancecheck__(self, instance: Any) -> bool:
        return isinstance(instance, self._find())

    def __repr__(self) -> str:
        return ".".join(self._path)


class _Effects(BaseModel):
    """The worker's account of a call, from `sandbox/effects.py`."""

    arguments: list[Any] = []
    returned: int | None = None  # The place of the argument that is also the result.
    error: tuple[list[str], str, tuple[Any, ...], dict[str, Any]] | None = None  # Classes, text, args, attributes.
    printed: tuple[str, str] = ("", "")
    warnings: list[tuple[list[str], str]] = []
    files: dict[str, bytes] = {}


class _GoBetween:
    """For one test. It brings about in the judge what each call did in the worker."""

    def __init__(self, tests: PlainTests, connection: Connection) -> None:
        self.tests, self.connection = tests, connection
        self._streams = sys.stdout, sys.stderr
        self._callbacks: list[Any] = []
        self._effects = _Effects()
        self._before: dict[int, tuple[Any, Any]] = {}  # Each container that a call changed, with its first contents.

    def call(self, function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        arguments, files, callbacks = [*args, *kwargs.values()], dict[str, bytes | None](), len(self._callbacks)
        sent = [self._for_the_worker(value, files) for value in arguments]
        args, kwargs = tuple(sent[: len(args)]), dict(zip(kwargs, sent[len(args) :]))
        is_listening = (sys.stdout, sys.stderr) != self._streams
        with self.connection.transcript.calling(function, args, kwargs) as entry:
            try:
                result = self.connection.request("call_with_effects", function, list(args), kwargs, files, is_listening)
            except Exception as error:
                raise self._as_raised(error) from None
            finally:
                entry.is_tied = bool(files) or len(self._callbacks) > callbacks
                effects, self._effects = self._effects, _Effects()
                self._bring_about(effects, arguments, sent, files)
            entry.result = _copy_of(result)  # The test may go on to change it.
        same = [value for place, value in enumerate(arguments) if place == effects.returned]
        return same[0] if same and isinstance(same[0], _MUTABLE) else result

    def _for_the_worker(self, value: Any, files: dict[str, bytes | None]) -> Any:
        """A path among the tests' files becomes one in the worker's folder, and what it names is added to `files`."""
        if isinstance(value, _Deferred):
            return value._find()
        is_path = isinstance(value, Path) or (isinstance(value, str) and value.startswith(str(self.tests.folder)))
        if not (is_path or (isinstance(value, str) and os.path.isfile(value))):  # noqa: PTH113 (it never raises)
            return _copy_of(value)
        path = Path(value).resolve()
        if not path.is_relative_to(self.tests.folder):
            return value
        for file in [path, *path.rglob("*")]:
            files[str(file.relative_to(self.tests.folder))] = file.read_bytes() if file.is_file() else None
        return type(value)(path.relative_to(self.tests.folder))

    def _bring_about(self, effects: _Effects, arguments: list[Any], sent: list[Any], files: dict[str, Any]) -> None:
        for own, before, after in zip(arguments, sent, effects.arguments):
            if _is_changeable(own) and encode(before, self.connection) != encode(after, self.connection):
                self._update(own, after)
        sys.stdout.write(effects.printed[0] if sys.stdout is not self._streams[0] else "")
        sys.stderr.write(effects.printed[1] if sys.stderr is not self._streams[1] else "")
        for name in files.keys() & effects.files.keys():
            if name.startswith(_TEMPORARY):  # The other files serve every student.
                write_tree(self.tests.folder, {name: effects.files[name]})
        for names, text in effects.warnings:
            warnings.warn(text, self._class_among(names, Warning), stacklevel=1)

    def _update(self, own: Any, new: Any) -> Any:
        """Give a container the contents of `new`, and likewise those inside it. Returns what stands for `new`."""
        if not (_is_changeable(own) and type(own) is type(new)):
            return new
        self._before.setdefault(id(own), (own, copy.copy(own)))
        if isinstance(own, dict):
            new = {key: self._update(own[key], item) if key in own else item for key, item in new.items()}
        _refill(own, new)
        return own

    def undo(self) -> None:
        """A test's constants and parameters must be as they were for the next student."""
        for own, contents in self._before.values():
            _refill(own, contents)

    def _as_raised(self, error: Exception) -> Exception:
        """The exception with its own class, words and attributes, if the course or Python defines that class."""
        if not (self._effects.error and hasattr(error, "raised")):
            return error
        names, text, args, attributes = self._effects.error
        kind = self._class_among(names, Exception)

        def made(kind: Any) -> Any:
            exception = kind.__new__(kind)
            exception.args = args
            vars(exception).update({key: item for key, item in attributes.items() if not hasattr(kind, key)})
            exception.raised = error.raised
            return exception

        if kind.__str__ in (Exception.__str__, KeyError.__str__) and str(exception := made(kind)) == text:
            return exception
        return made(type(kind.__name__, (kind,), {"__str__": lambda self: text}))

    def _class_among(self, names: list[str], base: type) -> Any:
        known = [self.tests.classes.get(name) or getattr(builtins, name, None) for name in names]
        usable = [kind for kind in known if isinstance(kind, type) and not issubclass(kind, BaseExceptionGroup)]
        return next((kind for kind in usable if issubclass(kind, base)), base)

    def export(self, value: Any) -> Any:
        """What stands for a path, a text file, an iterator or a function of the tests. None for anything else."""
        if isinstance(value, Path):
            return ["path", str(value)]
        if isinstance(value, io.TextIOBase):
            return ["text", value.read()]
        if isinstance(value, Iterator):
            return ["iterator", self.export(lambda: next(value))]
        module = sys.modules.get(getattr(value, "__module__", None) or "numpy")
        has_a_name = getattr(module, getattr(value, "__name__", ""), None) is value
        is_in_a_library = not Path(getattr(module, "__file__", None) or "/").is_relative_to(self.tests.folder)
        if isinstance(value, type) or not callable(value) or (has_a_name and is_in_a_library):
            return None
        self._callbacks.append(value)
        return ["callback", len(self._callbacks) - 1]

    def hear(self, kind: str, content: Any) -> None:
        match kind, content:
            case "effects", _:
                self._effects = _Effects.model_validate(content)
            case "callback", [int(number), tuple(args), dict(kwargs)] if 0 <= number < len(self._callbacks):
                try:
                    answer = [self._callbacks[number](*args, **kwargs), None]
                except Exception as error:
                    names = [kind.__name__ for kind in type(error).__mro__ if kind.__module__ == "builtins"]
                    answer = [[str(error)], names[0]]
                self.connection.watchdog.begin_request()
                self.connection.channel.send(encode(["resume", answer, False, True], self.connection))
            case _:
                raise BadMessage

    def operate(self, method: str, handle: Handle, *args: Any) -> Any:
        """A special method. An object that equals everything must not pass for a right number, so an object is
        compared only with another, and has only the arithmetic that the reference's class of its name has."""
        name = f"__{method}__"
        if method in COMPARISONS or method in ARITHMETIC:
            is_known = hasattr(self.tests.classes.get(handle._seqcheck_kind), name)
            if not (isinstance(args[0], Handle) if method in COMPARISONS else is_known):
                return NotImplemented
            if method.startswith("r"):
                return self.call(getattr(operator, f"__{method[1:]}__"), (args[0], handle), {})
        if method == "iter":
            iterator = self.connection.request("call", iter, [handle], {})
            return self._items(iterator)
        if method in ("enter", "exit"):
            return self.call(handle._seqcheck_ask(getattr, handle, name), (None,) * len(args), {})
        return self.call(vars(operator).get(name) or getattr(builtins, method), (handle, *args), {})

    def _items(self, iterator: Handle) -> Iterator[Any]:
        """One at a time, since a generator may be endless."""
        while True:
            try:
                yield self.call(next, (iterator,), {})
            except StopIteration:
                return


def _is_changeable(value: Any) -> bool:
    return isinstance(value, _MUTABLE) or type(value).__name__ == "ndarray"


def _copy_of(value: Any) -> Any:
    """A copy of the containers in a value, with the same objects in them."""
    if isinstance(value, _Deferred):
        return value._find()
    if type(value) in (list, tuple):
        return type(value)(map(_copy_of, value))
    if isinstance(value, Remote) or not _is_changeable(value):
        return value
    made = copy.copy(value)
    if isinstance(value, dict):
        _refill(made, {key: _copy_of(item) for key, item in value.items()})
    return made


def _refill(container: Any, contents: Any) -> None:
    if isinstance(container, dict):
        container.clear()
        for key, item in contents.items():  # A Counter's `update` would add them up.
            container[key] = item
    elif isinstance(container, set | deque):
        container.clear()
        (container.update if isinstance(container, set) else container.extend)(contents)
    else:
        container[:] = contents
