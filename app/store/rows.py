"""A dataset's stored lines, and its rows as a task sees them: its own columns, by its own names.

A line is a JSON array: the row's place in the uploaded file, then its cells. Among those, a number
stands for so many empty cells. In 0.1.0 a line was an object, with no place.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import orjson

from models.errors import InputError
from models.task import Columns, Renames, Row


@dataclass(frozen=True)
class StoredRows:
    path: Path
    count: int
    columns: Sequence[str]
    # The task's name for each column, and the dataset's.
    sources: Mapping[str, str]

    def __iter__(self) -> Iterator[Row]:
        with self.path.open("rb") as lines:
            yield from parse_rows(lines, self.columns, self.sources)

    def __len__(self) -> int:
        return self.count


def pack_row(place: int, row: Row) -> bytes:
    values: list[int | str] = [place, *row.values()]
    if len(row) > 2 and values.count("") > 2:
        values = [place]
        for filled, group in groupby(row.values(), bool):
            run = list(group)
            values += run if filled or len(run) == 1 else [len(run)]
    return orjson.dumps(values, option=orjson.OPT_APPEND_NEWLINE)


def unpack_row(line: bytes, width: int) -> list[Any]:
    """The row's place, then its cells."""
    values = orjson.loads(line)
    if type(values) is dict:
        return [None, *values.values()]
    if len(values) > width:
        return values
    whole = values[:1]
    for value in values[1:]:
        whole += [""] * value if type(value) is int else [value]
    return whole


def parse_rows(
    lines: Iterable[bytes], columns: Sequence[str], sources: Mapping[str, str]
) -> Iterator[Row]:
    pairs = [(name, columns.index(source) + 1) for name, source in sources.items()]
    for line in lines:
        values = unpack_row(line, len(columns))
        yield {name: values[position] for name, position in pairs}


def match_columns(
    present: Sequence[str], needed: Columns, optional: Sequence[str], renames: Renames
) -> dict[str, str]:
    """Find the dataset's column for each of the task's. Renaming one to None switches it off."""
    known = list(dict.fromkeys([*(name for names in needed for name in names), *optional]))
    by_key = {_key(column): column for column in present}
    given: dict[str, str | None] = {}
    listed = ", ".join(f'"{column}"' for column in present[:20])
    for name, column in renames.items():
        if name not in known and column in known and column:
            # Written the other way round, as {"headline": "text"}; only one reading is possible.
            name, column = column, name
        if name not in known:
            raise InputError(f'columns: "{name}" is not one of {", ".join(known)}.')
        if column is not None and _key(column) not in by_key:
            raise InputError(f'columns: the dataset has no column "{column}". It has {listed}.')
        given[name] = None if column is None else by_key[_key(column)]
    # A column named "group" that the user made the label is not the optional group as well.
    taken = {name for name in optional if by_key.get(name) in given.values()}
    own = {name: by_key.get(name) for name in known if name not in taken}
    found = {name: column for name, column in (own | given).items() if column is not None}
    # A set that the user mapped comes before one that merely fits.
    mapped = {name for name, column in given.items() if column}
    for names in sorted(needed, key=lambda names: -len(mapped.intersection(names))):
        if found.keys() >= set(names):
            return {name: found[name] for name in (*names, *optional) if name in found}
    wanted = ", or ".join(" and ".join(f'"{name}"' for name in names) for names in needed)
    missing = next(name for name in needed[0] if name not in found)
    raise InputError(
        f"dataset: it needs the columns {wanted}, and has {listed}. Rename them, or map them "
        f'with the option "columns", as {{"{missing}": "your column"}}.'
    )


def _key(column: str) -> str:
    return " ".join(column.casefold().split())
