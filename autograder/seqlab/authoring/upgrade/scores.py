"""Which scores an upgrade could change, judged by the files that grading reads."""

import ast
import re
from contextlib import suppress
from pathlib import PurePosixPath

from seqcheck.core.manifest import MANIFEST, Manifest
from seqlab.authoring.upgrade.proposal import Fate, Proposal, trial_course
from seqlab.core.errors import UserError
from seqlab.core.numbers import show_points


def score_changes(proposal: Proposal) -> list[str]:
    """A line for each assignment whose scores could change, and one for each change of points."""
    files, lines = proposal.result, []
    changed = [name for name in proposal.changes if _meaning(name, proposal.on_disk) != _meaning(name, files)]
    changed += proposal.named(Fate.CONFLICT)
    old, new = _manifests(proposal.on_disk), _manifests(files)
    for hw, after in new.items():
        before = old.get(hw, after)
        touched = {exercise.name for exercise in after.exercises if exercise not in before.exercises}
        for name in changed:
            touched |= _exercises_that_use(name, hw, after, proposal.on_disk, files)
        names = [exercise.name for exercise in after.exercises if exercise.name in touched]
        points = _changed_points(before, after)
        if names or points:
            which = "any exercise" if len(names) == len(after.exercises) else ", ".join(names) or "the total"
            lines += [f"{hw}: {which}", *points]
    return lines


def _manifests(files: dict[str, bytes]) -> dict[str, Manifest]:
    """Those of the assignments that load, as the course's settings tailor them."""
    found = {}
    with trial_course(files) as course:
        for hw in course.names:
            with suppress(UserError):
                found[hw] = course.assignment(hw).manifest
    return found


def _meaning(name: str, files: dict[str, bytes]) -> str | bytes | None:
    """Comments, docstrings and layout change no score."""
    if name in files and name.endswith(".py"):
        with suppress(SyntaxError, ValueError):
            tree = ast.parse(files[name])
            for node in ast.walk(tree):
                if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef) and ast.get_docstring(node):
                    del node.body[0]
            return ast.dump(tree)
    return files.get(name)


def _exercises_that_use(
    name: str, hw: str, manifest: Manifest, old: dict[str, bytes], new: dict[str, bytes]
) -> set[str]:
    path, everything = PurePosixPath(name), {exercise.name for exercise in manifest.exercises}
    suites = (f"assignments/{hw}/tests/", f"solutions/{hw}/hidden/")
    if name == f"assignments/{hw}/{MANIFEST}" and old.get(name) == new.get(name):  # It is in conflict.
        return everything
    if name.startswith(suites):
        source = old.get(name, b"") + new.get(name, b"")
        named = {exercise for exercise in everything if re.search(rb"[\"']%b[\"']" % exercise.encode(), source)}
        return named if named and path.name.startswith("test_") else everything
    if name == f"solutions/{manifest.earlier.get(path.stem, hw)}/{path.stem}.py":
        own = {exercise.name for exercise in manifest.exercises if exercise.module == path.stem}
        callers = {exercise.name for exercise in manifest.exercises if own.intersection(exercise.needs)}
        return own | callers or everything
    is_helper = str(path.parent) in (f"assignments/{hw}", "assignments/common", "solutions/common")
    if is_helper and path.suffix == ".py" and path.stem not in manifest.modules:
        imports = re.compile(rb"(?m)^\s*(import|from) %b\b" % re.escape(path.stem).encode())
        users = (f"assignments/{hw}/", f"solutions/{hw}/")
        if any(imports.search(content) for user, content in new.items() if user.startswith(users)):
            return everything
    return set()


def _changed_points(before: Manifest, after: Manifest) -> list[str]:
    old, new = _points(before), _points(after)
    return [
        f"  {name}: {old.get(name, 'no')} -> {new.get(name, 'no')} points"
        for name in old | new
        if old.get(name) != new.get(name)
    ]


def _points(manifest: Manifest) -> dict[str, str]:
    exercises = {exercise.name: show_points(exercise.points) for exercise in manifest.exercises}
    return exercises | {question.name: show_points(question.points) for question in manifest.written}
