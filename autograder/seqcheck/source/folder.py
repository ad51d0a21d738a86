"""Reading a handout's folder: its manifest, its given modules and the student's work."""

from pathlib import Path

from seqcheck.core.errors import Broken
from seqcheck.core.manifest import MANIFEST, Manifest, read_manifest
from seqcheck.source.program import Program, Source, notebook_source, text_of

GIVEN = "tests/given.txt"


def read_handout(folder: Path) -> Manifest:
    """The manifest of the handout in a folder."""
    if not (folder / MANIFEST).exists():
        raise Broken(f"There is no {MANIFEST} in {folder}. Run this in the handout's folder.")
    try:
        return read_manifest(folder)
    except (ValueError, KeyError, TypeError) as error:
        raise Broken(f"{MANIFEST} is damaged ({error}). Take it from the handout again.") from None


def read_sources(folder: Path) -> dict[str, Source]:
    paths = [path for path in sorted(folder.glob("*.py")) if path.is_file()]  # An editor's lock is a dead link.
    return {path.stem: Source(str(path), text_of(path.read_bytes())) for path in paths}


def read_notebook(path: Path) -> Source:
    try:
        return notebook_source(str(path), text_of(path.read_bytes()))
    except (OSError, ValueError) as error:
        raise Broken(f"Cannot read {path}: {getattr(error, 'strerror', error)}.") from None


def read_program(folder: Path, manifest: Manifest, work: list[Path], stand_ins: bool) -> Program:
    """The work in some folders, or in a notebook. Given modules are left for Python to import as usual."""
    given = {*read_given_names(folder, manifest), "conftest"}
    modules: dict[str, Source] = {}
    for path in reversed(work):
        if path.is_dir():
            modules |= {name: source for name, source in read_sources(path).items() if name not in given}
        else:
            modules |= dict.fromkeys(manifest.modules, read_notebook(path))
    return Program(modules | (read_sources(folder / "tests" / "stand_ins") if stand_ins else {}))


def read_given_names(folder: Path, manifest: Manifest) -> list[str]:
    """A release lists the given modules, since a student's own helpers will lie beside them."""
    listing = folder / GIVEN
    names = listing.read_text("utf-8").split() if listing.exists() else [path.stem for path in folder.glob("*.py")]
    return [name for name in [*names, *manifest.common] if name not in [*manifest.modules, *manifest.earlier]]
