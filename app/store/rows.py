"""A stored dataset as a task sees it: its own columns, under its own names."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import orjson

from models.errors import InputError
from models.task import Columns, Row


@dataclass(frozen=True)
class StoredRows:
    path: Path
    count: int
    # The task's name for each column, and the dataset's.
    sources: Mapping[str, str]

    def __iter__(self) -> Iterator[Row]:
        with self.path.open("rb") as lines:
            yield from parse_rows(lines, self.sources)

    def __len__(self) -> int:
        return self.count


def parse_rows(lines: Iterable[bytes], sources: Mapping[str, str]) -> Iterator[Row]:
    pairs = list(sources.items())
    for row in map(orjson.loads, lines):
        yield {name: row[source] for name, source in pairs}


def match_columns(
    present: Sequence[str], needed: Columns, optional: Sequence[str], renames: Mapping[str, str]
) -> dict[str, str]:
    """Find the dataset's column for each of the task's."""
    known = list(dict.fromkeys([*(name for names in needed for name in names), *optional]))
    by_key = {_key(column): column for column in present}
    found = {name: by_key[name] for name in known if name in by_key}
    listed = ", ".join(f'"{column}"' for column in present[:20])
    for name, column in renames.items():
        if name not in known and column in known:
            # Written the other way round, as {"headline": "text"}; only one reading is possible.
            name, column = column, name
        if name not in known:
            raise InputError(f'columns: "{name}" is not one of {", ".join(known)}.')
        if _key(column) not in by_key:
            raise InputError(f'columns: the dataset has no column "{column}". It has {listed}.')
        found[name] = by_key[_key(column)]
    # A set that the user mapped comes before one that merely fits.
    mapped = {*renames, *renames.values()}
    for names in sorted(needed, key=mapped.isdisjoint):
        if found.keys() >= set(names):
            return {name: found[name] for name in (*names, *optional) if name in found}
    wanted = ", or ".join(" and ".join(f'"{name}"' for name in names) for names in needed)
    raise InputError(
        f"dataset: it needs the columns {wanted}, and has {listed}. Rename them, or map them "
        f'with the option "columns", as {{"{needed[0][0]}": "your column"}}.'
    )


def _key(column: str) -> str:
    return " ".join(column.casefold().split())
