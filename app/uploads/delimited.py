"""CSV and its relatives, whatever the separator."""

import codecs
import csv
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, islice

from app.uploads.decoding import source_lines
from app.uploads.source import MAX_CELL_CHARACTERS, PlacedRow, Record, Source
from app.uploads.tables import count_usual_names, find_header, name_cells, take_sample
from models.errors import InputError

csv.field_size_limit(MAX_CELL_CHARACTERS)

# Decoded text never holds half of a surrogate pair, so this separator leaves lines whole.
_ONE_COLUMN = "\ud800"
_MAX_NAME_CHARACTERS = 200
# Every separator is tried, and none should walk a whole file of empty lines.
_MAX_TRIED_RECORDS = 100_000


class _QuotingError(InputError):
    pass


@dataclass(frozen=True)
class _Dialect:
    separator: str
    # Whether a space follows each separator, as people type it.
    spaced: bool = False
    quoted: bool = True


@dataclass(frozen=True, order=True)
class _Fit:
    """How much a sample looks like a table under one separator. The greatest wins."""

    usual_names: int = 0
    has_columns: bool = False
    regular_share: float = 0
    minus_title_records: int = 0
    spaced: bool = False


@dataclass
class _QuotedBreaks:
    """Records whose quotes hold line breaks. If each line is a whole row, the quotes are stray."""

    first: str = ""
    are_stray: bool = False

    def add(self, start: int, lines: list[str], separator: str, width: int) -> None:
        like_rows = all(line.count(separator) == width - 1 for line in lines if line != "\n")
        # One record of any other kind shows that the writer quotes.
        self.are_stray = width > 1 and like_rows and (self.are_stray or not self.first)
        self.first = self.first or f"Lines {start} to {start + len(lines) - 1}"


def read_delimited(source: Source) -> Iterator[PlacedRow]:
    separators = "\t,;|" if source.suffix == ".tsv" else ",;\t|"
    fits = {separator: _fit(source, separator) for separator in _ONE_COLUMN + separators}
    separator = max(fits, key=fits.__getitem__)
    return _read(source, _Dialect(separator, fits[separator].spaced))


def read_lines(source: Source) -> Iterator[PlacedRow]:
    for number, line in enumerate(source_lines(source), 1):
        if text := line.rstrip():
            yield number, {"text": text}


def read_txt(source: Source) -> Iterator[PlacedRow]:
    """Lines of text, unless it is a sheet: Excel names its tab-separated files .txt too."""
    fit = _fit(source, "\t")
    with source.path.open("rb") as file:
        as_excel_saves = file.read(2) == codecs.BOM_UTF16_LE
    regular = fit.has_columns and fit.regular_share == 1
    # A story may open with "Author", a tab and a name.
    named = fit.usual_names and fit.has_columns and fit.regular_share >= 0.5
    if named or source.header_row or (as_excel_saves and (regular or fit.usual_names)):
        return _read(source, _Dialect("\t"))
    return read_lines(source)


def _read(source: Source, dialect: _Dialect) -> Iterator[PlacedRow]:
    # Programs write these two kinds with no quoting at all, and then a quote is only a character.
    if dialect.separator in ("\t", _ONE_COLUMN) and not _is_quoted(source, dialect):
        dialect = replace(dialect, quoted=False)
    breaks = _QuotedBreaks()
    yield from name_cells(_records(source, dialect, breaks), source, "line")
    if breaks.are_stray:
        source.notes.warn(
            f"{breaks.first} look like rows, but quotes join them, and they were read as one. If "
            'they are rows, put each such cell in quotes, and write its own quote twice ("").'
        )


def _is_quoted(source: Source, dialect: _Dialect) -> bool:
    breaks = _QuotedBreaks()
    try:
        deque(_records(source, dialect, breaks), maxlen=0)
    except _QuotingError:
        return False
    if breaks.are_stray:
        source.notes.warn(
            f"{breaks.first} look like rows, so the quotes that would join them were read as text."
        )
    return not breaks.are_stray


def _fit(source: Source, separator: str) -> _Fit:
    sample: list[Record] = []
    # A broken quote is reported when the file is read with the separator that won.
    with suppress(_QuotingError):
        records = _records(source, _Dialect(separator), _QuotedBreaks(), strict=False)
        sample.extend(take_sample(islice(records, _MAX_TRIED_RECORDS)))
    if not sample:
        return _Fit()
    start = 0 if source.header_row else find_header(sample)
    header, body = sample[start][1], sample[start + 1 :]
    share = sum(len(cells) == len(header) for _, cells in body) / len(body) if body else 1
    usual = count_usual_names(header)
    # Sentences with commas under a one-word header must not pass for a table under a title.
    named = sum(bool(cell.strip()) for cell in header)
    has_columns = len(header) > 1 and (start == 0 or (named > 1 and (usual > 0 or share > 0.9)))
    has_columns &= max(map(len, header)) <= _MAX_NAME_CHARACTERS
    spaced = len(header) > 1 and all(cell.startswith(" ") for cell in header[1:])
    return _Fit(usual, has_columns, share, -start, spaced)


def _table_lines(source: Source) -> Iterator[str]:
    """Lines, with an empty one for Excel's "sep=;" and for the fences of a pasted code block."""
    lines = source_lines(source)
    if source.header_row:
        # Unread, since a title may hold a stray quote.
        above = source.header_row - 1
        return ("\n" if number < above else line for number, line in enumerate(lines))
    first = next(lines, "")
    if first.startswith("```"):
        return chain("\n", ("\n" if line.strip() == "```" else line for line in lines))
    return chain(["\n" if re.fullmatch("sep=.\n", first) else first], lines)


def _records(
    source: Source, dialect: _Dialect, breaks: _QuotedBreaks, *, strict: bool = True
) -> Iterator[Record]:
    line, held, width = 1, 0, 0
    pending: list[str] = []

    def lines() -> Iterator[str]:
        # Quoted line breaks let one record run on, and the csv module bounds only each cell.
        nonlocal held
        for text in _table_lines(source):
            held += len(text)
            if held > MAX_CELL_CHARACTERS + 1:
                raise csv.Error
            pending.append(text)
            yield text

    reader = csv.reader(
        lines(),
        delimiter=dialect.separator,
        skipinitialspace=dialect.spaced,
        quoting=csv.QUOTE_MINIMAL if dialect.quoted else csv.QUOTE_NONE,
        # Without this, a quote that never closes swallows the rest of the file in silence.
        strict=strict,
    )
    try:
        for cells in reader:
            if len(pending) > 1:
                breaks.add(line, pending, dialect.separator, width)
            pending.clear()
            width = len(cells) or width
            yield line, cells
            line, held = reader.line_num + 1, 0
    except csv.Error:
        raise _QuotingError(
            f'"{source.name}" has a quoted cell in line {line} that does not end with a quote '
            f"and a separator within {MAX_CELL_CHARACTERS:,} characters. Close the quote, and "
            'write a quote inside a cell twice ("").'
        ) from None
