"""A hand-in's files, which read alike on disk and inside a zip, and the walk that finds them within the limits."""

import io
import os
import re
import stat
import threading
import zipfile
import zlib
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import IO, Literal, NamedTuple

from seqcheck.core.text import one_line
from seqcheck.source.imports import LITTER, NOT_THEIRS
from seqlab.intake import limits
from seqlab.intake.limits import Allowance, Unreadable, within

CODE = re.compile(r"\.(py|ipynb)(\.txt|\.json)?$", re.IGNORECASE)  # Browsers and mail programs add the second part.
_ENDING = re.compile(r"(\.(py|ipynb|zip|md|txt|json))+$", re.IGNORECASE)
_COPY_MARK = re.compile(r"(?: ?\((\d{1,9})\)|-[0-9a-f-]{36}|[- ](\d{1,9})|[-_ ]*copy(\d{0,9}))$", re.IGNORECASE)
_LONGEST_NAME = 200


def stem(path: str) -> str:
    return CODE.sub("", path.rpartition("/")[2])


def original(path: str) -> tuple[str, int]:
    """The name, with no ending, that a file had before it was copied or uploaded again, and the number of the copy."""
    name = _ENDING.sub("", path.rpartition("/")[2][:_LONGEST_NAME]).strip()
    name = re.sub(r"(?i)^copy of ", "", name)
    numbers = []
    while mark := _COPY_MARK.search(name, 1):
        name = name[: mark.start()]
        numbers += [int(number) for number in mark.groups() if number]
    return name, numbers[0] if numbers else 0


Kind = Literal["file", "folder", "link", "special", "escape"]
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError, OSError)


@dataclass(frozen=True, slots=True)
class Upload:
    """One file as it was sent to an LMS that tells their order. Elsewhere all files have the blank one."""

    number: int = 0
    file: str = ""
    name_in_download: str = ""
    earlier_attempt: bool = False

    def replaces(self, other: "Upload") -> bool:
        """Whether this is the same file sent again, or part of a later attempt."""
        return self.number > other.number and (other.earlier_attempt or self._sent_as == other._sent_as)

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


_SHEET = re.compile(r"(?!readme).*\.md|.*answer.*\.txt", re.IGNORECASE)
DOCUMENT = re.compile(r"\.(pdf|docx?|odt|rtf|pages|heic|heif|tiff?)$", re.IGNORECASE)  # A marker has to open these.
PICTURE = re.compile(r"\.(png|jpe?g|gif|webp|bmp|svg)$", re.IGNORECASE)
_OTHER_ARCHIVE = re.compile(r"\.(tar|tgz|tar\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)
_REFUSED = {
    "link": "is a link, which is followed only to an unzipped file of the same hand-in",
    "special": "is not an ordinary file",
    "escape": "is a path that leads outside the archive",
}


class _Found(NamedTuple):
    node: Node
    upload: Upload  # That it came in.
    folder: str = ""
    depth: int = 0
    zips: int = 0  # How many it lies in.

    @property
    def path(self) -> str:
        return self.folder + one_line(self.node.name)


class Walk:
    def __init__(self, roots: list[Node]) -> None:
        self.roots = roots
        self.files: list[tuple[str, Node]] = []  # With their paths, the shallowest first.
        self.refused: list[str] = []
        self.unzipped: list[str] = []
        self.papers: list[tuple[str, Node]] = []  # They may hold written answers, but only a person can read them.
        self._names = self._archives = 0
        self._archive_bytes = Allowance("zips", limits.ARCHIVE_BYTES)
        self._index_bytes = Allowance("lists of zipped files", limits.ARCHIVE_INDEX_BYTES)
        waiting = deque(_Found(root, root.upload) for root in roots)
        while waiting:
            step = waiting.popleft()
            try:
                waiting += self._visit(step)
            except Unreadable as reason:
                self.refused.append(f"{step.path} {reason}.")

    def _visit(self, step: _Found) -> list[_Found]:
        """Note a file, or return what a folder or a zip holds."""
        node, zips = step.node, step.zips
        if node.kind == "link" and isinstance(node, DiskNode) and (target := node.followed(self.roots)):
            if target.kind == "folder":
                return []  # The walk reaches it by its own name.
            node = target
        if node.kind == "file" and node.name.lower().endswith(".zip"):
            node, zips = self._unzip(node, zips), zips + 1
            self.unzipped.append(step.path)
        if node.kind != "folder":
            self._note(step.path, replace(node, upload=step.upload))
            return []
        # The name of a hand-in's one folder or zip is the student's id, not a part of their paths.
        inside = "" if not step.depth and len(self.roots) == 1 else f"{step.path}/"
        return [_Found(child, step.upload, inside, step.depth + 1, zips) for child in self._list(node, step.depth)]

    def _note(self, path: str, node: Node) -> None:
        if node.kind != "file":
            raise Unreadable(_REFUSED[node.kind])
        if CODE.search(node.name) or _SHEET.fullmatch(path.rpartition("/")[2]):
            self.files.append((path, node))
        elif DOCUMENT.search(node.name) or PICTURE.search(node.name):
            self.papers.append((path, node))
        elif _OTHER_ARCHIVE.search(node.name):
            raise Unreadable("is an archive of a kind that is not read (use .zip)")

    def _list(self, folder: Node, depth: int) -> list[Node]:
        if depth > limits.FOLDER_DEPTH:
            raise Unreadable(f"is more than {limits.FOLDER_DEPTH} folders deep")
        children = folder.children(limits.NAMES - self._names)
        if self._names + len(children) > limits.NAMES:
            raise Unreadable(f"takes the hand-in past {limits.NAMES:,} files and folders")
        self._names += len(children)
        return [child for child in visible(children) if child.name not in NOT_THEIRS]

    def _unzip(self, node: Node, zips: int) -> Node:
        self._archives += 1
        if zips >= limits.ARCHIVE_DEPTH:
            raise Unreadable(f"is a zip inside {limits.ARCHIVE_DEPTH} others")
        if self._archives > limits.ARCHIVES:
            raise Unreadable(f"is one zip more than the {limits.ARCHIVES} that are opened")
        self._archive_bytes.spend(node.size)
        data = MeteredZip(node.read(limits.ARCHIVE_BYTES))
        data.index = self._index_bytes
        folder = open_zip(node.name, data)
        data.index = None
        if folder.escapes():
            raise Unreadable("holds a path that leads outside the archive")
        return folder
