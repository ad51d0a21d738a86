"""Importing a student's modules one top-level statement at a time, as a notebook runs cells."""

import builtins
import importlib
import inspect
import io
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from importlib.machinery import ModuleSpec
from types import FunctionType, ModuleType
from typing import Any

from seqcheck.core.manifest import Manifest
from seqcheck.core.text import shorten
from seqcheck.source.imports import ImportRules, absolute_name, library_names, parents_of, top_of
from seqcheck.source.newer_python import add_newer_functions
from seqcheck.source.program import Function, Place, Program, Source
from seqcheck.source.statements import Statement

_MOST_ROUNDS = 20  # Of trying again the statements that lacked a name.
_ABSENT = object()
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
class LoadProblem:
    """A top-level statement that was left out."""

    source: Source
    statement: Statement
    reason: str
    cause: BaseException | None  # Kept only where a name may be at fault.

    @property
    def lacked_a_name(self) -> bool:
        return self.statement.kind != "other" and isinstance(self.cause, NameError | ImportError)

    def __str__(self) -> str:
        return f"{self.source.place(self.statement.line)}: {self.reason}"


class Loader:
    """A finder for `sys.meta_path`. `watch` surrounds each of the student's statements, to limit its time."""

    def __init__(self, program: Program, manifest: Manifest, watch: Watch = lambda *_: nullcontext()) -> None:
        self.program, self.manifest, self.watch = program, manifest, watch
        self.libraries = library_names(manifest)
        self.sources = self._usable(program.modules) | program.given
        self.packages = {parent for name in self.sources for parent in parents_of(name)}
        self._rules = ImportRules(manifest, self.libraries, {*self.sources, *self.packages}, self._may_define)
        self.builtins = {**vars(builtins), "__import__": self._import, "input": _no_input}
        self.problems: list[LoadProblem] = []
        self._modules: dict[str, ModuleType] = {}  # By file name.
        self._replaced: dict[str, Any] = {}

    def _usable(self, modules: dict[str, Source]) -> dict[str, Source]:
        """Without any helper that would hide a library."""
        course = {*self.manifest.modules, *self.manifest.earlier}
        return {
            name: source for name, source in modules.items() if name in course or top_of(name) not in self.libraries
        }

    def install(self) -> None:
        """Take the place of any earlier loader, and of the modules that it made."""
        add_newer_functions()
        for finder in [self, *sys.meta_path]:
            if isinstance(finder, Loader):
                for name in [*finder.sources, *finder.packages]:
                    sys.modules.pop(name, None)
        sys.meta_path[:] = [self, *(finder for finder in sys.meta_path if not isinstance(finder, Loader))]

    def get(self, name: str) -> Any:
        """An exercise, or any other name in the student's modules."""
        home = [exercise.module for exercise in self.manifest.exercises if exercise.name == name]
        for module in dict.fromkeys([*home, *self.manifest.modules, *([] if home else self.manifest.earlier)]):
            if module in self.sources and (value := self._find(module, name)) is not _ABSENT:
                return value
        if home and home[0] not in self.sources:
            raise Missing(f"There is no {home[0]}.py.", name)
        raise Missing(f"{name} is not defined{f' in {self.sources[home[0]].filename}' if home else ''}.", name)

    def _find(self, module: str, name: str) -> Any:
        """A name in one module. Raises if it is there only as a stub, or as a statement that did not load."""
        namespace, source = vars(importlib.import_module(module)), self.sources[module]
        if name in self._replaced:
            return self._replaced[name]
        loaded = [s for s in self.program.statements(source) if s.code and name in s.names]
        is_stub = bool(loaded) and loaded[-1].kind == "stub"
        if name in namespace and not is_stub:
            return namespace[name]
        if problems := [p for p in self.problems if p.source.filename == source.filename and name in p.statement.names]:
            raise Unloadable(str(problems[-1])) from problems[-1].cause
        if is_stub:
            raise Missing(f"{name} is still a stub.", name)
        return _ABSENT

    def namespace(self, source: Source) -> dict[str, Any] | None:
        """The globals of a file, if it has been loaded."""
        module = self._modules.get(source.filename)
        return None if module is None else vars(module)

    def object_of(self, function: Function) -> Any:
        """The function object that runs, beneath any decorators. None if it did not load, or was replaced."""
        found: Any = (self.namespace(function.source) or {}).get(function.top.name)
        if function.top is not function.node:
            found = inspect.getattr_static(found, function.node.name, None)
        found = inspect.unwrap(getattr(found, "fget", found))
        is_its_own = isinstance(found, FunctionType) and found.__code__.co_filename == function.source.filename
        return found if is_its_own else None

    def name_of(self, place: Place) -> str:
        """Where a line is, as the student would look for it."""
        return self.program.sources[place[0]].place(place[1])

    def frames(self, error: BaseException) -> list[traceback.FrameSummary]:
        """Those of a traceback that are in the student's files."""
        last = traceback.extract_tb(error.__traceback__, -50)
        return [frame for frame in last if frame.filename in self.program.sources]

    def describe(self, error: BaseException) -> str:
        """An exception, and the student's last line on the way to it."""
        text = shorten(traceback.format_exception_only(error)[-1].strip())
        for frame in self.frames(error)[-1:]:
            text += f"\n  at {self.name_of((frame.filename, frame.lineno or 1))}: {shorten(frame.line or '', 200)}"
        return text

    @contextmanager
    def rewritten(self, source: Source) -> Iterator[None]:
        """The loaded program, with another text for one file. Leftover top-level code does not run again."""
        before, problems, watch = self.program, self.problems, self.watch
        others = [other for other in before.sources.values() if other.filename != source.filename]
        loaded = {each: names for each in [source, *others] if (names := self.namespace(each)) is not None}
        copies = {each: dict(names) for each, names in loaded.items()}
        retried = [problem.statement for problem in problems if problem.lacked_a_name or not problem.statement.code]
        self.program, self.watch = before.with_source(source), lambda *_: nullcontext()
        self.problems = [problem for problem in problems if problem.statement not in retried]
        try:
            for each, names in loaded.items():
                old = before.statements(before.sources[each.filename])
                stale = [s for s in self.program.statements(each) if s.kind == "import" or s in retried or s not in old]
                self._load(names, each, [statement for statement in stale if statement.kind != "other"], {})
            yield
        finally:
            self.program, self.problems, self.watch = before, problems, watch
            for each, names in loaded.items():
                for added in names.keys() - copies[each].keys():
                    del names[added]
                names.update(copies[each])

    def unwritten(self, error: BaseException) -> str | None:
        """The exercise whose stub raised this error, if one did."""
        if not isinstance(error, NotImplementedError):
            return None
        frame, _ = list(traceback.walk_tb(error.__traceback__))[-1]
        return frame.f_code.co_qualname.split(".")[0]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name not in self.sources and name not in self.packages:
            return None
        origin = self.sources[name].filename if name in self.sources else None
        in_course = name in (*self.manifest.modules, *self.manifest.earlier)
        is_package = name in self.packages or (str(origin).endswith("__init__.py") and not in_course)
        return ModuleSpec(name, self, origin=origin, is_package=is_package)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        return self._modules.get(self.sources[spec.name].filename) if spec.name in self.sources else None

    def exec_module(self, module: ModuleType) -> None:
        source = self.sources.get(module.__name__)  # A package without `__init__.py` has none.
        if source is None or module in self._modules.values():
            return
        self._adopt(module, source)
        if module.__name__ in self.program.given:
            for statement in self.program.statements(source):
                exec(statement.code or "raise SyntaxError('a given module is damaged')", vars(module))
        else:
            self._load(vars(module), source, self.program.statements(source), {})

    def _adopt(self, module: ModuleType, source: Source) -> None:
        self._modules[source.filename] = module
        module.__file__ = source.filename
        lines = io.StringIO(source.text, newline=None).readlines()
        linecache.cache[source.filename] = (len(source.text), None, lines, source.filename)

    def _load(
        self, namespace: dict[str, Any], source: Source, statements: list[Statement], standing_in: Mapping[str, Any]
    ) -> None:
        """Run a student's statements, and note those that fail. `standing_in` takes the place of their names."""
        namespace["__builtins__"] = self.builtins

        def problems_of(statements: list[Statement]) -> list[LoadProblem]:
            outcomes = ((s, self._run(source, s, namespace, standing_in)) for s in statements)
            return [_problem(source, statement, error) for statement, error in outcomes if error is not None]

        problems = problems_of(statements)
        # Cells get reordered, so a definition that lacked a name has another chance once the rest is there.
        for _ in range(_MOST_ROUNDS):
            again = [problem.statement for problem in problems if problem.lacked_a_name]
            still_failing = problems_of(again)
            problems = [problem for problem in problems if not problem.lacked_a_name] + still_failing
            if len(still_failing) == len(again):
                break
        self.problems += sorted(problems, key=lambda problem: problem.statement.line)

    def _run(
        self, source: Source, statement: Statement, namespace: dict[str, Any], standing_in: Mapping[str, Any]
    ) -> BaseException | None:
        """Run one statement, and return what it raised."""
        before = {e.name: namespace[e.name] for e in self.manifest.exercises if e.name in namespace}
        failure = None
        try:
            if statement.code is None:
                raise Skip(statement.error)
            with self.watch(source, statement):
                exec(statement.code, namespace)
        except BaseException as error:  # SystemExit too: a leftover exit() costs nothing.
            if isinstance(error, KeyboardInterrupt) and sys.stdin and sys.stdin.isatty():
                raise
            failure = error
        # Nor does a leftover `total = total(values)`.
        namespace.update({name: value for name, value in before.items() if not callable(namespace.get(name))})
        for name in self.program.replacements.keys() & statement.names:
            namespace[name] = self._replacement(name)
        namespace.update(standing_in)
        return failure

    def _replacement(self, name: str) -> Any:
        """Build a replacement in a namespace of its own, where other exercises are looked up when they are used."""
        if name not in self._replaced:
            namespace = {"__name__": __name__, "__builtins__": _Exercises(self)}
            exec(self.program.replacements[name], namespace)
            self._replaced[name] = namespace[name]
        return self._replaced[name]

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        """The `__import__` of student code."""
        importer = globals if isinstance(globals, dict) else {}
        name = absolute_name(name, level, importer.get("__package__") or "")
        if level and not name:  # `from . import bio`
            work = ModuleType("work")
            vars(work).update({module: self._import(module) for module in fromlist})
            return work
        name = self._rules.meaning(name, fromlist or (), importer.get("__name__", ""))
        by_a_library = fromlist == [] and top_of(name) in sys.modules  # Only C code passes an empty list.
        if not by_a_library and (refusal := self._rules.refusal(name)):
            raise ModuleNotFoundError(refusal)
        module = builtins.__import__(name, None, None, fromlist, 0)
        if self._is_stood_in_for(name) and not (fromlist and self.standing_in(name).keys() >= set(fromlist)):
            return self._beneath_stand_in(name)
        return module

    def _may_define(self, module: str, name: str) -> bool:
        """True unless it is plain that no statement does."""
        sources = filter(None, [self.sources.get(module), self.program.modules.get(module)])
        statements = [statement for source in sources for statement in self.program.statements(source)]
        return any(name in s.names or "*" in s.names or (s.code and name in s.code.co_names) for s in statements)

    def _is_stood_in_for(self, name: str) -> bool:
        """Whether a given module hides a file of the student's that nothing else loads."""
        own = self.program.modules.get(name)
        return name in self.manifest.earlier and own is not None and own not in self.sources.values()

    def standing_in(self, name: str) -> dict[str, Any]:
        """What a given module puts in the place of the student's earlier one."""
        namespace = vars(importlib.import_module(name))
        own = [statement for statement in self.program.statements(self.sources[name]) if statement.kind != "import"]
        public = [key for statement in own for key in statement.names if not key.startswith("_")]
        return {key: namespace[key] for key in public if key in namespace}

    def _beneath_stand_in(self, name: str) -> ModuleType:
        """The student's own earlier module, for the helpers in it. Its exercises are still the stand-in's."""
        source = self.program.modules[name]
        if source.filename not in self._modules:
            names = [other for other in self.program.given if self.program.modules.get(other) == source]
            standing_in = {key: value for other in names for key, value in self.standing_in(other).items()}
            module = ModuleType(name)
            vars(module).update(standing_in, __loader__=self)
            self._adopt(module, source)
            self._load(vars(module), source, self.program.statements(source), standing_in)
        own = self._modules[source.filename]
        vars(own).update({key: value for key, value in vars(sys.modules[name]).items() if key not in vars(own)})
        return own


def _problem(source: Source, statement: Statement, error: BaseException) -> LoadProblem:
    text = str(error) if isinstance(error, Skip) else traceback.format_exception_only(error)[-1]
    cause = error if isinstance(error, NameError | ImportError | AttributeError) else None
    return LoadProblem(source, statement, shorten(text.strip(), 300), cause)


class _Exercises(dict[str, Any]):
    def __init__(self, loader: Loader) -> None:
        super().__init__(vars(builtins))
        self.loader = loader

    def __missing__(self, name: str) -> Any:
        return self.loader.get(name)


def _no_input(prompt: object = "") -> str:
    raise EOFError("input() has nobody to ask while your code is checked")
