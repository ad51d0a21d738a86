"""The state of one pytest run, and its `student` fixture where the code runs in pytest's own process."""

import functools
import importlib
import inspect
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from seqcheck.core.checks import expect_unchanged
from seqcheck.core.display import call_source
from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import PUBLIC_SEED, Test, derive_seed, seed_globals
from seqcheck.core.text import shorten
from seqcheck.runner.guards import time_limit
from seqcheck.source.folder import read_given_names, read_program
from seqcheck.source.leftovers import Leftovers
from seqcheck.source.loader import Loader, Watch
from seqcheck.source.program import Source
from seqcheck.source.statements import Statement


class Run:
    """The grader replaces it with one whose students are in other processes."""

    def __init__(self, folder: Path, manifest: Manifest, work: list[Path]) -> None:
        self.folder, self.manifest, self.work = folder, manifest, work
        self.seed = PUBLIC_SEED
        self.tests: dict[str, Test] = {}  # By pytest's node id.
        self.timed_out: set[str] = set()
        self.spent: dict[str, float] = defaultdict(float)  # Seconds, by exercise.
        self.loader: Loader | None = None
        self.watch: Watch = self.limit_statement
        self.remember_all = False  # The calls of hidden tests too, which are many and large.
        self._stand_ins = False

    def use(self, loader: Loader) -> None:
        """Take the student's code for visible tests from this loader."""
        self.loader, self._stand_ins = loader, bool(self.manifest.earlier)

    def loader_for(self, test: Test | None) -> Loader:
        """Only a hidden test uses the student's own modules of earlier assignments."""
        stand_ins = bool(self.manifest.earlier) and not (test and test.hidden)
        if self.loader is None or stand_ins != self._stand_ins:
            program = read_program(self.folder, self.manifest, self.work, stand_ins)
            self.loader, self._stand_ins = Loader(program, self.manifest, self._watched), stand_ins
            self._leftovers = Leftovers(self.loader)
            self.loader.libraries.update(read_given_names(self.folder, self.manifest))
            self.loader.install()
        return self.loader

    def student(self, test: Test | None = None) -> Any:
        loader, remember = self.loader_for(test), self.remember_all or not (test and test.hidden)
        seed_globals()
        return LocalStudent(loader, remember, test.guarded if test else None)

    def offer_modules(self) -> Callable[[], None]:
        """Let plain tests import the student's modules. Returns what undoes it, for a notebook's next check."""
        loader, patch = self.loader_for(None), pytest.MonkeyPatch()
        seed_globals()
        for name in self.manifest.modules:
            offer_module(loader, name, patch)
        return patch.undo

    def rng(self, item: pytest.Item) -> Any:
        import numpy

        test = self.tests.get(item.nodeid)
        seed = self.seed if test and test.hidden else PUBLIC_SEED
        return numpy.random.default_rng(derive_seed(seed, item.path.name, item.name))

    def limit_statement(self, source: Source, statement: Statement) -> AbstractContextManager[None]:
        return time_limit(self.manifest.limits.of_statement(statement.kind))

    @contextmanager
    def _watched(self, source: Source, statement: Statement) -> Iterator[None]:
        with self._leftovers.watch(source, statement), self.watch(source, statement):
            yield


RUN = pytest.StashKey[Run]()


class GivenFinder:
    """Finds a handout's given modules ahead of installed packages, while the student's other files come last."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder, self.names = folder, names

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self.folder)]) if name in self.names else None


class LocalStudent:
    """Gives the student's own objects, and can remember the last call of a function for the failure message.

    A call of the function that `guarded` names fails if it changes an argument.
    """

    def __init__(self, loader: Loader, remember: bool = True, guarded: str | None = None) -> None:
        self._loader, self._remember, self._guarded = loader, remember, guarded
        self._last: str | None = None
        self._taken: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__"):
            raise AttributeError(name)
        self._taken.add(name)
        value = self._loader.get(name)
        watched = (self._remember or name == self._guarded) and inspect.isroutine(value)
        return self._watched(name, value) if watched else value

    def _watched(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def watched(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            self._last = None
            with suppress(Exception):  # An argument may be the student's own object, with a broken __repr__.
                self._last = call_source(name, args, kwargs)  # Now, since the call may change its arguments.
            return expect_unchanged(function, *args, **kwargs) if name == self._guarded else function(*args, **kwargs)

        return watched


def offer_module(loader: Loader, name: str, patch: pytest.MonkeyPatch) -> None:
    """An exercise that is absent, or does not load, can still be imported. It fails only the tests that call it."""

    def exercise(wanted: str) -> Any:
        if wanted not in loader.manifest.homes:
            raise AttributeError(f"{name}.py has no {wanted}")
        return lambda *args, **kwargs: loader.get(wanted)(*args, **kwargs)

    if name not in loader.sources:  # Its file is missing, or the work is in a notebook's kernel.
        patch.setitem(sys.modules, name, ModuleType(name))
        vars(sys.modules[name]).update(loader.namespace(Source(name, "")) or {})
    patch.setitem(vars(importlib.import_module(name)), "__getattr__", exercise)


def names_taken(student: LocalStudent) -> set[str]:
    return student._taken


def last_call(student: LocalStudent) -> str | None:
    return shorten(student._last, 1500) if student._last else None
