"""Turn an uploaded file into a stream of rows."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory

from app.documents.formats import SUFFIXES, identify
from app.documents.reader import DocumentReader
from app.uploads.archives import gunzip, read_zip, unzip_table
from app.uploads.delimited import read_delimited, read_lines, read_txt
from app.uploads.json_rows import read_json
from app.uploads.parquet import read_parquet
from app.uploads.source import TABLE_SUFFIXES, Block, PlacedRow, Source
from app.uploads.spellings import check_spellings
from app.uploads.workbooks import read_workbook
from models.errors import InputError

_READERS: dict[str, Callable[[Source], Iterator[PlacedRow]]] = {
    ".txt": read_txt,
    ".vec": read_lines,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".json": read_json,
    ".jsonl": read_json,
    ".ndjson": read_json,
    ".xlsx": read_workbook,
    ".parquet": read_parquet,
    ".zip": read_zip,
}
_FREE_NAME_CHARACTERS = 32
_BLOCK_CHARACTERS = 1 << 14


def read_upload(source: Source) -> Iterator[Block]:
    """Yield at least one row, in blocks. All have the same keys, and every cell is text.

    Errors are raised while iterating, possibly after some rows. The source's notes are complete
    after the last.
    """
    return check_spellings(_read_blocks(source), source.notes)


def _read_blocks(source: Source) -> Iterator[Block]:
    filename = source.name
    source.check_size(source.path.stat().st_size)
    with TemporaryDirectory(prefix="lexigraph-") as scratch:
        if source.suffix == ".gz":
            source = gunzip(source, Path(scratch, "gunzipped"))
        if source.suffix == ".zip":
            source = unzip_table(source, Path(scratch, "unzipped")) or source
        reader = _reader(source)
        if source.sheet and reader is not read_workbook:
            raise InputError(f'sheet: "{filename}" is not a workbook, and has no sheets.')
        if source.header_row and reader not in (read_workbook, read_delimited, read_txt):
            raise InputError(f'header_row: "{filename}" is not a sheet or a CSV, and has none.')
        rows = reader(source)
        first = next(rows, None)
        if first is None:
            sheet = f'The sheet "{source.notes.sheet}" of ' if source.notes.sheet else ""
            raise InputError(
                f'{sheet}"{filename}" has no rows. A table needs a header and a row below it.'
            )
        # Shared strings and omitted cells make rows larger than the bytes they came from, and
        # an output repeats its columns' names in every row.
        size, frame = 0, sum(max(1, len(name) - _FREE_NAME_CHARACTERS) for name in first[1]) - 1
        block: Block = []
        block_end = _BLOCK_CHARACTERS
        for placed in chain([first], rows):
            if size > block_end:
                source.check_size(size)
                yield block
                block, block_end = [], size + _BLOCK_CHARACTERS
            block.append(placed)
            size += len("".join(placed[1].values())) + frame
        source.check_size(size)
        yield block


def _reader(source: Source) -> Callable[[Source], Iterator[PlacedRow]]:
    format = identify(source)
    if format != "text" and source.suffix in TABLE_SUFFIXES - {".xlsx"}:
        found = "a zip, a workbook or an office document" if format == "docx" else format.upper()
        raise InputError(f'"{source.name}" is {found}, not {source.suffix}. Correct its name.')
    if format != "text" and source.suffix not in (".xlsx", ".zip"):
        return _read_paragraphs
    if source.suffix not in _READERS:
        raise InputError(
            f'The name "{source.name}" does not end in a known format. Upload one of '
            f"{', '.join([*_READERS, *SUFFIXES])}, each of which may also be gzipped (.csv.gz)."
        )
    return _READERS[source.suffix]


def _read_paragraphs(source: Source) -> Iterator[PlacedRow]:
    with DocumentReader() as reader:
        text = reader.read(source).text
    return enumerate(({"text": paragraph} for paragraph in text.split("\n\n")), 1)
