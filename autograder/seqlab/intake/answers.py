"""What a marker is given of a hand-in: the written answers, their pictures, and the documents that may hold more.

Pictures and documents are kept as they are, and never parsed.
"""

import base64
import hashlib
import re
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePosixPath

from seqcheck.core.manifest import Written
from seqcheck.source.answers import Cell, read_answers, replace_pictures, sections
from seqlab.intake import limits
from seqlab.intake.documents import Document
from seqlab.intake.files import DOCUMENT, PICTURE, Node, original, stem
from seqlab.intake.limits import Allowance, Unreadable
from seqlab.intake.submission import Submission

_HEADER_BYTES = 1024  # Readers look this far for the mark of a PDF.
_PICTURE_STARTS = {"png": b"\x89PNG", "jpg": b"\xff\xd8\xff", "gif": b"GIF8", "webp": b"RIFF....WEBP", "bmp": b"BM"}
_INLINE = re.compile(r"data:image/[\w+.-]+;base64,(.*)", re.DOTALL)
# Google Docs writes `![][image1]`, and the picture at the end of the file.
_DEFINITION = re.compile(r"(?m)^\[([^\]\n]{1,100})\]: *<?(data:image/[^\s>]++)>? *$")
_REFERENCE = re.compile(r"(!\[[^\[\]\n]{0,200}+\])\[([^\[\]\n]{1,100}+)\]")


def add_answers(
    submission: Submission, documents: list[Document], questions: list[Written], files: list[tuple[str, Node]]
) -> None:
    """Take each answer from the likeliest document that has one. `files` are the hand-in's PDFs, photos and such."""
    papers = _Papers(files)
    documents = [replace(d, cells=[papers.with_named_pictures(cell) for cell in d.cells]) for d in documents]
    found = {document.path: read_answers(document.cells, questions) for document in documents}
    answering = [document for document in documents if found[document.path]]

    def rank(document: Document) -> tuple[int, ...]:
        replaced = any(other.upload.replaces(document.upload) for other in answering)
        return document.preferred, not replaced, len(found[document.path]), document.upload.number

    answering = sorted(answering, key=rank, reverse=True)
    for question in questions:
        if having := [document for document in answering if question.name in found[document.path]]:
            current = [document for document in having if not document.upload.earlier_attempt] or having[:1]
            _add_answer(submission, question.name, {d.path: found[d.path][question.name] for d in current}, papers)
    missing = [question.name for question in questions if question.name not in submission.answers]
    for document in documents:
        if is_garbled := any("\ufffd" in text for text in found[document.path].values()):
            garbled = f"{document.path} was not saved as UTF-8, so some of its characters show as \ufffd."
            submission.tell_and_flag(garbled)
        lacks_headings = missing and "answer" in stem(document.path).lower() and not sections(document.cells, missing)
        if document.content and (is_garbled or lacks_headings):
            papers.keep_document(document.path, document.content)
    papers.keep_other_files(with_pictures=bool(questions))
    submission.papers = papers.kept
    submission.papers_digest = " ".join(f"{path} {_digest(content)}" for path, content in papers.kept.items())
    submission.flags += papers.left_out[:10] if questions else []


def _add_answer(submission: Submission, name: str, versions: dict[str, str], papers: "_Papers") -> None:
    """`versions` has the text by path, and the one to show first."""
    path, text = next(iter(versions.items()))
    if others := [other for other, version in versions.items() if version.split() != text.split()]:
        submission.flags.append(f"{path} and {others[0]} answer '{name}' differently. The first is shown.")
    if len(text) > limits.ANSWER_CHARACTERS:
        submission.flags.append(f"The answer to '{name}' in {path} is too long to show whole.")
    text = text[: limits.ANSWER_CHARACTERS].encode(errors="replace").decode()
    submission.answers[name] = replace_pictures(text, lambda target: papers.keep_picture_in(path, target))


class _Papers:
    """The files that are kept for the marker, within the limits. One that an answer shows is named for its content."""

    def __init__(self, files: list[tuple[str, Node]]) -> None:
        self.kept: dict[str, bytes] = {}
        self.left_out: list[str] = []  # Why, for each.
        self._files = dict(files)
        self._by_first_name: dict[str, list[str]] = {}
        for path in filter(PICTURE.search, self._files):
            self._by_first_name.setdefault(_first_name(path), []).append(path)
        self._shown: dict[str, str | None] = {}  # The kept name of each file that an answer shows.
        self._embedded: dict[str, bytes] = {}
        self._documents = Allowance("documents", limits.PAPER_BYTES, limits.PAPERS)
        self._pictures = Allowance("pictures", limits.PICTURE_BYTES, limits.PICTURES)

    def with_named_pictures(self, cell: Cell) -> Cell:
        """A cell in which a short name stands for each picture that the notebook or the sheet itself holds."""

        def name(target: str) -> str | None:
            if (encoded := _encoded_picture(target, cell)) is None:
                return None
            with suppress(ValueError):
                content = base64.b64decode(encoded)
                self._embedded[short := _name_of(content)] = content
                return short
            return None

        if cell.is_code:
            return cell
        pictures = dict(_DEFINITION.findall(cell.text))
        names = {label: name(target) for label, target in pictures.items()}
        text = _REFERENCE.sub(lambda m: f"{m[1]}({names[m[2]]})" if names.get(m[2]) else m[0], cell.text)
        return cell._replace(text=replace_pictures(_DEFINITION.sub("", text), name))

    def keep_picture_in(self, document: str, target: str) -> str | None:
        """Keep a picture that an answer shows, and return its name among the papers."""
        path = target if target in self._embedded else self._file_meant(document, target)
        if path is None:
            self.left_out.append(f"{document} shows the picture {target[:100]}, which is not in the hand-in.")
        elif path not in self._shown:
            content = self._take(path, self._files.get(path) or self._embedded[path], self._pictures)
            self._shown[path] = _name_of(content) if content else None
            if content:
                self.kept[_name_of(content)] = content
        return self._shown.get(path or "")

    def keep_document(self, path: str, file: bytes | Node) -> None:
        if (content := self._take(path, file, self._documents)) is not None:
            self.kept[path] = content

    def keep_other_files(self, with_pictures: bool) -> None:
        """But for those of an earlier attempt that were sent again."""
        latest = {path.rpartition("/")[2]: node for path, node in reversed(self._files.items())}
        for path, node in self._files.items():
            if node.upload.earlier_attempt and latest[path.rpartition("/")[2]].upload.number > node.upload.number:
                continue
            if PurePosixPath(path).match("pictures/*.svg"):  # The handout's own, where a whole folder was handed in.
                continue
            if DOCUMENT.search(path):
                self.keep_document(path, node)
            elif with_pictures and path not in self._shown and (content := self._take(path, node, self._pictures)):
                self.kept[path] = content

    def _take(self, path: str, file: bytes | Node, allowance: Allowance) -> bytes | None:
        """A file's content, if there is room for it and it is what it is said to be."""
        try:
            allowance.spend(file.size if isinstance(file, Node) else len(file))
            content = file.read(allowance.limit) if isinstance(file, Node) else file
            if allowance is self._pictures and not _picture_ending(content):
                raise Unreadable("is not a PNG, JPEG, GIF, WebP or BMP picture")
            if path.lower().endswith(".pdf") and b"%PDF-" not in content[:_HEADER_BYTES]:
                raise Unreadable("is not a PDF")
        except Unreadable as reason:
            self.left_out.append(f"Not shown to markers: {path} {reason}.")
            return None
        return content

    def _file_meant(self, document: str, target: str) -> str | None:
        """By its path from the document, or else by its name alone: an LMS keeps no folders, and numbers copies."""
        target = target.replace("\\", "/").removeprefix("./")
        beside = f"{document.rpartition('/')[0]}/{target}".lstrip("/")
        if beside in self._files:
            return beside
        namesakes = self._by_first_name.get(_first_name(target), [])[:100]
        exact = [path for path in namesakes if path.rpartition("/")[2] == target.rpartition("/")[2]]
        return next((found[0] for found in (exact, namesakes) if len(found) == 1), None)


def _encoded_picture(target: str, cell: Cell) -> str | None:
    """The base64 of a picture that is part of the text, as in Colab, or attached to the cell, as in Jupyter."""
    if inline := _INLINE.fullmatch(target):
        return inline[1]
    with suppress(AttributeError, KeyError, StopIteration, TypeError):  # The notebook's JSON may have any shape.
        return "".join(next(iter(cell.attachments[target.removeprefix("attachment:")].values())))
    return None


def _picture_ending(content: bytes) -> str | None:
    """Of the kinds that every browser shows, and that can hold no script."""
    return next((ending for ending, start in _PICTURE_STARTS.items() if re.match(start, content, re.DOTALL)), None)


def _first_name(path: str) -> str:
    return original(PICTURE.sub("", path))[0].casefold()


def _name_of(picture: bytes) -> str:
    return f"picture-{_digest(picture)[:12]}.{_picture_ending(picture) or 'unknown'}"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
