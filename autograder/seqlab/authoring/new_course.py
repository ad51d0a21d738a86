"""`seqlab init`: a copy of the bundled course, with a private seed and a wheel of this tool for its workflows."""

import base64
import hashlib
import importlib.metadata
import secrets
from pathlib import Path

from seqlab import __version__
from seqlab.core.errors import UserError
from seqlab.core.files import read_tree, under, write_tree, zip_bytes
from seqlab.core.package import tool_files
from seqlab.core.templates import template_files
from seqlab.course.folder import SEED_FILE, Course
from seqlab.course.settings import SETTINGS


def init(folder: Path, more_settings: str = "") -> None:
    if folder.exists() and (
        not folder.is_dir() or any(path.name not in (".git", ".venv") for path in folder.iterdir())
    ):
        raise UserError(f"{folder} is not an empty folder. Choose a new one, so that nothing is overwritten.")
    source = Course.bundled().root
    course = {SETTINGS: (source / SETTINGS).read_bytes()}
    for side in ("assignments", "solutions"):
        course |= under(side, read_tree(source / side))
    course.pop(SEED_FILE, None)
    wheel = {f"vendor/seqlab-{__version__}-py3-none-any.whl": _wheel(course)}
    settings = {SETTINGS: course[SETTINGS] + more_settings.encode()}
    write_tree(folder, template_files("course") | course | settings | wheel)
    (folder / SEED_FILE).touch(0o600)
    (folder / SEED_FILE).write_text(f"{secrets.token_hex(16)}\n")


def _wheel(course: dict[str, bytes]) -> bytes:
    """The running tool, packed again. It is in no package index, and the course's CI must grade with this version."""
    info, package = f"seqlab-{__version__}.dist-info", importlib.metadata.distribution("seqlab")
    files = tool_files() | under("seqlab/bundled", course)
    files |= {f"{info}/{name}": (package.read_text(name) or "").encode() for name in ("METADATA", "entry_points.txt")}
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nGenerator: seqlab\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [
        f"{name},sha256={base64.urlsafe_b64encode(hashlib.sha256(data).digest()).decode().rstrip('=')},{len(data)}\n"
        for name, data in files.items()
    ]
    return zip_bytes(files | {f"{info}/RECORD": "".join([*record, f"{info}/RECORD,,\n"]).encode()})
