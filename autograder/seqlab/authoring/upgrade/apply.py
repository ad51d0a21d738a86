"""Writing an upgrade so that a crash loses nothing, and leaves nothing that would grade wrongly."""

import itertools
import json
import os
import shutil
import zipfile
from contextlib import suppress
from pathlib import Path

from seqcheck.core.manifest import MANIFEST
from seqlab.authoring.new_course import VENDOR, course_files
from seqlab.authoring.upgrade.proposal import DRAFTS, WORK, Fate, Proposal, wheel_files, wheels
from seqlab.core.errors import UserError
from seqlab.core.files import under, write_atomically, zip_bytes
from seqlab.core.package import BUNDLED, WHEEL_NAME, tool_files, tool_wheel
from seqlab.course.folder import Course

PENDING = f"{WORK}/pending.zip"
_INDEX = "index.json"
# An unknown key at the top of a manifest. Every version of seqlab refuses it, and quotes it.
_BAR = b"\"An upgrade was interrupted. Run 'seqlab upgrade' to finish it\" = true\n"


def wheel_changes(root: Path) -> dict[str, bytes | None]:
    """The installed version's wheel in place of any other. It is the origin of the next upgrade."""
    course, path = course_files(Course.bundled().root), root / VENDOR / WHEEL_NAME
    changes: dict[str, bytes | None] = {f"{VENDOR}/{other.name}": None for other in wheels(root) if other != path}
    packed = {name: content for name, content in wheel_files(path).items() if ".dist-info/" not in name}
    if packed != tool_files() | under(BUNDLED, course):
        changes[f"{VENDOR}/{WHEEL_NAME}"] = tool_wheel(course)
    return changes


def write_drafts(proposal: Proposal) -> None:
    """A draft that is already there may hold the instructor's work, and stays."""
    for name in proposal.named(Fate.CONFLICT):
        draft, path = proposal.decisions[name].content, proposal.draft_path(name)
        if draft is not None and not path.exists():
            _keep_from_git(proposal.root)
            write_atomically(path, draft)


def apply(root: Path, changes: dict[str, bytes | None]) -> Path:
    """Record all of the changes, then make them. Returns the backup."""
    written = {name: content for name, content in changes.items() if content is not None}
    index = {"format": 1, "written": list(written), "removed": sorted(changes.keys() - written.keys())}
    _keep_from_git(root)
    write_atomically(root / PENDING, zip_bytes(written | {_INDEX: json.dumps(index).encode()}))
    return finish(root)


def finish(root: Path) -> Path:
    """Make the recorded changes. It can be repeated, and until it ends no assignment loads."""
    written, removed = _read_pending(root / PENDING)
    backup = _back_up(root, [*written, *removed])
    for manifest in _manifests(root):
        _write(manifest, _BAR + _unbarred(manifest))
    for name in removed:
        _remove(root / name)
    for name, content in written.items():
        _write(root / name, _BAR + content if name.endswith(f"/{MANIFEST}") else content)
    for manifest in _manifests(root):
        _write(manifest, _unbarred(manifest))
    (root / PENDING).unlink()
    shutil.rmtree(root / DRAFTS, ignore_errors=True)
    return backup


def _read_pending(path: Path) -> tuple[dict[str, bytes], list[str]]:
    with suppress(zipfile.BadZipFile, KeyError, ValueError), zipfile.ZipFile(path) as archive:
        index = json.loads(archive.read(_INDEX))
        if index["format"] == 1:
            return {name: archive.read(name) for name in index["written"]}, index["removed"]
    raise UserError(f"{path} holds an unfinished upgrade that this seqlab cannot read. Use the version that began it.")


def _back_up(root: Path, names: list[str]) -> Path:
    paths = [path for path in [*(root / name for name in names), *(root / DRAFTS).rglob("*")] if path.is_file()]
    backup = next(path for n in itertools.count(1) if not (path := root / WORK / f"backup-{n}.zip").exists())
    write_atomically(backup, zip_bytes({path.relative_to(root).as_posix(): _unbarred(path) for path in paths}))
    return backup


def _manifests(root: Path) -> list[Path]:
    return sorted(root.glob(f"assignments/*/{MANIFEST}"))


def _unbarred(path: Path) -> bytes:
    return path.read_bytes().removeprefix(_BAR)


def _write(path: Path, content: bytes) -> None:
    mode = path.stat().st_mode if path.exists() else None
    write_atomically(path.resolve(), content)
    if mode is not None:
        path.chmod(mode)


def _remove(path: Path) -> None:
    """With the folders that it leaves empty, since an empty alternative would still count as one."""
    path.unlink(missing_ok=True)
    shutil.rmtree(path.parent / "__pycache__", ignore_errors=True)
    with suppress(OSError):
        os.removedirs(path.parent)


def _keep_from_git(root: Path) -> None:
    write_atomically(root / WORK / ".gitignore", "*\n")
