"""What a student's folder keeps of a hand-in: its code, ready to run, its documents and pictures, and its history."""

import itertools
import re
import shutil
from collections import defaultdict
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from seqcheck.source.program import Source
from seqlab.core.files import write_atomically, write_tree
from seqlab.core.result import CODE, HISTORY, PAPERS, RESULT, Result
from seqlab.intake.entries import folded, safe_id

_POINTER = '''"""Written by seqlab, so that this name imports the file that was handed in."""

import importlib
import sys

sys.modules[__name__] = importlib.import_module({name!a})
'''


@dataclass
class Kept:
    """Paths are relative to the student's folder."""

    files: dict[str, bytes] = field(default_factory=dict)
    code: dict[str, str] = field(default_factory=dict)  # The path of each source, by its name as handed in.
    papers: list[str] = field(default_factory=list)

    def add_code(self, modules: Mapping[str, Source], assigned: Collection[str]) -> None:
        """A helper goes where its import looks. An `assigned` module keeps the name that it was handed in under."""
        names_of: dict[Source, list[str]] = defaultdict(list)
        for name, source in modules.items():
            names_of[source].append(name)
        paths = {name: _import_path(name, modules) for name in modules}
        for source, names in names_of.items():
            stem = re.sub(r"(?i)(\.(py|ipynb|txt))+$", "", _last_part(source.filename)).replace(".", "_")
            own = next((name for name in names if folded(name) == folded(stem) or name not in assigned), None)
            path = paths[own] if own else self._free(f"{CODE}/{stem or '_'}", ".py", paths.values())
            self.files[path], self.code[source.filename] = source.text.encode(errors="replace"), path
            pointer = _POINTER.format(name=own or path.removeprefix(f"{CODE}/").removesuffix(".py"))
            self.files |= {paths[name]: pointer.encode() for name in names if name != own}

    def add_papers(self, papers: Mapping[str, bytes]) -> None:
        """Intake has held them to its limits."""
        for name, content in papers.items():
            stem, _, ending = name.rpartition(".")
            path = self._free(f"{PAPERS}/{_last_part(stem)}", f".{ending.lower()}")
            self.files[path] = content
            self.papers.append(path)

    def _free(self, stem: str, suffix: str, reserved: Collection[str] = ()) -> str:
        taken = {folded(path) for path in (*self.files, *reserved)}
        numbered = (f"{stem}_{number}{suffix}" for number in itertools.count(2))
        return next(path for path in itertools.chain([stem + suffix], numbered) if folded(path) not in taken)


def _last_part(path: str) -> str:
    return safe_id(path.rpartition("/")[2])


def _import_path(name: str, modules: Mapping[str, Source]) -> str:
    is_package = modules[name].filename.endswith("__init__.py") or any(m.startswith(f"{name}.") for m in modules)
    return "/".join([CODE, *map(safe_id, name.split("."))]) + ("/__init__.py" if is_package else ".py")


def kept_files(folder: Path) -> dict[str, bytes]:
    """The code and papers that are kept for a student, without what running the code has cached."""
    paths = [path for name in (CODE, PAPERS) for path in (folder / name).rglob("*") if path.is_file()]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths if path.suffix != ".pyc"}


def replace_hand_in(folder: Path, stored: Result | None, key: str, files: dict[str, bytes]) -> None:
    """Make room for a result with this key, and keep these files. The earlier result and files go to the history."""
    is_outdated = (folder / RESULT).exists() and (
        stored is None or (stored.has_score and (not key or stored.key != key))
    )
    before = kept_files(folder)
    if is_outdated or any(files.get(name) != content for name, content in before.items()):
        history = folder / HISTORY
        taken = {path.stem for path in history.glob("*")}
        number = next(n for n in itertools.count(1) if {f"files-{n}", f"result-{n}"}.isdisjoint(taken))
        if before != files:
            write_tree(history / f"files-{number}", before)
        if is_outdated:
            write_atomically(history / f"result-{number}.json", (folder / RESULT).read_bytes())
    if before != files:
        for name in (CODE, PAPERS):
            with suppress(FileNotFoundError):
                shutil.rmtree(folder / name)
        write_tree(folder, files)
