"""What an upgrade tells the instructor: the fate of each file, the conflicts, and the scores that could change."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from packaging.version import Version

from seqcheck.core.manifest import MANIFEST, Manifest
from seqlab.authoring.upgrade.proposal import Fate, Proposal, trial_course
from seqlab.core.errors import UserError
from seqlab.core.numbers import show_points
from seqlab.course.folder import Course
from seqlab.marks.adjustments import Kind, read_rulings
from seqlab.marks.policy import ADJUSTMENTS, course_table

_LINES_SHOWN = 24
_UNTOUCHED = (Fate.REPLACED, Fate.ADDED, Fate.REMOVED)
_EDITED = (Fate.KEPT, Fate.MERGED, Fate.SETTLED, Fate.CONVERTED)


def describe(proposal: Proposal, dry_run: bool) -> Iterator[str]:
    yield from _files(proposal, _UNTOUCHED + _EDITED if dry_run else _EDITED)
    yield from _conflicts(proposal, dry_run)
    if lines := _score_changes(proposal):
        yield "Scores that could change when you grade again:"
        yield from (f"  {line}" for line in lines)
    else:
        yield "No test, reference or points change."
    if Version(proposal.origin.version) < Version("3") and (rows := _rows_with_a_plus(proposal)):
        yield "Check these rows. Each adds to the exercise's score, and in seqlab 1.0 it set the score."
        yield "Remove the + where you meant to set it:"
        yield from (f"  {row}" for row in rows)


def _files(proposal: Proposal, listed: tuple[Fate, ...]) -> Iterator[str]:
    yield f"From seqlab {proposal.origin.version} to {proposal.new.version}:"
    for fate in listed:
        for name in proposal.named(fate):
            reason = proposal.decisions[name].reason
            yield f"  {fate:<9} {name}" + (f" ({reason})" if reason else "")
    counts = [f"{len(proposal.named(fate))} {fate}" for fate in _UNTOUCHED + _EDITED if proposal.named(fate)]
    yield f"Files: {', '.join(counts) or 'none to change'}."


def _conflicts(proposal: Proposal, dry_run: bool) -> Iterator[str]:
    for name in proposal.named(Fate.CONFLICT):
        conflict = proposal.decisions[name]
        yield f"Conflict in {name}: {conflict.reason}."
        yield from (f"    {line}" for line in conflict.shown[:_LINES_SHOWN])
        if len(conflict.shown) > _LINES_SHOWN:
            yield f"    ... and {len(conflict.shown) - _LINES_SHOWN} more lines"
        if conflict.content is not None and not dry_run:
            yield f"  Draft: {proposal.draft_path(name)}"
        yield ""
    if proposal.named(Fate.CONFLICT) and not proposal.origin.files:
        yield f"To have your edits merged, put the wheel of seqlab {proposal.origin.version} back in vendor/."


def _rows_with_a_plus(proposal: Proposal) -> list[str]:
    """The rulings that add points to an exercise. A table that cannot be read stops no upgrade."""
    rows = []
    with trial_course(proposal.result) as upgraded:
        for hw in upgraded.names:
            try:
                path = course_table(Course(proposal.root), ADJUSTMENTS)
                rulings = read_rulings(path, upgraded.unchecked(hw)) if path else []
            except UserError as error:
                rows.append(f"Look for rows such as +2 yourself, since the adjustments could not be read: {error}")
                continue
            added = [ruling for ruling in rulings if ruling.kind is Kind.CHANGE and ruling.number >= 0]
            rows += [f"{ruling.where}: {ruling.student}, {hw}, {ruling.item}, {ruling.number:+g}" for ruling in added]
    return list(dict.fromkeys(rows))


def _score_changes(proposal: Proposal) -> list[str]:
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
                found[hw] = course.unchecked(hw).manifest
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
