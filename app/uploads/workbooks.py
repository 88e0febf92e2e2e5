"""Excel workbooks, and which of their sheets to read."""

import warnings
from collections.abc import Iterator
from itertools import islice
from typing import Any

from app.uploads.archives import open_zip
from app.uploads.sheets import fill_merged, open_workbook, sheet_records
from app.uploads.source import PlacedRow, Record, Source
from app.uploads.tables import column_name, count_usual_names, find_header, name_cells, take_sample
from models.errors import InputError, TooLargeError

# What a sheet's rows are multiplied by. A cover page has one column, and a summary is short but may
# well have a "label" and a "count".
_WITH_COLUMNS = 3
_WITH_USUAL_NAME = 3
_WITH_TEXT = 30
_MAX_NAMED_SHEETS = 10
# openpyxl holds the styles, the strings and each row whole, at many times the size of their XML.
# Real sheets pack far less tightly than this, since every cell carries its own address.
_MAX_PACKING, _SMALL_BYTES = 100, 8 << 20

# They are about styles and extensions that a reader of values has no use for.
warnings.filterwarnings("ignore", module="openpyxl")


def read_workbook(source: Source) -> Iterator[PlacedRow]:
    with open_zip(source) as archive:
        unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(_SMALL_BYTES, _MAX_PACKING * source.path.stat().st_size):
            raise TooLargeError(
                f'"{source.name}" unpacks to more than {_MAX_PACKING} times its size, which is '
                "the limit for a workbook. Save the sheet as CSV."
            )
        try:
            with open_workbook(source) as workbook:
                sheet = _choose_sheet(source, workbook.worksheets)
                records = fill_merged(sheet_records(source, sheet), archive, sheet)
                yield from name_cells(_from_header(records, source), source, "row")
        except InputError:
            raise
        # openpyxl has no error class of its own: a damaged part raises nearly anything.
        except Exception as error:
            raise InputError(
                f'"{source.name}" cannot be read as a workbook ({error!s:.200}). Save it again '
                "as .xlsx."
            ) from error


def _choose_sheet(source: Source, sheets: list[Any]) -> Any:
    titles = source.notes.sheets = [sheet.title for sheet in sheets]
    if source.sheet is None:
        visible = [sheet for sheet in sheets if sheet.sheet_state == "visible"]
        chosen = _likeliest(source, visible)
        if others := [title for title in titles if title != chosen.title]:
            source.notes.warn(
                f'The sheet "{chosen.title}" was read, and not {_listed(others)}. To read '
                'another, set the "sheet" field.'
            )
    else:
        # Excel lets no two names differ in letter case alone.
        chosen = {column_name(each.title): each for each in sheets}.get(column_name(source.sheet))
        if chosen is None:
            raise InputError(
                f'sheet: "{source.name}" has no sheet "{source.sheet}". It has {_listed(titles)}.'
            )
    source.notes.sheet = chosen.title
    return chosen


def _likeliest(source: Source, sheets: list[Any]) -> Any:
    """The first sheet that has the header of the one most like data."""
    if len(sheets) == 1:
        return sheets[0]
    found = [_likeness_to_data(source, sheet) for sheet in sheets]
    _, best = max(found, key=lambda pair: pair[0])
    alike = (sheet for sheet, (_, header) in zip(sheets, found, strict=True) if header == best)
    return next(alike)


def _likeness_to_data(source: Source, sheet: Any) -> tuple[int, list[str]]:
    """Give the header too, or none where no row stands under it."""
    sample = list(take_sample(_from_header(sheet_records(source, sheet), source)))
    start = find_header(sample) if sample and not source.header_row else 0
    if len(sample) < start + 2:
        return 0, []
    header = [column_name(cell) for cell in sample[start][1] if cell]
    columns = _WITH_COLUMNS if len(header) > 1 else 1
    names = _WITH_USUAL_NAME if count_usual_names(header) else 1
    return (len(sample) - start - 1) * columns * (_WITH_TEXT if "text" in header else names), header


def _from_header(records: Iterator[Record], source: Source) -> Iterator[Record]:
    return islice(records, (source.header_row or 1) - 1, None)


def _listed(titles: list[str]) -> str:
    more = len(titles) - _MAX_NAMED_SHEETS
    named = ", ".join(f'"{title[:80]}"' for title in titles[:_MAX_NAMED_SHEETS])
    return f"{named} and {more:,} more" if more > 0 else named
