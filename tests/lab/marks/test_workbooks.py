"""What a workbook's cells mean beyond what they store."""

import io
import re
import zipfile

import openpyxl
import pytest
from term_samples import zipped

from seqlab.core.errors import UserError
from seqlab.core.sheets import read_sheet


def read(tmp_path, rows, merged=(), edits=None):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for cells in merged:
        book.active.merge_cells(cells)
    book.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    for old, new in (edits or {}).items():
        assert any(re.search(old, part) for part in parts.values())
        parts = {name: re.sub(old, new, part) for name, part in parts.items()}
    (tmp_path / "book.xlsx").write_bytes(zipped(parts))
    return [row.cells for row in read_sheet(tmp_path / "book.xlsx", lambda cells: "student" in cells, "").rows]


def test_a_cell_that_is_merged_down_holds_for_each_row(tmp_path):
    rows = [["Marks"], ["student", "item", "value"], ["s1", "a", 4], [None, "b"], ["s2", "c", 1], [], ["s3", "d"]]
    found = read(tmp_path, rows, ["A1:C1", "A3:A4", "C3:C4", "C5:C6"])
    assert found == [["s1", "a", "4"], ["s1", "b", "4"], ["s2", "c", "1"], ["s3", "d", ""]]


def test_a_zero_counts_only_where_the_formula_was_calculated(tmp_path):
    rows, zero = [["student", "value"], ["s1", "=2-2"]], {"<v ?/>|<v></v>": "<v>0</v>"}
    with pytest.raises(UserError, match="cell B2: the formula has no saved value"):
        read(tmp_path, rows, edits=zero)
    assert read(tmp_path, rows, edits=zero | {'fullCalcOnLoad="1"': ""}) == [["s1", "0"]]
