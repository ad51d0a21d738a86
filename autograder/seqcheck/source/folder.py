"""Reading a handout's folder: its manifest, its given modules and the student's work."""

import os
import time
import zipfile
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import MANIFEST, Manifest, read_manifest
from seqcheck.source.imports import LITTER, NOT_THEIRS, Helpers, OwnFile, library_names
from seqcheck.source.program import Program, Source, notebook_source, text_of

ARCHIVE = "seqcheck/kit.zip"
GIVEN = "tests/given.txt"
PRELUDE = "tests/prelude.txt"
_MOST_NAMES = 20_000  # Of files and folders to look through, as in grading.
_POLL_SECONDS = 0.05
Stamps = dict[Path, tuple[int, int]]


def handout_file(folder: Path, name: str) -> Path | zipfile.Path:
    """A release packs the files that a student has no need to read into the kit's archive. A course has them loose."""
    if (folder / ARCHIVE).is_file() and (packed := zipfile.Path(folder / ARCHIVE) / name).exists():
        return packed
    return folder / name


def read_handout(folder: Path) -> Manifest:
    """The manifest of the handout in a folder."""
    if not (folder / MANIFEST).exists():
        raise Broken(f"There is no {MANIFEST} in {folder}. Run this in the handout's folder.")
    try:
        return read_manifest(folder)
    except (ValueError, KeyError, TypeError) as error:
        raise Broken(f"{MANIFEST} is damaged ({error}). Take it from the handout again.") from None


def read_sources(folder: Path | zipfile.Path) -> dict[str, Source]:
    entries: list[Path | zipfile.Path] = list(folder.iterdir()) if folder.is_dir() else []
    paths = [path for path in entries if path.suffix == ".py" and path.is_file()]  # An editor's lock is a dead link.
    return {path.stem: Source(str(path), text_of(path.read_bytes())) for path in sorted(paths, key=str)}


def read_notebook(path: Path) -> Source:
    try:
        return notebook_source(str(path), text_of(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise Broken(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def read_program(folder: Path, manifest: Manifest, work: list[Path], stand_ins: bool) -> Program:
    """The work in some folders, or in a notebook. Given modules are left for Python to import as usual."""
    modules = {name: file.source for name, file in read_work(folder, manifest, work).items()}
    return Program(modules, read_sources(handout_file(folder, "tests/stand_ins")) if stand_ins else {})


def read_work(folder: Path, manifest: Manifest, work: list[Path]) -> dict[str, OwnFile]:
    """The assignment's modules, those of earlier ones, and the helpers that they import. The first of `work` wins."""
    course = [*manifest.modules, *manifest.earlier]
    files: list[OwnFile] = []
    for path in work:
        if path.is_dir():
            files += _read_own_files(path)
        else:
            notebook = _with_prelude(read_notebook(path), folder)
            files += [OwnFile((), name, notebook) for name in manifest.modules]
    if not any(path.is_dir() for path in work):
        files += _read_own_files(folder)  # A notebook's helpers lie in the handout.
    beside = {file.name: file for file in reversed(files) if not file.folder}
    modules = {name: beside[name] for name in course if name in beside}
    reserved = {*course, *read_given_names(folder, manifest), *library_names(manifest), "conftest"}
    return modules | Helpers(files, reserved).used_by(list(modules.values()))


def walk_work(folder: Path) -> Iterator[Path]:
    """The files under a folder that could be a student's own, the shallowest first."""
    waiting, seen, names = deque([folder]), {folder.resolve()}, 0
    while waiting and names < _MOST_NAMES:
        with suppress(OSError):
            entries = sorted(os.scandir(waiting.popleft()), key=lambda entry: entry.name)
            names += len(entries)
            for entry in entries:
                if LITTER.fullmatch(entry.name) or entry.name in NOT_THEIRS:
                    continue
                path = Path(entry.path)
                if os.path.isfile(entry):  # noqa: PTH113 (False for any broken or endless link)
                    yield path
                elif os.path.isdir(entry) and path.resolve() not in seen and not (path / "pyvenv.cfg").exists():  # noqa: PTH112
                    seen.add(path.resolve())
                    waiting.append(path)


def last_saved(folder: Path, notebook: Path | None = None) -> Stamps:
    """When each file of the work was last written, and its size."""
    stamps = {}
    modules = [path for path in walk_work(folder) if path.suffix == ".py"]
    for path in [notebook, *modules] if notebook else modules:
        with suppress(OSError):  # Some editors remove a file as they save it.
            stamps[path] = path.stat().st_mtime_ns, path.stat().st_size
    return stamps


def wait_until(is_time: Callable[[], bool]) -> None:
    """Where a look takes long, as beside a large data set, it looks less often."""
    while True:
        start = time.monotonic()
        if is_time():
            return
        time.sleep(max(_POLL_SECONDS, 4 * (time.monotonic() - start)))


def _read_own_files(folder: Path) -> Iterator[OwnFile]:
    for path in walk_work(folder):
        if path.suffix == ".py" and os.access(path, os.R_OK):
            source = Source(str(path), text_of(path.read_bytes()))
            yield OwnFile(path.relative_to(folder).parts[:-1], path.stem, source)


def _with_prelude(notebook: Source, folder: Path) -> Source:
    """A notebook starts with the stubs' imports and constants, so that a deleted cell costs nothing."""
    path = handout_file(folder, PRELUDE)
    return Source(notebook.filename, text_of(path.read_bytes()) + notebook.text) if path.is_file() else notebook


def read_given_names(folder: Path, manifest: Manifest) -> list[str]:
    """A release lists the given modules, since a student's own helpers will lie beside them."""
    listing = handout_file(folder, GIVEN)
    names = text_of(listing.read_bytes()).split() if listing.exists() else [path.stem for path in folder.glob("*.py")]
    return [name for name in [*names, *manifest.common] if name not in [*manifest.modules, *manifest.earlier]]
