"""Warn of a table's rows that may not be data. They are kept, since they may be."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from app.uploads.source import Notes, Record

_TOTAL = re.compile(
    r"((grand |sub-?)?totals?|sum|average|mean|итого?|всего|summe|gesamt|summa|totalt|suma)"
    r"( ?:.{0,20}| \(?\d.{0,20})?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\W\d]*|=.*|\d+ \w+")
_NUMBER = re.compile(r"\s*[-+−]?\d[\d.,\s]*(e[-+]?\d+)?%?\s*", re.IGNORECASE)
_UNIT = re.compile(r"\s*(\(.{1,30}\)|\[.{1,30}\]|:?-+:?|%|string|str|units?)\s*", re.IGNORECASE)
_MISSING = {"", "na", "n/a", "nan", "null", "none", "-"}
_SPREADSHEET_ERRORS = {"#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!"}
_MAX_TOTAL_CHARACTERS = 40
_MAX_NAME_CHARACTERS = 30
_MIN_NUMBERS = 3
_MIN_ROWS_A_LABEL = 5


def check_first_row(sample: Sequence[Record], unit: str, notes: Notes) -> None:
    """It may hold units, or be the header under a title that passed for one."""
    if len(sample) < 2:
        return
    number, cells = sample[0]
    filled = [cell for cell in cells if cell.strip()]
    columns = (
        (cell, [other[place] for _, other in sample[1:] if place < len(other)])
        for place, cell in enumerate(cells)
    )
    is_short = max(map(len, filled)) <= _MAX_NAME_CHARACTERS
    if all(map(_UNIT.fullmatch, filled)) or (is_short and any(_stands_out(*c) for c in columns)):
        notes.warn(
            f"{unit.capitalize()} {number} ({_quoted(cells)}) is unlike those below it, and was "
            'kept. If it holds units, delete it; if it is the header, set the "header_row" field '
            f"to {number}."
        )


def check_rows(
    records: Iterator[Record], header: list[str], unit: str, notes: Notes
) -> Iterator[Record]:
    # In a list of words, "total" is a word, unless it comes last.
    lists_words = len(header) == 1 or "word" in map(str.lower, map(str.strip, header))
    lowered, total = [name.lower() for name in header], None
    for record in records:
        number, cells = record
        first, total, problem = cells[0] or next(filter(None, cells)), None, None
        may_be_total = len(first) <= _MAX_TOTAL_CHARACTERS and not first.isdigit()
        if may_be_total and _is_total(first.strip(), cells):
            total = "looks like a row of totals, and was kept. If it is one, delete it"
            problem = None if lists_words else total
        elif not _SPREADSHEET_ERRORS.isdisjoint(cells):
            problem = "holds a formula's error, which was kept as text"
        elif first == header[0] and len(cells) > 1 and list(map(str.lower, cells)) == lowered:
            problem = "repeats the header, and was kept. If it is not data, delete it"
        if problem:
            notes.warn(f"{unit.capitalize()} {number} ({_quoted(cells)}) {problem}.")
        yield record
    if total and lists_words:
        notes.warn(f"{unit.capitalize()} {number} ({_quoted(cells)}) {total}.")


def _is_total(first: str, cells: list[str]) -> bool:
    if not _TOTAL.fullmatch(first):
        return False
    return all(_FIGURE.fullmatch(cell) for cell in map(str.strip, cells) if cell != first)


def _stands_out(cell: str, column: list[str]) -> bool:
    """Whether a cell is a word above numbers, or a one-off above a few labels that repeat."""
    values = [value for value in column if value.strip().lower() not in _MISSING]
    if cell.strip().lower() in _MISSING or _NUMBER.fullmatch(cell) or len(values) < _MIN_NUMBERS:
        return False
    counts = Counter(value.strip().casefold() for value in values)
    are_labels = min(counts.values()) >= _MIN_ROWS_A_LABEL and len(counts) > 1
    is_alone = cell.strip().casefold() not in counts
    return all(map(_NUMBER.fullmatch, values)) or (are_labels and is_alone)


def _quoted(cells: Sequence[str]) -> str:
    text = ", ".join(cell[:40] for cell in cells[:20] if cell)
    return f'"{" ".join(text.split())[:60]}"'
