"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, time
from itertools import islice
from typing import Any

from app.uploads.archives import open_zip
from app.uploads.source import PlacedRow, Source
from app.uploads.tables import Record, count_usual_names, find_header, name_cells, take_sample
from models.errors import InputError, TooLargeError

_MAX_SHEET_ROWS = 1_048_576
_MAX_COVER_ROWS = 20
# openpyxl holds the styles, the strings and each row whole, at many times the size of their XML.
# Real sheets pack far less tightly than this, since every cell carries its own address.
_MAX_PACKING, _SMALL_BYTES = 100, 8 << 20

# They are about styles and extensions that a reader of values has no use for.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(source: Source) -> Iterator[PlacedRow]:
    """Rows of the first visible sheet among those that look most like data."""
    with open_zip(source) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(_SMALL_BYTES, _MAX_PACKING * source.path.stat().st_size):
            raise TooLargeError(
                f'"{source.name}" unpacks to more than {_MAX_PACKING} times its size, which is '
                "the limit for a workbook. Save the sheet as CSV."
            )
        try:
            with _open(source, formulas=False) as workbook:
                sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
                sheet = max(sheets, key=lambda sheet: _likeness_to_data(_records(source, sheet)))
                yield from name_cells(_records(source, sheet), source.name, "row")
        except InputError:
            raise
        # openpyxl has no error class of its own: a damaged part raises nearly anything.
        except Exception as error:
            raise InputError(
                f'"{source.name}" cannot be read as a workbook ({error}). Save it again as .xlsx.'
            ) from error


@contextmanager
def _open(source: Source, *, formulas: bool) -> Iterator[Any]:
    # Streams a sheet. Readers built on calamine are faster, but allocate the whole rectangle of
    # a sheet, so that one stray cell in a far corner aborts the process.
    from openpyxl import load_workbook

    with source.path.open("rb") as file:
        yield load_workbook(file, read_only=True, data_only=not formulas, keep_links=False)


def _likeness_to_data(records: Iterator[Record]) -> tuple[bool, ...]:
    """A cover sheet has no usual column name, and is short or has one column."""
    sample = list(take_sample(records))
    if len(sample) < 2:
        return ()
    header = sample[find_header(sample)][1]
    if count_usual_names(header):
        return (True,)
    return False, len(sample) > _MAX_COVER_ROWS, sum(map(bool, header)) > 1


def _records(source: Source, sheet: Any) -> Iterator[Record]:
    # pandas and openpyxl save any text that starts with "=" as a formula with no value. Only a
    # second reading gives such a cell as it was written, and that starts when one is met.
    written = _written_rows(source, sheet.title)
    for number, cells in _rows(sheet):
        if any(map(_lacks_value, cells)):
            again = next(row for place, row in written if place == number)
            pairs = zip(cells, again, strict=True)
            cells = [formula if _lacks_value(cell) else cell for cell, formula in pairs]
        yield number, ["" if cell.value is None else _text(cell) for cell in cells]


def _written_rows(source: Source, title: str) -> Iterator[tuple[int, Any]]:
    with _open(source, formulas=True) as workbook:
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
        return value.replace("_x000D_", "\r").replace("\r\n", "\n")
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float) and value == int(value):
        digits = cell.number_format
        return str(int(value)).zfill(0 if digits.strip("0") else len(digits))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
