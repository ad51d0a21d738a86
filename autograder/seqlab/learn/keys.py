"""The answer key of a learner's handout. It is recorded without the grader, which does not run on Windows."""

import multiprocessing
import os
import sys
import warnings
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stdout
from pathlib import Path

from seqcheck.explain.cases import read_cases
from seqcheck.explain.key import KnownMistake, keys_text, record_key
from seqcheck.source.blocks import code_digest
from seqcheck.source.folder import read_sources
from seqcheck.source.loader import Loader
from seqcheck.source.program import Program, Source
from seqlab.course.folder import Assignment, Course
from seqlab.course.mistakes import read_mistakes, right_solutions


def record_keys(assignment: Assignment) -> str:
    """In a process of its own, since assignments share the names of their modules."""
    course = assignment.course
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_record, type(course), course.root, assignment.name).result()


def _record(kind: type[Course], root: Path, folder: str) -> str:
    os.environ["OMP_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")
    assignment = kind(root).assignment(folder)
    manifest, public = assignment.manifest, assignment.public
    sys.path[:0] = map(str, [public / "tests", public, public.parent / "common"])
    cases, mistakes, rights = read_cases(public, manifest), read_mistakes(assignment), right_solutions(assignment)
    reference = {module: Source(f"{module}.py", text) for module, text in assignment.reference.items()}
    loader = Loader(Program(reference, read_sources(public / "tests" / "stand_ins")), manifest)
    loader.libraries.update(assignment.given)
    loader.install()
    keys = {}
    for name, home in manifest.homes.items():
        if cases[name] and not manifest.exercise(name).quiz:
            own = [mistake for mistake in mistakes if mistake.exercise == name]
            wrong = [(KnownMistake(*each.in_the_key), Source(f"{home}.py", each.text)) for each in own]
            stub = code_digest([assignment.stubs[home]], [name])
            with redirect_stdout(None):
                keys[name] = record_key(loader, name, cases[name], rights[name], wrong, stub)
    return keys_text(keys)
