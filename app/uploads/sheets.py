"""The cells of one sheet of a workbook, as it shows them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any
from zipfile import ZipFile

from app.uploads.source import Record, Source
from app.uploads.tables import is_blank

_MAX_SHEET_ROWS = 1_048_576
_BLOCK_BYTES = 1 << 20
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_MAX_MERGE_BYTES = 64
# How a workbook writes a character that XML cannot hold.
_ESCAPE = re.compile(r"_x([0-9A-Fa-f]{4})_")


@contextmanager
def open_workbook(source: Source, *, formulas: bool = False) -> Iterator[Any]:
    # Streams a sheet. Readers built on calamine are faster, but allocate the whole rectangle of
    # a sheet, so that one stray cell in a far corner aborts the process.
    from openpyxl import load_workbook

    with source.path.open("rb") as file:
        yield load_workbook(file, read_only=True, data_only=not formulas, keep_links=False)


def sheet_records(source: Source, sheet: Any) -> Iterator[Record]:
    # pandas and openpyxl save any text that starts with "=" as a formula with no value. Only a
    # second reading gives such a cell as it was written, and that starts when one is met.
    written = _written_rows(source, sheet.title)
    for number, cells in _rows(sheet):
        if any(map(_lacks_value, cells)):
            again = next(row for place, row in written if place == number)
            pairs = zip(cells, again, strict=True)
            cells = [formula if _lacks_value(cell) else cell for cell, formula in pairs]
        yield number, ["" if cell.value is None else _text(cell) for cell in cells]


def fill_merged(records: Iterator[Record], archive: ZipFile, sheet: Any) -> Iterator[Record]:
    """Give a cell that is merged down several rows to each of them that has other values."""
    starts = _merges(archive, sheet)
    # By column: the last row of its merged cell, and the value.
    merged: dict[int, tuple[int, str]] = {}
    for number, cells in records:
        if merged and not is_blank(cells):
            merged = {column: held for column, held in merged.items() if held[0] >= number}
            for column, (_, value) in merged.items():
                cells += [""] * (column + 1 - len(cells))
                cells[column] = value
        for column, last in starts.get(number, {}).items():
            if column < len(cells):
                merged[column] = last, cells[column]
        yield number, cells


def _merges(archive: ZipFile, sheet: Any) -> dict[int, dict[int, int]]:
    """The last row of each merged cell, by its first row and its column.

    They are listed after the rows, where a streaming openpyxl does not look.
    """
    from openpyxl.utils import column_index_from_string

    starts: defaultdict[int, dict[int, int]] = defaultdict(dict)
    with archive.open(sheet._worksheet_path) as part:
        overlap = b""
        while block := part.read(_BLOCK_BYTES):
            for letters, first, last in _MERGE.findall(overlap + block):
                starts[int(first)][column_index_from_string(letters.decode()) - 1] = int(last)
            overlap = block[-_MAX_MERGE_BYTES:]
    return starts


def _unescaped(text: str) -> str:
    halves = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), text)
    return halves.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _written_rows(source: Source, title: str) -> Iterator[tuple[int, Any]]:
    with open_workbook(source, formulas=True) as workbook:
        yield from _rows(workbook[title])


def _rows(sheet: Any) -> Iterator[tuple[int, Any]]:
    # Some programs declare a wrong size, and rows beyond it would be lost.
    sheet.reset_dimensions()
    return enumerate(islice(sheet.rows, _MAX_SHEET_ROWS), 1)


def _lacks_value(cell: Any) -> bool:
    """Whether a cell is in the file with no value, and no style that would explain why."""
    return cell.value is None and cell.data_type == "n" and not getattr(cell, "has_style", True)


def _text(cell: Any) -> str:
    """A value as the sheet shows it, as far as that matters to words and labels."""
    value = cell.value
    if isinstance(value, str):
        return (_unescaped(value) if "_x" in value else value).replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and value == int(value):
        digits = cell.number_format
        return str(int(value)).zfill(0 if digits.strip("0") else len(digits))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
