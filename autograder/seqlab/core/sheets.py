"""Tables as spreadsheets save them: CSV files and .xlsx workbooks."""

import csv
import functools
import io
import json
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from seqlab.core.errors import UserError

_SEPARATORS = ",;\t|"
_TITLE_ROWS = 30
_LAST_ACCENT = "\u036f"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")  # A zip, and the older .xls.
_SPACES = str.maketrans("\u00a0\u2007\u202f", "   ", "\u200b\u2060\ufeff")  # No-break ones, and those with no width.
IsHeader = Callable[[set[str]], bool]


class NoHeader(UserError):
    """The file is not the kind of table that was wanted."""


@dataclass
class Row:
    line: int
    cells: list[str]
    text: str  # As it stands in the file, with its line end. A workbook's row is given as CSV.


@dataclass
class Sheet:
    path: Path
    separator: str
    header: list[str]
    rows: list[Row]  # Those below the header that hold a letter or digit, each at least as long as it.
    everything: list[Row]
    encoding: str

    def column(self, *names: str) -> int | None:
        """The column with the first of these headings, compared as by `squash`."""
        headings = [squash(heading) for heading in self.header]
        for name in map(squash, names):
            if headings.count(name) > 1:
                raise UserError(f"{self.path} has two columns headed '{self.header[headings.index(name)]}'.")
            if name in headings:
                return headings.index(name)
        return None

    def records(self, headings: Mapping[str, Sequence[str]]) -> dict[int, dict[str, str]]:
        """Each row by its line, with a cell for every key of `headings`. That of a missing column is empty."""
        columns = {key: self.column(*names) for key, names in headings.items()}
        return {
            row.line: {key: "" if column is None else row.cells[column] for key, column in columns.items()}
            for row in self.rows
        }

    def put(self, row: Row, column: int, value: str) -> None:
        """Change one cell, and not a byte beside it."""
        cell = rf'(?: *"(?:[^"]|"")*"|[^{self.separator}\r\n]*)'
        body = row.text.rstrip("\r\n")
        pattern = re.compile(rf"(?>{cell}[{self.separator}]){{{column}}}({cell})")
        padded = body
        while not (match := pattern.match(padded)):
            padded += self.separator
        needs_quotes = match[1].startswith('"') or any(sign in value for sign in f'{self.separator}"\r\n')
        quoted = '"' + value.replace('"', '""') + '"' if needs_quotes else value
        row.cells[column] = value
        row.text = padded[: match.start(1)] + quoted + padded[match.end(1) :] + row.text[len(body) :]

    def content(self) -> bytes:
        return "".join(row.text for row in self.everything).encode(self.encoding)


@functools.lru_cache(8192)
def squash(text: str) -> str:
    """Letters and digits only, without case or accents. The vowel signs of scripts such as Hindi's count as letters."""
    apart = unicodedata.normalize("NFKD", text.casefold())
    return "".join(c for c in apart if c.isalnum() or (c > _LAST_ACCENT and unicodedata.category(c) in ("Mn", "Mc")))


def read_sheet(path: Path, is_header: IsHeader, wanted: str) -> Sheet:
    """Read a table. Its header is the first row whose squashed cells pass `is_header`, with any separator."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise UserError(f"{path} cannot be read: {error.strerror}.") from None
    is_workbook = content.startswith(_WORKBOOK_STARTS)
    find = _table_in_workbook if is_workbook else _table_in_text
    if not (found := find(path, content, is_header)):
        raise NoHeader(f"{path} needs a header row with {wanted}.")
    separator, everything, start = found
    header, *below = everything[start:]
    width = max(index for index, cell in enumerate(header.cells, 1) if cell)
    rows = [row for row in below if any(map(squash, row.cells)) and row.cells != header.cells]
    for row in rows:
        if any(row.cells[len(header.cells) :]):
            raise UserError(
                f"{path}, line {row.line}: there are more cells than headings. Quote any text with a '{separator}'."
            )
        row.cells += [""] * (width - len(row.cells))
    encoding = "utf-8" if is_workbook else json.detect_encoding(content)
    return Sheet(path, separator, header.cells[:width], rows, everything, encoding)


def _table_in_text(path: Path, content: bytes, is_header: IsHeader) -> tuple[str, list[Row], int] | None:
    """The separator, all the rows, and the index of the header."""
    try:
        text = content.decode(json.detect_encoding(content))  # UTF-16 too, as Blackboard and Excel write it.
    except UnicodeDecodeError:
        raise UserError(f"{path} is not UTF-8 text. Save it as 'CSV UTF-8' or as .xlsx.") from None
    found = []
    for separator in _SEPARATORS:
        for index, row in enumerate(islice(_rows(path, text, separator, strict=False), _TITLE_ROWS)):
            if is_header(set(map(squash, row.cells))):
                found.append((sum(map(bool, row.cells)) > 1, -index, len(row.cells), separator == ",", separator))
    if not found:
        return None
    _, index, _, _, separator = max(found)
    return separator, list(_rows(path, text, separator, strict=True)), -index


def _table_in_workbook(path: Path, content: bytes, is_header: IsHeader) -> tuple[str, list[Row], int] | None:
    from seqlab.core.workbooks import read_workbook  # openpyxl is slow to import.

    tables = {}
    for title, rows in read_workbook(path, content).items():
        headers = [index for index, cells in enumerate(rows[:_TITLE_ROWS]) if is_header(set(map(squash, cells)))]
        if headers:
            tables[title] = rows, max(headers, key=lambda index: sum(map(bool, rows[index])) > 1)
    if len(tables) > 1:
        raise UserError(
            f"{path} has such a table on several sheets: {', '.join(tables)}. Join them, or hide all but one."
        )
    if not tables:
        return None
    ((rows, start),) = tables.values()
    width = max(map(len, rows))
    padded = (cells + [""] * (width - len(cells)) for cells in rows)
    return ",", [Row(line, _as_seen(cells), csv_text([cells])) for line, cells in enumerate(padded, 1)], start


def _as_seen(cells: list[str]) -> list[str]:
    """Without the odd spaces that come with text which is copied from a page."""
    return [cell.translate(_SPACES).strip() for cell in cells]


def _rows(path: Path, text: str, separator: str, strict: bool) -> Iterator[Row]:
    lines = io.StringIO(text, newline="").readlines()
    unmarked = (line.removeprefix("\ufeff") for line in lines)  # Joined files have a mark inside.
    reader = csv.reader(unmarked, delimiter=separator, skipinitialspace=True, strict=strict)
    start = 0
    try:
        for cells in reader:
            yield Row(start + 1, _as_seen(cells), "".join(lines[start : reader.line_num]))
            start = reader.line_num
    except csv.Error as error:
        if strict:
            raise UserError(f"{path}, line {start + 1}: check the quotation marks ({error}).") from None


def read_number(text: str) -> float:
    """A number of points, with either decimal mark. None is so large as to need a mark for thousands."""
    if not re.fullmatch(r"\+?(\d{1,6}([.,]\d*)?|[.,]\d+)([eE][+-]?0?\d)?", text):
        raise ValueError(f"'{text}' is not a number from 0 up")
    return float(text.replace(",", "."))


def read_change(text: str) -> float | None:
    """A number that is written with its sign, or None if the text has no sign."""
    if not (match := re.fullmatch(r"'?([+＋]|[-−–]) ?(.*)", text, re.DOTALL)):
        return None
    try:
        return read_number(match[2]) * (1 if match[1] in "+＋" else -1)
    except ValueError:
        raise ValueError(f"'{text}' is not a number") from None


def read_signed(text: str) -> float:
    change = read_change(text)
    return read_number(text) if change is None else change


def show_number(number: float | None) -> str:
    return "" if number is None else f"{round(number, 4) + 0:.4f}".rstrip("0").rstrip(".")


def csv_text(rows: Iterable[Iterable[object]]) -> str:
    """Whatever a student may have chosen must have been through `defuse`."""
    csv.writer(text := io.StringIO()).writerows(rows)
    return text.getvalue()


def defuse(text: str) -> str:
    """Keep text from becoming a formula, also where a spreadsheet splits it at semicolons or tabs."""
    return re.sub(r"""(^|[;\t\r\n])(?=\s*[=+\-@'"＝＋－＠])""", r"\1'", text)


def restore(text: str) -> str:
    """Undo `defuse`."""
    return re.sub(r"(^|[;\t\r\n])'", r"\1", text)
