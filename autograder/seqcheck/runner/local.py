"""The `student` fixture where the code is the user's own, and runs in pytest's process."""

import functools
import importlib
import inspect
import sys
from collections.abc import Callable
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from seqcheck.core.checks import expect_unchanged
from seqcheck.core.display import call_source
from seqcheck.core.text import shorten
from seqcheck.source.loader import Loader
from seqcheck.source.program import Source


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
