"""The handout: everything that a student needs, and nothing from `solutions/` but stubs and recorded hints."""

import itertools
import zipfile
from pathlib import Path

from seqcheck.explain.nudges import NUDGES
from seqcheck.source.folder import ARCHIVE, GIVEN, PRELUDE
from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, under, write_atomically, write_tree, zip_bytes
from seqlab.core.package import tool_files
from seqlab.core.templates import template_files, templates
from seqlab.course.folder import Assignment
from seqlab.course.tailoring import Tailoring
from seqlab.release.public_files import public_files
from seqlab.release.readme import sections, tailored_readme
from seqlab.release.refusals import check_handout

KIT_REQUIRES = ["pytest>=8.4,<9.3", "rich>=13"]
_PACKED = (GIVEN, PRELUDE, NUDGES, "tests/visible.txt", "tests/hints.json", "tests/checkpoints.py", "tests/stand_ins/")


def handout_files(assignment: Assignment, hints: str | None = None) -> dict[str, bytes]:
    """By relative path. Raises UserError if one of them would give away a secret, or mislead a student."""
    manifest, public, readme = assignment.manifest, public_files(assignment), tailored_readme(assignment)
    visible = [path.name for path in assignment.public.glob("tests/test_*.py") if f"tests/{path.name}" in public]
    if hints is None:
        from seqlab.grading.grader import Grader  # Not at the top: it refuses Windows, where `learn` must run.

        with Grader.for_own_code(assignment) as grader:
            hints = grader.hints_file()
    closing = templates.get_template("handout.md").render(assignment=assignment, manifest=manifest)
    texts = {
        "README.md": _with_commands(readme.text, closing.strip(), list(assignment.blanks)),
        "requirements.txt": _lines(KIT_REQUIRES + manifest.requires),
        GIVEN: _lines(list(assignment.given)),
        "tests/visible.txt": _lines(sorted(visible)),
        "tests/hints.json": hints,
        PRELUDE: assignment.prelude,
        **{source.filename: source.text for source in assignment.given.values()},
        **assignment.blanks,
    }
    if manifest.experiment_requires:
        texts["requirements-experiment.txt"] = _lines(["-r requirements.txt", *manifest.experiment_requires])
    files = template_files("handout") | public | {name: text.encode() for name, text in texts.items()}
    check_handout(assignment, files)
    return _with_packed_kit(files)


def kit_files() -> dict[str, bytes]:
    """The kit as it is running now, by path within its package."""
    files = tool_files().items()
    return {name.removeprefix("seqcheck/"): content for name, content in files if name.startswith("seqcheck/")}


def _with_packed_kit(files: dict[str, bytes]) -> dict[str, bytes]:
    """Add the kit as one archive, which also takes the files that a student has no need to read."""
    packed = {name: content for name, content in files.items() if name.startswith(_PACKED)}
    loose = {name: content for name, content in files.items() if name not in packed}
    starter = templates.get_template("kit.py.txt").render()
    return loose | {"seqcheck/__init__.py": starter.encode(), ARCHIVE: zip_bytes(kit_files() | packed)}


def release(assignment: Assignment, out: Path) -> list[str]:
    folder, archive = out / assignment.name, out / f"{assignment.name}.zip"
    if any(folder.resolve().is_relative_to(assignment.course.root / side) for side in ("assignments", "solutions")):
        raise UserError(f"{folder} is a part of the course itself. Choose another folder for --out.")
    files, lines = handout_files(assignment), []
    if folder.exists():
        untouched = _released(archive, folder)
        if untouched is None:
            aside = next(p for n in itertools.count(1) if not (p := out / f"{folder.name}.edited-{n}").exists())
            folder.rename(aside)
            lines.append(f"{folder} had been changed since its release, so it is now {aside}.")
        for path in untouched or []:
            path.unlink(missing_ok=True)
    write_tree(folder, files)
    write_atomically(archive, zip_bytes(under(assignment.name, files)))
    return [*lines, f"The handout is {folder}, and zipped, {archive}."]


def tailoring_notes(assignment: Assignment) -> list[str]:
    """What tailoring has done to the handout, for the instructor to check."""
    plan, manifest = assignment.plan, assignment.manifest
    whole, lines = plan.selection.whole, []
    tailoring = assignment.course.tailoring(assignment.name)
    off = [exercise.name for exercise in whole.exercises if exercise.optional and exercise.name not in manifest.homes]
    if tailoring != Tailoring():
        usual = len(whole.exercises) - len(off)
        counts = f"{len(manifest.exercises)} of its {usual} exercises"
        counts += f" and {len(manifest.written)} of its {len(whole.written)} written questions" * bool(whole.written)
        lines.append(f"{assignment.name} sets {counts}, for {assignment.max_score:g} autograded points.")
    if off:
        lines.append(f"These optional exercises are off: {', '.join(off)}. To set one, list it under `extra`.")
    lines += [f"The handout holds the answer to {exercise.name}." for exercise in plan.selection.provided]
    for script, missing in plan.unusable.items():
        names = sorted(name for _, name in missing)
        if not set(names) <= set(off):
            lines.append(f"{script}.py is left out. To have it, keep or `give` what it imports: {', '.join(names)}.")
    if doubts := tailored_readme(assignment).doubts:
        lines.append("These lines may be untrue of this handout. Reword them, or put <!-- if NAME --> round them:")
    return lines + [f"  {doubt}" for doubt in doubts]


def _with_commands(task: str, commands: str, own: list[str]) -> str:
    """The commands come last. A student who wants to begin is sent there from the first screen."""
    opening, *rest = sections(task)
    pointer = f"**Your files:** {', '.join(f'`{name}`' for name in own)}. All the others are given.\n"
    pointer += "To begin, see [Install, check and hand in](#install-check-and-hand-in)."
    return f"{opening.rstrip()}\n\n{pointer}\n\n{''.join(rest)}\n{commands}\n"


def _released(archive: Path, folder: Path) -> list[Path] | None:
    """The files of the previous release, if the folder holds just those, unchanged."""
    before = {}
    if zipfile.is_zipfile(archive):
        with zipfile.ZipFile(archive) as old:
            before = {name.partition("/")[2]: old.read(name) for name in old.namelist() if ".." not in name}
    if any(before.get(name) != content for name, content in read_tree(folder).items()):
        return None
    return [folder / name for name in before if (folder / name).resolve().is_relative_to(folder.resolve())]


def _lines(items: list[str]) -> str:
    return "".join(f"{item}\n" for item in items)
