"""A student's code as numbered lines: a whole file, or the part of it that a failure is about."""

import functools
import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from seqcheck.core.text import shorten, spell_out
from seqcheck.source.blocks import CELL, bare_code, with_unix_lines
from seqlab.core.exercise_result import Location
from seqlab.intake.submission import Submission

Code = Mapping[str, str]  # The text of each file, by its name as handed in.

_LONGEST_LINE = 400
_WHOLE, _AROUND = 30, 6  # A function of more lines than the first is cut to this many around each marked line.
_LONGEST_DEFINITION = 120
_LONGEST_FILE = 3000
_CELL_HEAD = re.compile(rf"{CELL}(\d{{1,9}})")
_FUNCTION = re.compile(r"\s*(async\s+)?def\s")
_LONE_STRING = re.compile(r"""\s*[rR]?["']\s*""")


class CodeLine(NamedTuple):
    number: int | None  # Within the cell, in a notebook. None for a remark that stands between lines.
    text: str
    marked: bool = False


@dataclass(frozen=True)
class Excerpt:
    place: str
    lines: list[CodeLine]


_GAP = CodeLine(None, "...")


class CodeFile:
    """One file. An `index` counts all its lines from 0, while a student counts from 1, and afresh in each cell."""

    def __init__(self, name: str, text: str) -> None:
        self.name, self.text = name, spell_out(with_unix_lines(text), keep="\n\t")
        self.rows = self.text.rstrip("\n").split("\n")
        self.heads: dict[int, int] = {}  # Each cell's number, by the index of its head.
        if name.lower().endswith(".ipynb"):
            self.heads = {i: int(head[1]) for i, row in enumerate(self.rows) if (head := _CELL_HEAD.fullmatch(row))}

    def whole(self, locations: Collection[Location]) -> list[CodeLine]:
        marked = {index for location in locations for index in self._indexes(location)}
        lines, head = [], -1
        for index, row in enumerate(self.rows[:_LONGEST_FILE]):
            if index in self.heads:
                head = index
                lines.append(CodeLine(None, f"Cell {self.heads[index]}"))
            else:
                lines.append(CodeLine(index - head, shorten(row, _LONGEST_LINE), index in marked))
        return lines + [CodeLine(None, "The rest is not shown.")] * (len(self.rows) > _LONGEST_FILE)

    def around(self, location: Location) -> Excerpt | None:
        """The marked lines, in the functions that hold them."""
        marked, shown = self._indexes(location), set[int]()
        for index in marked:
            first, last = self._function_at(index)
            body = self._without_docstrings(first, last)
            shown |= {first, index, *(i for i in body if len(body) <= _WHOLE or abs(i - index) <= _AROUND)}
        return self._excerpt(sorted(shown), marked) if marked else None

    def definition(self, name: str) -> Excerpt | None:
        """The last function or class of that name."""
        head = re.compile(rf"(?:async\s+)?(?:def|class)\s+{re.escape(name)}\b")
        starts = [index for index, row in enumerate(self.rows) if head.match(row)]
        if not starts:
            return None
        body = self._without_docstrings(starts[-1], self._end_of(starts[-1]))
        return self._excerpt(body[:_LONGEST_DEFINITION], [], cut=len(body) > _LONGEST_DEFINITION)

    def _indexes(self, location: Location) -> list[int]:
        head = next((index for index, cell in self.heads.items() if cell == location.cell), -1)
        if location.file != self.name or (location.cell is not None and head < 0):
            return []
        return [head + line for line in location.lines if 0 <= head + line < len(self.rows)]

    def _head_above(self, index: int) -> int:
        return max((head for head in self.heads if head <= index), default=-1)

    @functools.cached_property
    def _statements(self) -> dict[range, str]:
        """The bare code of each logical line, by the indexes that it takes up."""
        found, index, offset = {}, 0, 0
        for code in bare_code(self.text).split("\n"):
            following = index + self.text.count("\n", offset, offset + len(code)) + 1
            if code.strip()[:1] not in ("", "#"):
                found[range(index, following)] = code
            index, offset = following, offset + len(code) + 1
        return found

    def _function_at(self, index: int) -> tuple[int, int]:
        """The first and last index of the innermost function there, or else of a few lines on each side."""
        head, depth = self._head_above(index), len(self.rows[index]) + 1
        for rows, code in reversed(self._statements.items()):
            if head < rows.start <= index and _indent(code) < depth:
                depth = _indent(code)
                if _FUNCTION.match(code):
                    return rows.start, max(index, self._end_of(rows.start))
        return max(head + 1, index - 2), min(self._end_of_cell(index), index + 2)

    def _end_of_cell(self, index: int) -> int:
        return min((head for head in self.heads if head > index), default=len(self.rows)) - 1

    def _end_of(self, start: int) -> int:
        depth, end = _indent(self.rows[start]), self._end_of_cell(start)
        following = (
            r.start for r, code in self._statements.items() if start < r.start <= end and _indent(code) <= depth
        )
        last = next(following, end + 1) - 1
        while last > start and self.rows[last].strip()[:1] in ("", "#"):
            last -= 1
        return last

    def _without_docstrings(self, first: int, last: int) -> list[int]:
        """One of a single line stays, since a gap in its place would save nothing."""
        strings = (rows for rows, code in self._statements.items() if len(rows) > 1 and _LONE_STRING.fullmatch(code))
        left_out = {index for rows in strings if rows.start > first for index in rows}
        return [index for index in range(first, last + 1) if index not in left_out]

    def _excerpt(self, shown: list[int], marked: list[int], cut: bool = False) -> Excerpt:
        head = self._head_above(shown[0])
        margin = min((_indent(self.rows[index]) for index in shown if self.rows[index].strip()), default=0)
        lines = []
        for before, index in zip([shown[0] - 1, *shown], shown):
            lines += [_GAP] * (index > before + 1)
            lines.append(CodeLine(index - head, shorten(self.rows[index][margin:], _LONGEST_LINE), index in marked))
        return Excerpt(place_name(self.name, self.heads.get(head)), lines + [_GAP] * cut)


_read = functools.lru_cache(16)(CodeFile)


class Listings:
    """All the files of one hand-in. Each is read only when it is needed, and once for all its pages."""

    def __init__(self, code: Code | None = None) -> None:
        self.code = code or {}

    def file(self, name: str) -> CodeFile:
        return _read(name, self.code[name])

    def around(self, location: Location | None) -> Excerpt | None:
        return self.file(location.file).around(location) if location and location.file in self.code else None

    def definitions(self, name: str) -> list[Excerpt]:
        found = (self.file(file).definition(name) for file, text in self.code.items() if name in text)
        return list(filter(None, found))


def code_of(submission: Submission) -> Code:
    return {source.filename: source.text for source in submission.modules.values()}


def place_name(file: str, cell: int | None) -> str:
    return spell_out(file) + ("" if cell is None else f", cell {cell}")


def _indent(row: str) -> int:
    return len(row) - len(row.lstrip())
