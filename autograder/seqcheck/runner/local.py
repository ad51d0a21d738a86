"""The `student` fixture where the code is the user's own, and runs in pytest's process."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from seqcheck.core.display import call_source
from seqcheck.core.text import shorten
from seqcheck.runner.guards import time_limit
from seqcheck.source.loader import IMPORT_SECONDS, STATEMENT_SECONDS, Loader
from seqcheck.source.program import Source
from seqcheck.source.statements import Statement


class GivenFinder:
    """Finds a handout's given modules ahead of installed packages, while the student's other files come last."""

    def __init__(self, folder: Path, names: list[str]) -> None:
        self.folder, self.names = folder, names

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [str(self.folder)]) if name in self.names else None


def statement_seconds(statement: Statement) -> float:
    return IMPORT_SECONDS if statement.kind == "import" else STATEMENT_SECONDS


def limit_statement(source: Source, statement: Statement) -> AbstractContextManager[None]:
    return nullcontext() if statement.kind == "stub" else time_limit(statement_seconds(statement))


class LocalStudent:
    """Gives the student's own objects, and can remember the last call of a function for the failure message."""

    def __init__(self, loader: Loader, remember: bool = True) -> None:
        self._loader, self._remember = loader, remember
        self._last: str | None = None

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__"):
            raise AttributeError(name)
        value = self._loader.get(name)
        return self._recorded(name, value) if self._remember and inspect.isfunction(value) else value

    def _recorded(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            self._last = None
            with suppress(Exception):  # An argument may be the student's own object, with a broken __repr__.
                self._last = call_source(name, args, kwargs)  # Now, since the call may change its arguments.
            return function(*args, **kwargs)

        return recorded


def last_call(student: LocalStudent) -> str | None:
    return shorten(student._last, 1500) if student._last else None
