"""Turn an uploaded file into a stream of rows."""

from collections.abc import Callable, Iterator
from itertools import chain
from pathlib import Path, PurePath
from tempfile import TemporaryDirectory

from app.uploads.archives import gunzip, read_zip, unzip_table
from app.uploads.delimited import read_delimited, read_txt
from app.uploads.lines import read_json_lines, read_lines
from app.uploads.parquet import read_parquet
from app.uploads.source import PlacedRow, Source
from app.uploads.workbooks import read_workbook
from models.errors import InputError

_READERS: dict[str, Callable[[Source], Iterator[PlacedRow]]] = {
    ".txt": read_txt,
    ".vec": read_lines,
    ".csv": read_delimited,
    ".tsv": read_delimited,
    ".jsonl": read_json_lines,
    ".ndjson": read_json_lines,
    ".xlsx": read_workbook,
    ".parquet": read_parquet,
    ".zip": read_zip,
}
_FREE_NAME_CHARACTERS = 32


def read_upload(
    path: Path, filename: str, *, encoding: str | None, max_bytes: int
) -> Iterator[PlacedRow]:
    """Yield at least one row; all have the same keys, and every cell is text.

    `filename` gives the format. Errors are raised while iterating, possibly after some rows.
    """
    source = Source(path, filename, encoding or None, max_bytes)
    source.check_size(path.stat().st_size)
    with TemporaryDirectory(prefix="lexigraph-") as scratch:
        if source.suffix == ".gz":
            _reader(PurePath(filename).stem)
            source = gunzip(source, Path(scratch, "gunzipped"))
        if source.suffix == ".zip":
            source = unzip_table(source, Path(scratch, "unzipped")) or source
        rows = _reader(source.name)(source)
        first = next(rows, None)
        if first is None:
            raise InputError(
                f'"{filename}" has no rows. A table needs a header and a row below it.'
            )
        # Shared strings and omitted cells make rows larger than the bytes they came from, and
        # every row is stored with its columns' names.
        size, frame = 0, sum(max(1, len(name) - _FREE_NAME_CHARACTERS) for name in first[1]) - 1
        for place, row in chain([first], rows):
            size += sum(map(len, row.values()), frame)
            if size > max_bytes:
                source.check_size(size)
            yield place, row


def _reader(filename: str) -> Callable[[Source], Iterator[PlacedRow]]:
    reader = _READERS.get(PurePath(filename).suffix.lower())
    if reader is None:
        raise InputError(
            f'The name "{filename}" does not end in a known format. Upload one of '
            f"{', '.join(_READERS)}, each of which may also be gzipped (.csv.gz)."
        )
    return reader
