"""The zip that is uploaded to Gradescope."""

import sys
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from seqcheck.core.suite import PUBLIC_SEED
from seqcheck.source.imports import find_imports, top_of
from seqcheck.source.program import text_of
from seqlab.core.errors import UserError
from seqlab.core.files import under, write_atomically, zip_bytes
from seqlab.core.package import tool_files
from seqlab.core.templates import templates
from seqlab.course.folder import SEED_FILE, Assignment
from seqlab.release.refusals import edited_stubs

_ONLY_FOR_COURSES = {"scipy", "seqeval", "torch"}  # seqlab installs these, but grading itself imports none.
_MARGIN_SECONDS = 30  # Of Gradescope's time limit, for its own start and for stopping the grader.


def release(assignment: Assignment, zip_path: Path) -> list[str]:
    course, settings = assignment.course, assignment.course.settings.gradescope
    if zip_path.suffix.lower() != ".zip" or zip_path.is_dir():
        raise UserError(f"{zip_path} is not the name of a zip file. Try --gradescope {assignment.name}.zip")
    if zip_path.resolve().is_relative_to(course.root / "assignments"):
        raise UserError(f"{zip_path} would hold solutions, and all of assignments/ goes to students. Choose another.")
    if edits := list(edited_stubs(assignment)):
        raise UserError("\n".join(edits))
    wanted = requirements(assignment)
    facts = {
        "name": assignment.name,
        "python": "{}.{}".format(*sys.version_info),
        "torch": wanted.get("torch"),
        "seconds": max(round(settings.minutes * 60) - _MARGIN_SECONDS, round(settings.minutes * 30), 1),
    }
    files = under("course", assignment.course_files() | {SEED_FILE: f"{course.seed}\n".encode()})
    files |= under("tool", tool_files())
    files["requirements.txt"] = "".join(f"{line}\n" for _, line in sorted(wanted.items())).encode()
    for script in ("setup.sh", "run_autograder"):
        text = templates.get_template(f"gradescope/{script}").render(facts)
        files[script] = f"{text.rstrip()}\n".encode()
    write_atomically(zip_path, zip_bytes(files))
    lines = [
        f"Wrote {zip_path}. It holds the solutions and the seed: upload it to Gradescope and nowhere else.",
        f"There, set the autograder's points to {assignment.max_score:g}, its memory to at least "
        f"{settings.memory_mb} MB and its timeout to at least {settings.minutes:g} minutes.",
    ]
    if any(exercise.extra for exercise in assignment.manifest.exercises):
        lines.append("Extra credit takes a score above those points, so do not cap the assignment's score there.")
    if course.seed == PUBLIC_SEED:
        lines.append("Notice: this course has the public seed. 'seqlab init DIR' makes one with a private seed.")
    return lines


def requirements(assignment: Assignment) -> dict[str, str]:
    """By package: what grading, the suites and the students' code may import, at the versions installed here."""
    own = [Requirement(line) for line in metadata.requires("seqlab") or []]
    own = [r for r in own if not r.marker or r.marker.evaluate({"extra": "", "sys_platform": "linux"})]
    course = [*assignment.manifest.requires, *assignment.manifest.allows, *_imported_by_suites(assignment)]
    wanted = {}
    for requirement in [*(r for r in own if r.name not in _ONLY_FOR_COURSES), *map(Requirement, course)]:
        name = canonicalize_name(requirement.name)
        try:
            wanted[str(name)] = f"{name}=={metadata.version(name).partition('+')[0]}"
        except metadata.PackageNotFoundError:
            wanted[str(name)] = f"{name}{requirement.specifier}"
    return wanted


def _imported_by_suites(assignment: Assignment) -> set[str]:
    """The installed packages that the tests import, directly or through the course's own modules."""
    root = assignment.course.root
    suites = [*assignment.public.glob("tests/**/*.py"), *assignment.secret.glob("hidden/**/*.py")]
    local = [*root.glob("*/common/*.py"), *assignment.public.glob("*.py"), *suites]
    names, read = set[str](), set[Path]()
    while unread := {*suites, *(path for path in local if path.stem in names)} - read:
        read |= unread
        names |= {top_of(found.module) for path in unread for found in find_imports(text_of(path.read_bytes()))}
    names -= {"seqcheck", "seqlab", *assignment.reference, *(path.stem for path in local)}
    providers = metadata.packages_distributions()
    return {package for name in names for package in providers.get(name, [])}
