"""Excel workbooks."""

import warnings
from collections.abc import Iterator
from contextlib import closing
from datetime import datetime, time
from itertools import islice
from typing import Any

from app.uploads.archives import open_zip
from app.uploads.source import Source
from app.uploads.tables import Record, count_usual_names, find_header, name_cells, take_sample
from models.errors import InputError
from models.task import Row

_MAX_SHEET_ROWS = 1_048_576

# They are about styles and extensions that a reader of values has no use for.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(source: Source) -> Iterator[Row]:
    """Rows of the first visible sheet with a usual column name, or else with any rows."""
    # Streams a sheet. Readers built on calamine are faster, but allocate the whole rectangle of
    # a sheet, so that one stray cell in a far corner aborts the process.
    from openpyxl import load_workbook

    with open_zip(source), source.path.open("rb") as file:
        try:
            with closing(load_workbook(file, read_only=True, data_only=True)) as workbook:
                sheets = [sheet for sheet in workbook.worksheets if sheet.sheet_state == "visible"]
                sheet = sheets[0] if len(sheets) == 1 else max(sheets, key=_likeness_to_data)
                yield from name_cells(_records(sheet), source.name, "row")
        except InputError:
            raise
        # openpyxl has no error class of its own: a damaged part raises nearly anything.
        except Exception as error:
            raise InputError(
                f'"{source.name}" cannot be read as a workbook ({error}). Save it again as .xlsx.'
            ) from error


def _likeness_to_data(sheet: Any) -> tuple[bool, bool]:
    sample = list(take_sample(_records(sheet)))
    if len(sample) < 2:
        return False, False
    return count_usual_names(sample[find_header(sample)][1]) > 0, True


def _records(sheet: Any) -> Iterator[Record]:
    # Some programs declare a wrong size, and rows beyond it would be lost.
    sheet.reset_dimensions()
    for number, cells in enumerate(islice(sheet.rows, _MAX_SHEET_ROWS), 1):
        yield number, ["" if cell.value is None else _text(cell) for cell in cells]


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
