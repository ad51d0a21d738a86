"""What a text imports, and what each import may mean: a library, a student's file, or nothing that they may use.

Local checks, `--pack` and grading all decide here which of a student's own files belong to their work.
"""

import functools
import re
import sys
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from seqcheck.core.manifest import Manifest, import_names, package_names
from seqcheck.source.blocks import bare_code, with_unix_lines
from seqcheck.source.program import Source

_ALWAYS_ALLOWED = ("typing_extensions", "seqcheck")
# Their modules are named like anyone's, as `sklearn.metrics` is, and no student's folder is named like them.
_WELL_KNOWN = ("jax", "keras", "matplotlib", "numpy", "pandas", "scipy", "sklearn", "tensorflow", "torch")
_IMPORT = re.compile(
    r"(?:^|[;:])[ \t]*+(?:from\b([\w. \t]*?)\b|from[ \t]*+([. \t]++))?import\b([^\n;]*+)", re.MULTILINE
)
_BY_NAME = re.compile(r"""\b(?:import_module|__import__)\(\s*+["']([\w.]++)["']""")
_FIRST_NAME = re.compile(r"(?:^|,)[ \t(]*+([\w.*]++)")
Parts = tuple[str, ...]
INIT = "__init__"
# What operating systems, editors and installers leave lying about, and the folders that are never a student's work.
LITTER = re.compile(
    r"\.(?!\.$).*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|(site|dist)-packages|node_modules|python3\.\d+",
    re.DOTALL,
)
NOT_THEIRS = ("tests", "seqcheck", "stand_ins", "venv")
_MOST_IMPORTS = 500  # Different ones of the student's own files, in one file.


class Import(NamedTuple):
    module: str  # Without the dots that lead a relative import.
    level: int  # How many of those there are.
    names: tuple[str, ...]  # What `from` takes. A plain `import` has none.


def find_imports(text: str) -> list[Import]:
    """Every import, those inside functions too, and `importlib.import_module` with a name that is written out."""
    found = [Import(module, 0, ()) for module in _BY_NAME.findall(text)]
    for match in _IMPORT.finditer(bare_code(with_unix_lines(text))):
        origin, names = "".join((match[1] or match[2] or "").split()), tuple(_FIRST_NAME.findall(match[3]))
        if origin:
            module = origin.lstrip(".")
            found.append(Import(module, len(origin) - len(module), names))
        else:
            found += [Import(module, 0, ()) for module in names]
    return list(dict.fromkeys(found))


def absolute_name(module: str, level: int, package: str) -> str:
    """What an import in `package` names. Above the student's packages lie their modules, with the name ""."""
    base = package.split(".")[: max(0, package.count(".") + 2 - level)] if level else []
    return ".".join(filter(None, [*base, module]))


def top_of(name: str) -> str:
    return name.partition(".")[0]


def parents_of(name: str) -> Iterator[str]:
    """`a.b.c` gives `a.b` and `a`."""
    while name := name.rpartition(".")[0]:
        yield name


def endings_of(name: str) -> list[str]:
    """`a.b.c` gives `b.c` and `c`: what it is called without the folders that an editor put before it."""
    parts = name.split(".")[-20:]
    return [".".join(parts[index:]) for index in range(1, len(parts))]


def library_names(manifest: Manifest) -> set[str]:
    """What student code may import besides its own files and the given ones."""
    return {*sys.stdlib_module_names, *import_names(manifest.libraries)}


@dataclass(frozen=True)
class ImportRules:
    manifest: Manifest
    libraries: Collection[str]
    own: Collection[str]  # The student's modules and packages, and the given modules.
    mentions: Callable[[str, str], bool]  # Whether one of `own` may define a name.

    def meaning(self, name: str, fromlist: Sequence[str], importer: str) -> str:
        """`from hw1.bio import f`, as an editor writes it from the folder above, means `bio` if that has an `f`."""
        foreign = (*_ALWAYS_ALLOWED, *_WELL_KNOWN, *package_names(self.manifest.experiment_requires))
        top = top_of(name)
        if not fromlist or name in self.own or top in self.libraries or top in foreign:
            return name
        for ending in endings_of(name):
            if ending in self.own and ending != importer and all(self._offers(ending, part) for part in fromlist):
                return ending
        return name

    def refusal(self, name: str) -> str | None:
        """Why a module cannot be imported, if it cannot."""
        top = top_of(name)
        if top in self.libraries or top in self.own or top in _ALWAYS_ALLOWED:
            return None
        if top in (*self.manifest.modules, *self.manifest.earlier):
            return f"{top}.py is not among your files"
        allowed = ", ".join(["the standard library", *self.manifest.libraries])
        refused = f"{top} cannot be used in this assignment, which allows {allowed}"
        return refused if top in _WELL_KNOWN else f"{refused}. If you wrote it yourself, it is not among your files"

    def _offers(self, module: str, name: str) -> bool:
        return name == "*" or f"{module}.{name}" in self.own or self.mentions(module, name)


@dataclass(frozen=True)
class OwnFile:
    folder: Parts
    name: str  # Without `.py`.
    source: Source
    preferred: bool = False  # Over any other of its name, however near.


@dataclass(frozen=True)
class _Unit:
    """What one top-level name can stand for: a module, or a folder with all the modules below it."""

    place: Parts  # It ends in that name.
    members: dict[str, OwnFile]  # By their names below it, such as ".util". Its own name there is "".
    is_folder: bool

    def has(self, below: str) -> bool:
        return below in self.members or any(name.startswith(f"{below}.") for name in self.members)

    def nearness(self, folder: Parts) -> tuple[int, ...]:
        """In one place the order is Python's: a package, a module, and then a folder without `__init__.py`."""
        return (
            any(file.preferred for file in self.members.values()),
            sum(self.place[:depth] == folder[:depth] for depth in range(1, len(self.place))),
            "" in self.members,
            -len(self.place),
            self.is_folder,
        )


class Helpers:
    """Of two `files` with one name in one folder, the first is used. No helper can have a `reserved` name."""

    def __init__(self, files: Iterable[OwnFile], reserved: Collection[str]) -> None:
        self._reserved = reserved
        self._units: dict[str, list[_Unit]] = defaultdict(list)
        for unit in _units_of(files):
            self._units[unit.place[-1]].append(unit)
        self._wanted = functools.cache(self._read_wanted)

    def used_by(self, work: Collection[OwnFile]) -> dict[str, OwnFile]:
        """By dotted name, what these files import, directly or not. A package comes whole."""
        homes = {file.folder[:depth] for file in work for depth in range(len(file.folder) + 1)}
        found: dict[str, OwnFile] = {}
        taken = set(self._reserved)
        waiting = deque((file, "") for file in work)
        while waiting:
            user, package = waiting.popleft()
            for meanings in self._wanted(user.source, package):
                if unit := self._locate(meanings, user.folder, homes, taken):
                    taken.add(unit.place[-1])
                    members = {unit.place[-1] + below: file for below, file in unit.members.items()}
                    found |= members
                    waiting += [(file, _package_of(name, file)) for name, file in members.items()]
        return found

    def _read_wanted(self, source: Source, package: str) -> list[Parts]:
        """For each import that could be of a helper, the names that it may mean, the likeliest first."""
        wanted: list[Parts] = []
        for module, level, names in find_imports(source.text):
            if name := absolute_name(module, level, package):
                wanted.append((name, *endings_of(name)) if names else (name,))
            else:
                wanted += [(name,) for name in names]
        possible = (meanings for meanings in wanted if any(top_of(name) in self._units for name in meanings))
        return list(dict.fromkeys(possible))[:_MOST_IMPORTS]

    def _locate(self, meanings: Parts, folder: Parts, homes: set[Parts], taken: set[str]) -> _Unit | None:
        """What an import adds. A folder round the work itself, as in `from hw1.bio import`, is the last resort."""
        round_the_work = []
        for name in meanings:
            top = top_of(name)
            if top in taken:
                return None
            units = [unit for unit in self._units.get(top, []) if unit.has(name.removeprefix(top))]
            if apart := [unit for unit in units if not (unit.is_folder and unit.place in homes)]:
                return max(apart, key=lambda unit: unit.nearness(folder))
            round_the_work += units
        return max(round_the_work, key=lambda unit: unit.nearness(folder), default=None)


def _units_of(files: Iterable[OwnFile]) -> Iterator[_Unit]:
    folders: dict[Parts, dict[str, OwnFile]] = defaultdict(dict)
    for file in files:
        place = file.folder if file.name == INIT else (*file.folder, file.name)
        if file.name != INIT:
            yield _Unit(place, {"": file}, is_folder=False)
        for depth in range(1, len(file.folder) + 1):
            if all(part.isidentifier() for part in place[depth:]):
                folders[place[:depth]].setdefault("".join(f".{part}" for part in place[depth:]), file)
    yield from (_Unit(place, members, is_folder=True) for place, members in folders.items())


def _package_of(name: str, file: OwnFile) -> str:
    return name if file.name == INIT else name.rpartition(".")[0]
