"""Loading a text as a student's module, in the test's own process."""

import sys
from contextlib import contextmanager

from seqcheck.core.manifest import Exercise, Manifest
from seqcheck.explain.cases import in_stages
from seqcheck.explain.checkpoints import Declarations
from seqcheck.explain.explanation import explain
from seqcheck.explain.key import KnownMistake, record_key
from seqcheck.source.loader import Loader
from seqcheck.source.program import Program, Source


def manifest_of(name):
    return Manifest(1, "", [Exercise(name, "work", 1)], promises=["unchanged_arguments"])


@contextmanager
def loaded(name, text):
    finders = list(sys.meta_path)
    loader = Loader(Program({"work": Source("work.py", text)}), manifest_of(name))
    loader.install()
    try:
        __import__("work")
        yield loader
    finally:
        sys.meta_path[:] = finders
        sys.modules.pop("work", None)


class Task:
    """One exercise with its answer key. Each mistake's id is its hint too."""

    def __init__(self, name, right, entries, mistakes=None):
        self.name, self.cases = name, in_stages(entries, name, manifest_of(name))
        known = [(KnownMistake(key, key, False), Source("work.py", text)) for key, text in (mistakes or {}).items()]
        with loaded(name, right) as loader:
            self.key = record_key(loader, name, self.cases, [Source("work.py", right)], known, "")

    def explain(self, text, search=False, hints=()):
        with loaded(self.name, text) as loader:
            return explain(loader, self.name, self.cases, self.key, Declarations({}, {self.name: hints}), search)
