"""An .xlsx workbook's cells, as the text that a CSV file would hold if it lost nothing."""

import io
import re
import warnings
import zipfile
from datetime import datetime, time
from pathlib import Path
from typing import Any

import openpyxl
from openpyxl.utils import range_boundaries

from seqlab.core.errors import UserError

MEGABYTES = 50  # Unpacked.
ROWS, COLUMNS = 100_000, 1000
_RECALCULATE = re.compile(rb'fullCalcOnLoad="(1|true)"')
_MERGED = re.compile(rb'<(?:\w+:)?mergeCell ref="([A-Z]+\d+:[A-Z]+\d+)"')  # Read-only sheets do not list them.


def read_workbook(path: Path, content: bytes) -> dict[str, list[list[str]]]:
    """The rows of each visible sheet, by its title."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if sum(member.file_size for member in archive.infolist()) > MEGABYTES * 2**20:
                raise UserError(f"{path} unpacks to more than {MEGABYTES} MB. Save the table by itself.")
            # A program that writes formulas without working them out asks for that to be done on opening.
            is_uncalculated = bool(_RECALCULATE.search(archive.read("xl/workbook.xml")))
            with warnings.catch_warnings(action="ignore"):  # They are about styles and other things that are not read.
                values, formulas = (
                    openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=only)
                    for only in (True, False)
                )
                tables = {}
                for sheet in (sheet for sheet in values.worksheets if sheet.sheet_state == "visible"):
                    tables[sheet.title] = _rows(path, sheet, formulas[sheet.title], is_uncalculated)
                    _fill_merged(tables[sheet.title], archive.read(sheet._worksheet_path))  # type: ignore[attr-defined]
                return tables
    except UserError:
        raise
    except Exception:  # openpyxl lets through whatever its parsers raise.
        raise UserError(f"{path} is not a workbook that can be read. Save it as .xlsx or as 'CSV UTF-8'.") from None


def _rows(path: Path, values: Any, formulas: Any, is_uncalculated: bool) -> list[list[str]]:
    values.reset_dimensions()  # Some programs state them wrongly.
    formulas.reset_dimensions()
    rows: list[list[str]] = []
    for number, (cells, typed) in enumerate(zip(values.iter_rows(), formulas.iter_rows()), 1):
        for cell, source in zip(cells, typed):
            is_blank = cell.value is None and cell.data_type != "str"
            if source.data_type == "f" and (is_blank or (is_uncalculated and cell.value == 0)):
                raise UserError(
                    f"{path}, cell {source.coordinate}: the formula has no saved value. "
                    "Open the file in a spreadsheet, have it recalculate, and save it."
                )
        if any(cell.value is not None for cell in cells):
            if number > ROWS or any(cell.value is not None for cell in cells[COLUMNS:]):
                raise UserError(f"{path} has more than {ROWS:,} rows or {COLUMNS:,} columns.")
            rows += [[] for _ in range(number - 1 - len(rows))]
            rows.append([_text(cell) for cell in cells[:COLUMNS]])
    return rows


def _fill_merged(rows: list[list[str]], sheet_xml: bytes) -> None:
    """A cell that is merged down holds for each of its rows. One that is merged across is one value, as a title is."""
    filled = 0
    for reference in _MERGED.findall(sheet_xml):
        column, top, _, bottom = map(int, filter(None, range_boundaries(reference.decode())))
        value = "".join(rows[top - 1][column - 1 : column]) if top <= len(rows) else ""
        for row in rows[top:bottom] if value else []:
            if (filled := filled + 1) > 10 * ROWS:
                raise ValueError("the merged ranges overlap")
            if any(row):
                row += [""] * (column - len(row))
                row[column - 1] = value


def _text(cell: Any) -> str:
    value = cell.value
    if value is None:
        return ""
    shown = re.sub(r'"[^"]*"|\[[^]]*]', "", cell.number_format or "").lower()
    if isinstance(value, datetime):
        is_day = value.time() == time() and "h" not in shown
        return value.date().isoformat() if is_day else value.isoformat(" ", "seconds")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if "%" in shown:
            return f"{100 * value:.15g}%"
        return f"{value:+.15g}" if shown.startswith(("+", "\\+")) else f"{value:.15g}"
    return str(value)
