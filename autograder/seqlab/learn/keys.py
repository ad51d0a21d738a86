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
from seqlab.course.mistakes import read_alternatives, read_mistakes
from seqlab.course.stubs import definitions


def record_keys(assignment: Assignment) -> str:
    """In a process of its own, since assignments share the names of their modules."""
    course = assignment.course
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(_record, type(course), course.root, assignment.name).result()


def _record(kind: type[Course], root: Path, name: str) -> str:
    os.environ["OMP_NUM_THREADS"] = "1"
    warnings.simplefilter("ignore")
    assignment = kind(root).assignment(name)
    manifest, public = assignment.manifest, assignment.public
    sys.path[:0] = map(str, [public / "tests", public, public.parent / "common"])
    cases, mistakes, styles = read_cases(public, manifest), read_mistakes(assignment), read_alternatives(assignment)
    reference = {module: Source(f"{module}.py", text) for module, text in assignment.reference.items()}
    loader = Loader(Program(reference, read_sources(public / "tests" / "stand_ins")), manifest)
    loader.libraries.update(assignment.given)
    loader.install()
    keys = {}
    for exercise in (exercise for exercise in manifest.exercises if cases[exercise.name] and not exercise.quiz):
        module = reference[exercise.module]
        others = [style.get(exercise.module, "") for style in styles.values()]
        right = [module.text, *(f"{module.text}\n{text}" for text in others if exercise.name in definitions(text))]
        wrong = [
            (KnownMistake(each.id, each.hint * each.diagnosed, each.kind == "idea"), Source(module.filename, each.text))
            for each in mistakes
            if each.exercise == exercise.name
        ]
        stub = code_digest([assignment.stubs[exercise.module]], [exercise.name])
        sources = [Source(module.filename, text) for text in right]
        with redirect_stdout(None):
            keys[exercise.name] = record_key(loader, exercise.name, cases[exercise.name], sources, wrong, stub)
    return keys_text(keys)
