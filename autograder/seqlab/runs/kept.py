"""What the output keeps of a hand-in: its code as it was graded, ready to run, and its documents and pictures."""

import itertools
import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from seqcheck.source.program import Source
from seqlab.core.result import CODE, PAPERS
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
