"""Importing a student's modules one top-level statement at a time, as a notebook runs cells."""

import builtins
import importlib
import io
import linecache
import sys
import traceback
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

from seqcheck.core.manifest import Manifest
from seqcheck.core.text import shorten
from seqcheck.source.program import Program, Source
from seqcheck.source.statements import Statement, split_statements

STATEMENT_SECONDS = 2.0
IMPORT_SECONDS = 30.0
Watch = Callable[[Source, Statement], AbstractContextManager[Any]]


class Missing(NotImplementedError):
    """An exercise is absent, or still a stub. `name` is the exercise."""

    def __init__(self, message: str, name: str = "") -> None:
        super().__init__(message)
        self.name = name


class Unloadable(ImportError):
    """An exercise's definition does not parse or run."""


class Skip(BaseException):
    """Raised by a `Watch` to leave a statement out. Its text is the reason."""


@dataclass(frozen=True)
class Problem:
    source: Source
    statement: Statement
    reason: str

    def __str__(self) -> str:
        return f"{self.source.place(self.statement.line)}: {self.reason}"


class Loader:
    """A finder for `sys.meta_path`. `watch` surrounds each of the student's statements, to limit its time."""

    def __init__(self, program: Program, manifest: Manifest, watch: Watch = lambda *_: nullcontext()) -> None:
        self.program, self.manifest, self.watch = program, manifest, watch
        self.libraries = {*sys.stdlib_module_names, *(name.replace("-", "_") for name in manifest.libraries)}
        course = {*manifest.modules, *manifest.earlier}
        usable = {
            name: source for name, source in program.modules.items() if name in course or name not in self.libraries
        }
        self.sources = usable | program.given
        self.builtins = {**vars(builtins), "__import__": self._import, "input": _no_input}
        self.statements: dict[str, list[Statement]] = {}  # By file name.
        self.problems: list[Problem] = []
        self._modules: dict[Source, ModuleType] = {}
        self._replaced: dict[str, Any] = {}

    def install(self) -> None:
        """Take the place of any earlier loader, and of the modules that it made."""
        for finder in [self, *sys.meta_path]:
            if isinstance(finder, Loader):
                for name in finder.sources:
                    sys.modules.pop(name, None)
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if not isinstance(finder, Loader))]

    def get(self, name: str) -> Any:
        """An exercise, or any other name in the student's modules."""
        home = [exercise.module for exercise in self.manifest.exercises if exercise.name == name]
        for module in dict.fromkeys([*home, *self.manifest.modules, *([] if home else self.manifest.earlier)]):
            if module not in self.sources:
                continue
            namespace = vars(importlib.import_module(module))
            if name in self._replaced:
                return self._replaced[name]
            source = self.sources[module]
            problems = [p for p in self.problems if p.source == source and name in p.statement.names]
            loaded = [s for s in self.statements.get(source.filename, []) if s.code and name in s.names]
            stub = bool(loaded) and loaded[-1].kind == "stub"
            if name in namespace and not stub:
                return namespace[name]
            if problems:
                raise Unloadable(str(problems[-1]))
            if stub:
                raise Missing(f"{name} is still a stub.", name)
        if home and home[0] not in self.sources:
            raise Missing(f"There is no {home[0]}.py.", name)
        raise Missing(f"{name} is not defined{f' in {self.sources[home[0]].filename}' if home else ''}.", name)

    def split(self, source: Source) -> list[Statement]:
        if source.filename not in self.statements:
            self.statements[source.filename] = split_statements(source.text, source.filename)
        return self.statements[source.filename]

    def trace(self, error: BaseException) -> list[traceback.FrameSummary]:
        """The frames of a traceback that are in the student's files."""
        files = {source.filename for source in self.program.modules.values()}
        return [frame for frame in traceback.extract_tb(error.__traceback__, -50) if frame.filename in files]

    def explain(self, error: BaseException) -> str:
        """An exception, and the student's last line on the way to it."""
        text = shorten(traceback.format_exception_only(error)[-1].strip())
        for frame in self.trace(error)[-1:]:
            source = next(source for source in self.program.modules.values() if source.filename == frame.filename)
            text += f"\n  at {source.place(frame.lineno or 1)}: {shorten(frame.line or '', 200)}"
        return text

    def unwritten(self, error: BaseException) -> str | None:
        """The exercise whose stub raised this error, if one did."""
        if not isinstance(error, NotImplementedError):
            return None
        frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
        return frame.f_code.co_qualname.split(".")[0]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return ModuleSpec(name, self, origin=self.sources[name].filename) if name in self.sources else None  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._modules.get(self.sources[spec.name])

    def exec_module(self, module: ModuleType) -> None:
        if any(module is known for known in self._modules.values()):
            return
        source = self.sources[module.__name__]
        self._modules[source] = module
        module.__file__ = source.filename
        lines = io.StringIO(source.text, newline=None).readlines()
        linecache.cache[source.filename] = (len(source.text), None, lines, source.filename)
        statements, namespace = self.split(source), vars(module)
        if module.__name__ in self.program.given:
            for statement in statements:
                exec(statement.code or "raise SyntaxError('a given module is damaged')", namespace)
            return
        namespace["__builtins__"] = self.builtins
        failures = self._run(source, statements, namespace)
        # Cells get reordered, so a definition that lacked a name has another chance once the rest is there.
        while again := [s for s, error in failures if s.kind != "other" and isinstance(error, NameError | ImportError)]:
            retried = self._run(source, again, namespace)
            failures = [failure for failure in failures if failure[0] not in again] + retried
            if len(retried) == len(again):
                break
        for statement, error in sorted(failures, key=lambda failure: failure[0].line):
            reason = str(error) if isinstance(error, Skip) else traceback.format_exception_only(error)[-1].strip()
            self.problems.append(Problem(source, statement, shorten(reason, 300)))

    def _run(
        self, source: Source, statements: list[Statement], namespace: dict[str, Any]
    ) -> list[tuple[Statement, BaseException]]:
        failures: list[tuple[Statement, BaseException]] = []
        for statement in statements:
            before = {e.name: namespace[e.name] for e in self.manifest.exercises if e.name in namespace}
            try:
                if statement.code is None:
                    raise Skip(statement.error)
                with self.watch(source, statement):
                    exec(statement.code, namespace)
            except BaseException as error:  # SystemExit too: a leftover exit() costs nothing.
                if isinstance(error, KeyboardInterrupt) and sys.stdin and sys.stdin.isatty():
                    raise
                failures.append((statement, error))
            # Nor does a leftover `total = total(values)`.
            namespace.update({name: value for name, value in before.items() if not callable(namespace.get(name))})
            for name in self.program.replacements.keys() & statement.names:
                namespace[name] = self._replacement(name)
        return failures

    def _replacement(self, name: str) -> Any:
        """Build a replacement in a namespace of its own, where other exercises are looked up when they are used."""
        if name not in self._replaced:
            namespace = {"__name__": __name__, "__builtins__": _Exercises(self)}
            exec(self.program.replacements[name], namespace)
            self._replaced[name] = namespace[name]
        return self._replaced[name]

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        if level and not name:  # `from . import bio`
            package = ModuleType("work")
            vars(package).update({module: importlib.import_module(module) for module in fromlist})
            return package
        top, last = name.partition(".")[0], name.rpartition(".")[2]
        if fromlist and top not in self.libraries and top != "seqcheck" and last in self.sources:
            name = top = last  # `from hw1.bio import ...`, as an editor writes it from the folder above.
        if top not in self.libraries and top not in self.sources and top not in ("typing_extensions", "seqcheck"):
            if top in (*self.manifest.modules, *self.manifest.earlier):
                raise ModuleNotFoundError(f"{top}.py is not among your files")
            if fromlist != [] or top not in sys.modules:  # Only a library's own C code passes an empty list.
                allowed = ", ".join(["the standard library", *self.manifest.libraries])
                raise ModuleNotFoundError(f"{top} cannot be used in this assignment, which allows {allowed}")
        return builtins.__import__(name, None, None, fromlist, 0)


class _Exercises(dict[str, Any]):
    def __init__(self, loader: Loader) -> None:
        super().__init__(vars(builtins))
        self.loader = loader

    def __missing__(self, name: str) -> Any:
        return self.loader.get(name)


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() has nobody to ask while your code is checked")
