"""What an upgrade tells the instructor: the fate of each file, the conflicts, and the scores that could change."""

from collections.abc import Iterator
from contextlib import suppress

from packaging.version import Version

from seqcheck.core.manifest import Manifest
from seqlab.authoring.upgrade.proposal import Fate, Proposal, scratch_course
from seqlab.core.errors import UserError
from seqlab.core.numbers import show_points
from seqlab.course.folder import Course
from seqlab.marks.adjustments import Kind, read_rulings
from seqlab.marks.policy import ADJUSTMENTS, course_table
from seqlab.runs.keys import suite_key

_LINES_SHOWN = 24
_UNTOUCHED = (Fate.REPLACED, Fate.ADDED, Fate.REMOVED)
_EDITED = (Fate.KEPT, Fate.MERGED, Fate.SETTLED, Fate.CONVERTED)


def describe(proposal: Proposal, dry_run: bool) -> Iterator[str]:
    yield from _files(proposal, _UNTOUCHED + _EDITED if dry_run else _EDITED)
    yield from _conflicts(proposal, dry_run)
    if lines := list(_score_changes(proposal)):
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
    with scratch_course(proposal.result) as upgraded:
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


def _score_changes(proposal: Proposal) -> Iterator[str]:
    """A line for each assignment whose suite or points change, and one for each change of points."""
    unsettled = set(proposal.named(Fate.CONFLICT))
    with scratch_course(proposal.on_disk) as before, scratch_course(proposal.result) as after:
        for hw in after.names:
            with suppress(UserError):  # While there are conflicts, an assignment may not load.
                now = after.unchecked(hw)
                was = before.unchecked(hw) if hw in before.all_names else None
                points = _changed_points((was or now).manifest, now.manifest)
                if not was or points or suite_key(was) != suite_key(now) or unsettled & now.course_files().keys():
                    yield from [hw, *points]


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
