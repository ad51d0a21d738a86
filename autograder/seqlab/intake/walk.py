"""Finding the files of one hand-in that could matter, through folders and zips, within the limits."""

import re
from collections import deque
from dataclasses import replace
from typing import NamedTuple

from seqcheck.core.text import one_line
from seqcheck.source.helpers import NOT_THEIRS
from seqlab.intake import limits
from seqlab.intake.limits import Allowance, Unreadable
from seqlab.intake.names import CODE
from seqlab.intake.nodes import DiskNode, MeteredZip, Node, Upload, open_zip, visible

_SHEET = re.compile(r"(?!readme).*\.md|.*answer.*\.txt", re.IGNORECASE)
_PAPER = re.compile(r"\.(pdf|docx?|odt|rtf|pages)$", re.IGNORECASE)
_OTHER_ARCHIVE = re.compile(r"\.(tar|tgz|tar\.(gz|bz2|xz)|rar|7z)$", re.IGNORECASE)
_REFUSED = {
    "link": "is a link, which is followed only to an unzipped file of the same hand-in",
    "special": "is not an ordinary file",
    "escape": "is a path that leads outside the archive",
}


class _Step(NamedTuple):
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
        waiting = deque(_Step(root, root.upload) for root in roots)
        while waiting:
            step = waiting.popleft()
            try:
                waiting += self._visit(step)
            except Unreadable as reason:
                self.refused.append(f"{step.path} {reason}.")

    def _visit(self, step: _Step) -> list[_Step]:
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
        return [_Step(child, step.upload, inside, step.depth + 1, zips) for child in self._list(node, step.depth)]

    def _note(self, path: str, node: Node) -> None:
        if node.kind != "file":
            raise Unreadable(_REFUSED[node.kind])
        if CODE.search(node.name) or _SHEET.fullmatch(path.rpartition("/")[2]):
            self.files.append((path, node))
        elif _PAPER.search(node.name):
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
