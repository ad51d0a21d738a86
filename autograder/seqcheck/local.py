"""The `student` fixture where the code is the user's own, and runs in pytest's process."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext, suppress
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import Any

from seqcheck.display import call_source, shorten
from seqcheck.limits import time_limit
from seqcheck.loader import IMPORT_SECONDS, STATEMENT_SECONDS, Loader
from seqcheck.manifest import MANIFEST, Manifest, read_manifest
from seqcheck.program import Program, Source, decode, notebook_source
from seqcheck.report import Broken
from seqcheck.statements import Statement

GIVEN = "tests/given.txt"


def read_handout(folder: Path) -> Manifest:
    """The manifest of the handout in a folder."""
    if not (folder / MANIFEST).exists():
        raise Broken(f"There is no {MANIFEST} in {folder}. Run this in the handout's folder.")
    try:
        return read_manifest(folder)
    except (ValueError, KeyError, TypeError) as error:
        raise Broken(f"{MANIFEST} is damaged ({error}). Take it from the handout again.") from None


def read_sources(folder: Path) -> dict[str, Source]:
    paths = [path for path in sorted(folder.glob("*.py")) if path.is_file()]  # An editor's lock is a dead link.
    return {path.stem: Source(str(path), decode(path.read_bytes())) for path in paths}


def read_notebook(path: Path) -> Source:
    try:
        return notebook_source(str(path), decode(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise Broken(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def read_program(folder: Path, manifest: Manifest, work: list[Path], stand_ins: bool) -> Program:
    """The work in some folders, or in a notebook. Given modules are left for Python to import as usual."""
    given = {*read_given_names(folder, manifest), "conftest"}
    modules: dict[str, Source] = {}
    for path in reversed(work):
        if path.is_dir():
            modules |= {name: source for name, source in read_sources(path).items() if name not in given}
        else:
            modules |= dict.fromkeys(manifest.modules, read_notebook(path))
    return Program(modules | (read_sources(folder / "tests" / "stand_ins") if stand_ins else {}))


def read_given_names(folder: Path, manifest: Manifest) -> list[str]:
    """A release lists the given modules, since a student's own helpers will lie beside them."""
    listing = folder / GIVEN
    names = listing.read_text("utf-8").split() if listing.exists() else [path.stem for path in folder.glob("*.py")]
    return [name for name in [*names, *manifest.common] if name not in [*manifest.modules, *manifest.earlier]]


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
