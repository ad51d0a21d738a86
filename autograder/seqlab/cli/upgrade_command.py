"""The command that brings a course up to the installed version."""

from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from seqlab.cli.app import CourseFolder, app
from seqlab.core.errors import UserError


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
    from seqlab.authoring.upgrade.proposal import Edition, Fate, propose
    from seqlab.authoring.upgrade.report import describe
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
        say(
            *describe(proposal, dry_run),
            "",
            "The course is unchanged. Settle every conflict in the next 'seqlab upgrade':",
            "  edit its draft until no markers are left (a run without --dry-run writes the drafts),",
            "  or add --keep PATH for your version, or --take PATH for the new one. PATH may be a folder.",
        )
        raise typer.Exit(1)
    changes = proposal.changes | apply.wheel_changes(root)
    if not changes:
        return say(f"The course is up to date with seqlab {proposal.new.version}.")
    say(*describe(proposal, dry_run))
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
