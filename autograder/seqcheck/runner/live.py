"""Running the visible tests inside a notebook's kernel, and leaving the kernel as it was."""

import importlib
import inspect
import linecache
import random
import sys
import warnings
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from seqcheck.core.manifest import Manifest
from seqcheck.runner.checker import Checker
from seqcheck.runner.guards import no_hard_exit
from seqcheck.runner.report import Report
from seqcheck.source.folder import handout_file, read_sources
from seqcheck.source.imports import LITTER
from seqcheck.source.loader import Loader, Missing
from seqcheck.source.program import Place, Program, Source, python_of


class LiveLoader(Loader):
    """Takes the student's names from a namespace, and loads only the stand-ins for earlier modules."""

    def __init__(self, folder: Path, manifest: Manifest, namespace: dict[str, Any]) -> None:
        super().__init__(Program({}, read_sources(handout_file(folder, "tests/stand_ins"))), manifest)
        self.folder, self.globals = folder, namespace
        self.program = Program(_cells_of(namespace), self.program.given)

    def get(self, name: str) -> Any:
        if name in self.globals:
            return self.globals[name]
        for module in map(importlib.import_module, self.sources):
            if hasattr(module, name):
                return getattr(module, name)
        raise Missing(f"{name} is not defined. Run the cell that defines it.", name)

    def namespace(self, source: Source) -> dict[str, Any]:
        return self.globals

    def name_of(self, place: Place) -> str:
        return f"line {place[1]} of its cell"

    def use_stand_ins(self, patch: pytest.MonkeyPatch) -> None:
        """Visible tests never use a student's earlier exercises, so exchange whatever was imported of them."""
        theirs = {name: sys.modules[name] for name in self.sources if name in sys.modules}
        users = [self.globals, *map(vars, theirs.values()), *map(vars, _modules_in(self.folder).values())]
        for name in self.sources:
            patch.setitem(sys.modules, name, None)  # So that undoing it restores, or removes, the entry.
        self.install()
        stand_ins = {name: self.standing_in(name) for name in self.sources}
        for name, module in theirs.items():
            for key in stand_ins[name].keys() - vars(module).keys():
                patch.setitem(vars(module), key, stand_ins[name][key])
            _exchange(patch, users, vars(module).copy(), stand_ins[name])
        for name, exercises in stand_ins.items():
            sys.modules[name] = self._with_helpers(name, exercises, theirs.get(name))

    def _with_helpers(self, name: str, exercises: dict[str, Any], own: ModuleType | None) -> ModuleType:
        """A module with the stand-in's exercises, and with whatever else the student's own has."""
        stand_in, path = sys.modules[name], self.folder / f"{name}.py"

        def other(key: str) -> Any:
            nonlocal own
            if own is None and not key.startswith("__") and path.is_file():
                own = ModuleType(name)
                exec(compile(path.read_bytes(), path, "exec"), vars(own))
                vars(own).update(exercises)
            return getattr(own if own and key in vars(own) else stand_in, key)

        module = ModuleType(name)
        vars(module).update(exercises, __getattr__=other)
        return module


def _modules_in(folder: Path) -> dict[str, ModuleType]:
    """Those imported from the handout: the student's, the given ones and the tests, but no library installed there."""
    found = {}
    for name, module in list(sys.modules.items()):
        file = Path(str(vars(module).get("__file__")) if type(module) is ModuleType else "")
        parts = file.relative_to(folder).parts if file.is_relative_to(folder) else ()
        if parts and parts[0] != "seqcheck" and not any(map(LITTER.fullmatch, parts)):
            found[name] = module
    return found


def _exchange(
    patch: pytest.MonkeyPatch, namespaces: list[dict[str, Any]], old: dict[str, Any], new: dict[str, Any]
) -> None:
    """Wherever one of the old values is, under any name if it is a function or a class, put the new one."""
    substitutes = {id(old[key]): value for key, value in new.items() if key in old}
    for namespace in namespaces:
        for key, value in list(namespace.items()):
            if id(value) in substitutes and (callable(value) or key in new):
                patch.setitem(namespace, key, substitutes[id(value)])


class LiveChecker(Checker):
    def __init__(self, report: Report, loader: LiveLoader, show_results: Callable[[Report], None]) -> None:
        super().__init__(report)
        self.live_loader, self.show_results = loader, show_results

    def results_are_in(self) -> None:
        self.show_results(self.report)

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        super().pytest_sessionstart(session)
        self.run.use(self.live_loader)


def _cells_of(namespace: dict[str, Any]) -> dict[str, Source]:
    """The cells that define the kernel's functions and classes."""
    values = [value for value in namespace.values() if isinstance(value, type) or inspect.isfunction(value)]
    functions = [f for value in values for f in (vars(value).values() if isinstance(value, type) else [value])]
    files = {f.__code__.co_filename for f in functions if inspect.isfunction(f) and f.__globals__ is namespace}
    return {file: Source(file, python_of("".join(linecache.getlines(file)))) for file in sorted(files)}


def check_live(folder: Path, report: Report, namespace: dict[str, Any], show: Callable[[Report], None]) -> None:
    """`show` is called with the results, before the search for a faulty line."""
    report.manifest.require(report.only or "")
    loader = LiveLoader(folder, report.manifest, namespace)
    with pytest.MonkeyPatch.context() as patch, ExitStack() as stack, no_hard_exit():
        stack.enter_context(warnings.catch_warnings(action="ignore"))
        patch.setattr(sys, "path", list(sys.path))
        patch.setattr(sys, "meta_path", list(sys.meta_path))
        stack.callback(random.setstate, random.getstate())  # Tests seed the global generators.
        if numpy := sys.modules.get("numpy"):
            stack.callback(numpy.random.set_state, numpy.random.get_state())
        if torch := sys.modules.get("torch"):
            stack.callback(torch.set_rng_state, torch.get_rng_state())
        stack.callback(_forget_new_modules, folder, set(sys.modules))
        loader.use_stand_ins(patch)
        LiveChecker(report, loader, show).check(folder, folder)


def _forget_new_modules(folder: Path, before: set[str]) -> None:
    """A helper may hold on to a stand-in, and the next check may be for a handout whose tests have the same names."""
    for name in {"tests", *_modules_in(folder)} - before:
        sys.modules.pop(name, None)
