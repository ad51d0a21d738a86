"""Which of a student's own files their work imports. Local checks, `--pack` and grading all decide it here."""

import functools
import re
from collections import defaultdict, deque
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass

from seqcheck.source.imports import absolute_name, endings_of, find_imports, top_of
from seqcheck.source.program import Source

Parts = tuple[str, ...]
INIT = "__init__"
# What operating systems, editors and installers leave lying about, and the folders that are never a student's work.
LITTER = re.compile(
    r"\.(?!\.$).*|__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|(site|dist)-packages|node_modules|python3\.\d+",
    re.DOTALL,
)
NOT_THEIRS = ("tests", "seqcheck", "stand_ins", "venv")
_MOST_IMPORTS = 500  # Different ones of the student's own files, in one file.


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
