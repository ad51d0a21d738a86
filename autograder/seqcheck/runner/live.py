"""Running the visible tests inside a notebook's kernel, and leaving the kernel as it was."""

import importlib
import random
import sys
import traceback
import warnings
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.manifest import Manifest
from seqcheck.core.text import shorten
from seqcheck.runner.checker import Checker
from seqcheck.runner.guards import no_hard_exit
from seqcheck.runner.report import Report, new_report
from seqcheck.runner.session import RUN
from seqcheck.source.folder import read_handout, read_sources
from seqcheck.source.loader import Loader, Missing
from seqcheck.source.program import Program


class LiveLoader(Loader):
    """Takes the student's names from a namespace, and loads only the stand-ins for earlier modules."""

    def __init__(self, folder: Path, manifest: Manifest, namespace: dict[str, Any]) -> None:
        super().__init__(Program({}, read_sources(folder / "tests" / "stand_ins")), manifest)
        self.namespace = namespace

    def get(self, name: str) -> Any:
        if name in self.namespace:
            return self.namespace[name]
        for module in map(importlib.import_module, self.sources):
            if hasattr(module, name):
                return getattr(module, name)
        raise Missing(f"{name} is not defined. Run the cell that defines it.", name)

    def trace(self, error: BaseException) -> list[traceback.FrameSummary]:
        steps = [(frame, line) for frame, line in traceback.walk_tb(error.__traceback__)]
        return traceback.StackSummary.extract(step for step in steps[-50:] if step[0].f_globals is self.namespace)

    def explain(self, error: BaseException) -> str:
        text = shorten(traceback.format_exception_only(error)[-1].strip())
        for frame in self.trace(error)[-1:]:
            text += f"\n  in {frame.name}, line {frame.lineno} of its cell: {shorten(frame.line or '', 200)}"
        return text

    def use_stand_ins(self, patch: pytest.MonkeyPatch) -> None:
        """Visible tests never use a student's earlier modules, so exchange whatever was imported from them."""
        theirs = {name: sys.modules[name] for name in self.sources if name in sys.modules}
        for name in self.sources:
            patch.setitem(sys.modules, name, None)  # So that undoing it restores, or removes, the entry.
        self.install()
        for name, module in theirs.items():
            stand_in = importlib.import_module(name)
            shared = [key for key in vars(stand_in) if key in vars(module) and not key.startswith("__")]
            substitutes = {id(getattr(module, key)): getattr(stand_in, key) for key in shared}
            for key, value in list(self.namespace.items()):
                if value is module:
                    patch.setitem(self.namespace, key, stand_in)
                elif id(value) in substitutes and (callable(value) or key in shared):
                    patch.setitem(self.namespace, key, substitutes[id(value)])


class LiveChecker(Checker):
    def __init__(self, report: Report, loader: Loader) -> None:
        super().__init__(report)
        self.loader = loader

    def pytest_sessionstart(self, session: pytest.Session) -> None:
        self.run = session.config.stash[RUN]
        self.run.use(self.loader)


def check_live(folder: Path, name: str, namespace: dict[str, Any]) -> Report:
    report = new_report(read_handout(folder), name)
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
        stack.callback(_forget_tests, folder / "tests", set(sys.modules))
        loader.use_stand_ins(patch)
        LiveChecker(report, loader).check(folder, folder)
    return report


def _forget_tests(tests: Path, before: set[str]) -> None:
    """The next check may be for another handout, whose tests have the same names."""
    for name in set(sys.modules) - before:
        file = getattr(sys.modules[name], "__dict__", {}).get("__file__")
        if name == "tests" or (isinstance(file, str) and Path(file).is_relative_to(tests)):
            del sys.modules[name]
