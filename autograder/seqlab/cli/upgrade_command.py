"""The command that brings a course up to the installed version."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Option

from seqlab.cli.app import CourseFolder, app
from seqlab.core.errors import UserError

if TYPE_CHECKING:
    from seqlab.authoring.upgrade.proposal import Proposal

_LINES_SHOWN = 24


@app.command()
def upgrade(
    dry_run: Annotated[bool, Option("--dry-run", help="List what would change, and write nothing.")] = False,
    keep: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Settle the conflicts in this file or folder with your version.")
    ] = None,
    take: Annotated[
        list[Path] | None, Option(metavar="PATH", help="Settle the conflicts in this file or folder with the new one.")
    ] = None,
    course: CourseFolder = None,
) -> None:
    """Bring the course up to the installed version, keeping your edits."""
    from seqlab.authoring.upgrade import apply
    from seqlab.authoring.upgrade.origin import Edition
    from seqlab.authoring.upgrade.proposal import Fate, propose
    from seqlab.cli.terminal import say
    from seqlab.course.folder import Course

    chosen = Course.find(course)
    root = chosen.root
    if root == Course.bundled().root:
        raise UserError(f"{root} is seqlab's own copy of the course. Upgrade one that 'seqlab init' made.")
    if (root / apply.PENDING).exists():
        if dry_run:
            return say("An upgrade was interrupted. Run 'seqlab upgrade' to finish it.")
        say(f"Finished an interrupted upgrade. The files that this replaced are in {apply.finish(root)}.")
        keep = take = None  # Their conflicts were settled before the interruption.
    proposal = propose(chosen, Edition.installed(), _in_course(root, keep), _in_course(root, take))
    if proposal.named(Fate.CONFLICT):
        if not dry_run:
            apply.write_drafts(proposal)
        _show_files(proposal, every=dry_run)
        _show_conflicts(proposal, dry_run)
        raise typer.Exit(1)
    changes = proposal.changes | apply.wheel_changes(root)
    if not changes:
        return say(f"The course is up to date with seqlab {proposal.new.version}.")
    _show_files(proposal, every=dry_run)
    _show_scores(proposal)
    _show_new_settings(proposal)
    if dry_run:
        return say("This was a dry run, and nothing was changed.")
    say(
        f"Upgraded to seqlab {proposal.new.version}. The files that this replaced are in {apply.apply(root, changes)}.",
        "Next, run 'seqlab verify', and release handouts and autograders again.",
    )


def _in_course(root: Path, paths: list[Path] | None) -> list[str]:
    """A path is as the list of conflicts gives it, or else as seen from the working folder."""
    names = []
    for path in paths or []:
        found = path.resolve()
        is_from_here = found.is_relative_to(root) and (found.exists() or path.is_absolute())
        names.append((found.relative_to(root) if is_from_here else path).as_posix())
    return names


def _show_files(proposal: "Proposal", every: bool) -> None:
    from seqlab.authoring.upgrade.proposal import Fate
    from seqlab.cli.terminal import say

    say(f"From seqlab {proposal.origin.version} to {proposal.new.version}:")
    untouched, edited = (Fate.REPLACED, Fate.ADDED, Fate.REMOVED), (Fate.KEPT, Fate.MERGED, Fate.SETTLED)
    for fate in untouched + edited if every else edited:
        for name in proposal.named(fate):
            reason = proposal.decisions[name].reason
            say(f"  {fate:<9}{name}" + (f" ({reason})" if reason else ""))
    counts = [f"{len(proposal.named(fate))} {fate}" for fate in untouched + edited if proposal.named(fate)]
    say(f"Files: {', '.join(counts) or 'none to change'}.")


def _show_conflicts(proposal: "Proposal", dry_run: bool) -> None:
    from seqlab.authoring.upgrade.proposal import Fate
    from seqlab.cli.terminal import say

    for name in proposal.named(Fate.CONFLICT):
        conflict = proposal.decisions[name]
        say("", f"Conflict in {name}: {conflict.reason}.", style="red")
        say(*(f"    {line}" for line in conflict.shown[:_LINES_SHOWN]))
        if len(conflict.shown) > _LINES_SHOWN:
            say(f"    ... and {len(conflict.shown) - _LINES_SHOWN} more lines")
        if conflict.content is not None and not dry_run:
            say(f"  Draft: {proposal.draft_path(name)}")
    if not proposal.origin.files:
        say("", f"To have your edits merged, put the wheel of seqlab {proposal.origin.version} back in vendor/.")
    _show_scores(proposal)
    say(
        "",
        "The course is unchanged, and grades as before. Settle every conflict in the next 'seqlab upgrade':",
        "  edit its draft until no markers are left"
        + (" (a run without --dry-run writes the drafts)," if dry_run else ","),
        "  or add --keep PATH for your version, or --take PATH for the new one. PATH may be a folder.",
    )


def _show_scores(proposal: "Proposal") -> None:
    from seqlab.authoring.upgrade.scores import score_changes
    from seqlab.cli.terminal import say

    if lines := score_changes(proposal):
        say("Scores that could change when you grade again:", *(f"  {line}" for line in lines))
    else:
        say("No test, reference or points change.")


def _show_new_settings(proposal: "Proposal") -> None:
    import tomllib

    import tomlkit

    from seqlab.cli.terminal import say
    from seqlab.course.settings import SETTINGS

    yours, new = (
        tomllib.loads(files[SETTINGS].decode("utf-8-sig")) for files in (proposal.on_disk, proposal.new.files)
    )
    if tables := {key: value for key, value in new.items() if isinstance(value, dict) and key not in yours}:
        say(f"Your {SETTINGS} stays as it is. New courses also have this, which can change scores if you add it:")
        say(*(f"    {line}" for line in tomlkit.dumps(tables).splitlines()))
