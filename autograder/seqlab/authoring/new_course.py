"""`seqlab init`: a copy of the bundled course, with a private seed and a wheel of this tool for its workflows."""

import secrets
from pathlib import Path

from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, under, write_tree
from seqlab.core.package import WHEEL_NAME, tool_wheel
from seqlab.core.templates import template_files
from seqlab.course.folder import SEED_FILE, Course
from seqlab.course.settings import SETTINGS

SIDES = ("assignments", "solutions")
VENDOR = "vendor"


def init(folder: Path, more_settings: str = "") -> None:
    if folder.exists() and (
        not folder.is_dir() or any(path.name not in (".git", ".venv") for path in folder.iterdir())
    ):
        raise UserError(f"{folder} is not an empty folder. Choose a new one, so that nothing is overwritten.")
    course = course_files(Course.bundled().root)
    wheel = {f"{VENDOR}/{WHEEL_NAME}": tool_wheel(course)}
    settings = {SETTINGS: course[SETTINGS] + more_settings.encode()}
    write_tree(folder, template_files("course") | course | settings | wheel)
    (folder / SEED_FILE).touch(0o600)
    (folder / SEED_FILE).write_text(f"{secrets.token_hex(16)}\n")


def course_files(root: Path) -> dict[str, bytes]:
    """A course's settings, assignments and solutions, without its seed."""
    files = {SETTINGS: (root / SETTINGS).read_bytes()}
    for side in SIDES:
        files |= under(side, read_tree(root / side))
    files.pop(SEED_FILE, None)
    return files
