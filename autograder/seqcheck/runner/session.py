"""The state of one pytest run, which the plugin's fixtures and hooks share."""

import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import PUBLIC_SEED, Test, derive_seed, seed_globals
from seqcheck.runner.guards import time_limit
from seqcheck.runner.local import LocalStudent, offer_module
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

    def student(self, test: Test | None = None) -> Any:
        hidden = bool(test and test.hidden)
        stand_ins = bool(self.manifest.earlier) and not hidden
        if self.loader is None or stand_ins != self._stand_ins:
            program = read_program(self.folder, self.manifest, self.work, stand_ins)
            self.loader, self._stand_ins = Loader(program, self.manifest, self._watched), stand_ins
            self._leftovers = Leftovers(self.loader)
            self.loader.libraries.update(read_given_names(self.folder, self.manifest))
            self.loader.install()
        seed_globals()
        return LocalStudent(
            self.loader, remember=self.remember_all or not hidden, guarded=test.guarded if test else None
        )

    def offer_modules(self) -> Callable[[], None]:
        """Let plain tests import the student's modules. Returns what undoes it, for a notebook's next check."""
        self.student()
        assert self.loader is not None
        patch = pytest.MonkeyPatch()
        for name in self.manifest.modules:
            offer_module(self.loader, name, patch)
        before = set(sys.modules)

        def undo() -> None:
            patch.undo()
            for name in sys.modules.keys() - before:
                file = str(getattr(sys.modules[name], "__dict__", {}).get("__file__"))
                if Path(file).is_relative_to(self.folder) and not name.startswith("seqcheck"):
                    del sys.modules[name]

        return undo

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
