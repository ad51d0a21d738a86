"""The `student` fixture where the code is the user's own, and runs in pytest's process."""

import functools
import inspect
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import Any

from seqcheck.display import call_source, shorten
from seqcheck.limits import time_limit
from seqcheck.loader import IMPORT_SECONDS, STATEMENT_SECONDS, Loader
from seqcheck.manifest import Manifest
from seqcheck.program import Program, Source, decode, notebook_source
from seqcheck.statements import Statement


def read_sources(folder: Path) -> dict[str, Source]:
    return {path.stem: Source(str(path), decode(path.read_bytes())) for path in sorted(folder.glob("*.py"))}


def read_program(folder: Path, manifest: Manifest, work: list[Path], stand_ins: bool) -> Program:
    """The work in some folders, or in a notebook. Given modules are left for Python to import as usual."""
    given = {*read_given_names(folder, manifest), "conftest"}
    modules: dict[str, Source] = {}
    for path in reversed(work):
        if path.is_dir():
            modules |= {name: source for name, source in read_sources(path).items() if name not in given}
        else:
            modules |= dict.fromkeys(manifest.modules, notebook_source(str(path), decode(path.read_bytes())))
    return Program(modules | (read_sources(folder / "tests" / "stand_ins") if stand_ins else {}))


def read_given_names(folder: Path, manifest: Manifest) -> list[str]:
    """A release lists the given modules, since a student's own helpers will lie beside them."""
    listing = folder / "tests" / "given.txt"
    names = listing.read_text("utf-8").split() if listing.exists() else [path.stem for path in folder.glob("*.py")]
    return [name for name in [*names, *manifest.common] if name not in [*manifest.modules, *manifest.earlier]]


def limit_statement(source: Source, statement: Statement) -> AbstractContextManager[None]:
    if statement.kind in ("definition", "stub"):
        return nullcontext()
    return time_limit(IMPORT_SECONDS if statement.kind == "import" else STATEMENT_SECONDS)


class LocalStudent:
    """Gives the student's own objects, and remembers the last call of a function for the failure message."""

    def __init__(self, loader: Loader) -> None:
        self._loader = loader
        self._last: tuple[str, tuple[Any, ...], dict[str, Any]] | None = None

    def __getattr__(self, name: str) -> Any:
        __tracebackhide__ = True
        if name.startswith("__"):
            raise AttributeError(name)
        value = self._loader.get(name)
        return self._recorded(name, value) if inspect.isfunction(value) else value

    def _recorded(self, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def recorded(*args: Any, **kwargs: Any) -> Any:
            __tracebackhide__ = True
            self._last = name, args, kwargs
            return function(*args, **kwargs)

        return recorded


def last_call(student: LocalStudent) -> str | None:
    return shorten(call_source(*student._last), 1500) if student._last else None
