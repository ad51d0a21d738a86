"""Files and folders that read alike on disk and inside a zip."""

import io
import os
import re
import stat
import threading
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO, Literal

from seqcheck.source.helpers import LITTER
from seqlab.intake.limits import Allowance, Unreadable, within
from seqlab.intake.names import original

Kind = Literal["file", "folder", "link", "special", "escape"]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError, OSError)


@dataclass(frozen=True, slots=True)
class Upload:
    """One file as it was sent to an LMS that numbers them in order. Elsewhere all files have the blank one."""

    number: int = 0
    file: str = ""
    name_in_download: str = ""

    def replaces(self, other: "Upload") -> bool:
        """Whether this is the same file, sent again later."""
        return self.number > other.number and self._sent_as == other._sent_as

    @property
    def _sent_as(self) -> tuple[str, str]:
        return original(self.file)[0].casefold(), self.file.rpartition(".")[2].casefold()


@dataclass(frozen=True, slots=True)
class Node:
    name: str
    kind: Kind
    size: int
    upload: Upload = field(default=Upload(), kw_only=True)

    def children(self, most: int | None = None) -> "list[Node]":
        """What a folder holds, by name. Of a folder with more than `most` names, any `most` + 1."""
        raise NotImplementedError

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        raise NotImplementedError

    def read(self, limit: int) -> bytes:
        within(self.size, limit)
        with self.open() as file:
            return file.read(self.size)

    def named(self, name: str) -> "Node":
        return replace(self, name=name)


@dataclass(frozen=True, slots=True)
class DiskNode(Node):
    path: str

    @staticmethod
    def at(path: Path) -> "DiskNode":
        status = path.lstat()
        kinds: dict[int, Kind] = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
        return DiskNode(path.name, kinds.get(stat.S_IFMT(status.st_mode), "special"), status.st_size, str(path))

    def children(self, most: int | None = None) -> list[Node]:
        with _disk_errors(), os.scandir(self.path) as found:
            paths = sorted(entry.path for entry in islice(found, None if most is None else most + 1))
            return [DiskNode.at(Path(path)) for path in paths]

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _disk_errors(), Path(self.path).open("rb") as file:
            yield file

    def followed(self, roots: list[Node]) -> Node | None:
        """The file or folder that this link leads to, if that is part of the same hand-in."""
        if not os.path.exists(self.path):  # noqa: PTH110 (False for any broken or endless chain)
            return None
        target = Path(self.path).resolve()
        homes = [Path(root.path).resolve() for root in roots if isinstance(root, DiskNode) and root.kind == "folder"]
        return DiskNode.at(target).named(self.name) if any(map(target.is_relative_to, homes)) else None


@contextmanager
def _disk_errors() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Unreadable(f"cannot be opened ({error.strerror})") from None


@dataclass(frozen=True, slots=True)
class ZipNode(Node):
    archive: zipfile.ZipFile
    lock: threading.Lock  # Opening and closing members is not safe from several threads.
    members: list[tuple[str, zipfile.ZipInfo]]  # With their paths from here. For a file, itself.

    def children(self, most: int | None = None) -> list[Node]:
        found: list[Node] = []
        folders = defaultdict(list)
        for path, info in self.members:
            name, slash, rest = path.partition("/")
            if slash:
                folders[name].append((rest, info))
            elif name:
                kind: Kind = "link" if stat.S_ISLNK(info.external_attr >> 16) else "file"
                found.append(ZipNode(name, kind, info.file_size, self.archive, self.lock, [("", info)]))
        for name, members in folders.items():
            found.append(ZipNode(name, "escape" if name == ".." else "folder", 0, self.archive, self.lock, members))
        return sorted(found, key=lambda node: node.name)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        info = self.members[0][1]
        if info.flag_bits & 1:
            raise Unreadable("is locked with a password")
        # Python inflates the other methods without a bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise Unreadable("is compressed by a method other than deflate, the usual one")
        if info.compress_size > 2 * info.file_size + 1024:  # It could take any time to yield very little.
            raise Unreadable("is damaged")
        try:
            with self.lock, self.archive.open(info) as file:
                yield file
        except (*_DAMAGE, RuntimeError):
            raise Unreadable("is damaged") from None

    def escapes(self) -> bool:
        return any("/../" in f"/{path}/" or re.match(r"[/\\]|[A-Za-z]:", info.filename) for path, info in self.members)


def open_zip(name: str, source: Path | IO[bytes]) -> ZipNode:
    """The top folder of an archive."""
    try:
        try:
            archive = zipfile.ZipFile(source, metadata_encoding="utf-8")  # macOS writes it without saying so.
        except UnicodeDecodeError:
            archive = zipfile.ZipFile(source)
    except _DAMAGE:
        raise Unreadable("is damaged, or is not a zip archive") from None
    members = [(_tidy(info.filename), info) for info in archive.infolist()]
    return ZipNode(name, "folder", 0, archive, threading.Lock(), members)


def _tidy(path: str) -> str:
    return re.sub(r"/(?:\.?/)++", "/", "/" + path.replace("\\", "/"))[1:]


class MeteredZip(io.BytesIO):
    """An archive's bytes. zipfile fetches the list of names in one read, so the list can be refused before parsing."""

    index: Allowance | None = None

    def read(self, size: int | None = -1) -> bytes:
        data = super().read(size)
        if self.index and data.startswith(b"PK\1\2"):
            self.index.spend(len(data))
        return data


def visible(nodes: Iterable[Node]) -> list[Node]:
    """Without what operating systems, editors and installers leave lying about."""
    return [node for node in nodes if not LITTER.fullmatch(node.name)]
