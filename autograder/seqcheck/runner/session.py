"""The state of one pytest run, which the plugin's fixtures and hooks share."""

from pathlib import Path
from typing import Any

import pytest

from seqcheck.core.manifest import Manifest
from seqcheck.core.suite import PUBLIC_SEED, Test, derive_seed, seed_globals
from seqcheck.runner.local import LocalStudent, limit_statement
from seqcheck.source.folder import read_given_names, read_program
from seqcheck.source.loader import Loader, Watch


class Run:
    """The state of one pytest run. The grader replaces it with one whose students are in other processes."""

    def __init__(self, folder: Path, manifest: Manifest, work: list[Path]) -> None:
        self.folder, self.manifest, self.work = folder, manifest, work
        self.seed = PUBLIC_SEED
        self.tests: dict[str, Test] = {}  # By pytest's node id.
        self.timed_out: set[str] = set()
        self.loader: Loader | None = None
        self.watch: Watch = limit_statement
        self._stand_ins = False

    def use(self, loader: Loader) -> None:
        """Take the student's code for visible tests from this loader."""
        self.loader, self._stand_ins = loader, bool(self.manifest.earlier)

    def student(self, hidden: bool) -> Any:
        stand_ins = bool(self.manifest.earlier) and not hidden
        if self.loader is None or stand_ins != self._stand_ins:
            program = read_program(self.folder, self.manifest, self.work, stand_ins)
            self.loader, self._stand_ins = Loader(program, self.manifest, self.watch), stand_ins
            self.loader.libraries.update(read_given_names(self.folder, self.manifest))
            self.loader.install()
        seed_globals()
        return LocalStudent(self.loader, remember=not hidden)

    def rng(self, item: pytest.Item) -> Any:
        import numpy

        test = self.tests.get(item.nodeid)
        seed = self.seed if test and test.hidden and not test.search else PUBLIC_SEED
        return numpy.random.default_rng(derive_seed(seed, item.path.name, item.name))


RUN = pytest.StashKey[Run]()
