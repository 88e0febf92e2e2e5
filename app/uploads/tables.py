"""Find a table's header among its first records, and name the cells of the rest."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from app.uploads.odd_rows import check_first_row, check_rows
from app.uploads.source import MAX_COLUMNS, PlacedRow, Record, Source
from models.errors import InputError, TooLargeError
from models.training.labels import tidy

# Only a hint for telling a header from a title: tables may use any names.
_USUAL_NAMES = frozenset(
    ("text", "label", "group", "word", "count", "author", "work", "state", "strength")
)
_MAX_TITLE_RECORDS = 10
_SAMPLE_RECORDS = 200
_SAMPLE_CHARACTERS = 1_000_000


def column_name(cell: str) -> str:
    return tidy(cell).lower()


def check_width(columns: int, place: str) -> None:
    if columns > MAX_COLUMNS:
        raise TooLargeError(f"{place} has {columns:,} columns; the limit is {MAX_COLUMNS:,}.")


def column_names(cells: Sequence[str], place: str) -> list[str]:
    check_width(len(cells), place)
    names = [column_name(cell) or f"column_{number}" for number, cell in enumerate(cells, 1)]
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(
                f'{place} has {count} columns named "{name[:80]}". A table needs a header '
                "with a different name for each column."
            )
    return names


def count_usual_names(cells: Sequence[str]) -> int:
    return len(_USUAL_NAMES.intersection(map(column_name, cells)))


def is_blank(cells: Iterable[str]) -> bool:
    return not "".join(cells).strip()


def take_sample(records: Iterable[Record]) -> Iterator[Record]:
    """The first records that are not blank."""
    count = size = 0
    for record in records:
        if is_blank(record[1]):
            continue
        yield record
        count += 1
        size += sum(map(len, record[1])) + len(record[1])
        if count == _SAMPLE_RECORDS or (size > _SAMPLE_CHARACTERS and count > 3):
            return


def find_header(sample: Sequence[Record]) -> int:
    """The position of the header in a sample; what stands above it is a title."""
    filled = [[cell for cell in cells if cell.strip()] for _, cells in sample]
    widths = Counter(map(len, filled))
    width = max(widths, key=lambda width: (widths[width], width))
    top = filled[:_MAX_TITLE_RECORDS]
    first = next(
        (
            position
            for position, cells in enumerate(top)
            if count_usual_names(cells)
            or len(cells) >= width
            # A header as pandas writes it, with no name for the index.
            or (len(cells) == width - 1 and not sample[position][1][0].strip())
        ),
        0,
    )
    # A title can be as wide as the table; then only the usual names give the header away. One of
    # them is not enough under a row of single words, where it may be an entry of a word list.
    for position in range(first, len(top)):
        usual = count_usual_names(top[position])
        under_title = all(" " in "".join(cells).strip() for cells in top[first:position])
        set_apart = width == 1 or sample[position][0] > sample[position - 1][0] + 1
        if usual > 1 or (usual and position == first):
            return position
        if usual and under_title and set_apart and (width == 1 or _is_unique(position, filled)):
            return position
    return first


def _is_unique(position: int, records: Sequence[list[str]]) -> bool:
    """Whether a record's cells occur nowhere else: a label such as "work" does, a name doesn't."""
    cells = set(records[position])
    return sum(not cells.isdisjoint(other) for other in records) == 1


def name_cells(records: Iterator[Record], source: Source, unit: str) -> Iterator[PlacedRow]:
    """Rows of the table in `records`, whose numbers count a `unit` such as "line".

    Where the user named the header's row, `records` start there.
    """
    sample = list(take_sample(records))
    if source.header_row and (not sample or sample[0][0] != source.header_row):
        raise InputError(f'header_row: {unit} {source.header_row} of "{source.name}" is empty.')
    if not sample:
        return
    start = 0 if source.header_row else find_header(sample)
    (header_row, header), body = sample[start], sample[start + 1 :]
    if start:
        source.notes.warn(
            f"{unit.capitalize()} {header_row} was read as the header, and what stands above it "
            'was left out. If it is not the header, set the "header_row" field.'
        )
    # A column with neither a name nor a value is a margin.
    used = {
        place for _, cells in sample[start:] for place, cell in enumerate(cells) if cell.strip()
    }
    places = sorted(place for place in used if place < len(header))
    header = [header[place] for place in places]
    names = column_names(header, f'"{source.name}"')
    plain_width = len(places) if list(range(len(places))) == places else None

    def within_columns() -> Iterator[Record]:
        for record in chain(body, records):
            number, cells = record
            if len(cells) == plain_width and (cells[0].strip() or not is_blank(cells)):
                yield record
                continue
            if is_blank(cells):
                continue
            kept = [cells[place] if place < len(cells) else "" for place in places]
            if sum(map(bool, map(str.strip, kept))) < sum(map(bool, map(str.strip, cells))):
                raise InputError(
                    f'"{source.name}" has a value outside its {len(names)} columns '
                    f"({', '.join(names)[:200]}) in {unit} {number}. Name every column in the "
                    "header, and put quotes around cells that hold the separator. If the header is "
                    f'not {unit} {header_row}, set the "header_row" field.'
                )
            yield number, kept

    check_first_row(body, unit, source.notes)
    for number, cells in check_rows(within_columns(), header, unit, source.notes):
        yield number, dict(zip(names, cells))  # noqa: B905  The keyword costs a tenth of an upload.
