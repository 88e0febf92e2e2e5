"""JSON Lines of results a column at a time, so that most loops over them run in C."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import orjson

NULL = type(None)
# A field, and one of its keys if it is an object.
Heading = tuple[str, ...]

_BLOCK_BYTES = 1 << 16


def blocks(lines: Path) -> Iterator[list[dict[str, Any]]]:
    with lines.open("rb") as file:
        while block := file.readlines(_BLOCK_BYTES):
            yield list(map(orjson.loads, block))


def by_column(rows: list[dict[str, Any]]) -> dict[str, list[Any]]:
    names = dict.fromkeys(chain.from_iterable(rows))
    return {name: [row.get(name) for row in rows] for name in names}


def sheet_headings(lines: Path) -> list[Heading]:
    """An object has a column for each of its keys, in its own place, even if it starts as null."""
    found: defaultdict[str, dict[Heading, None]] = defaultdict(dict)
    for rows in blocks(lines):
        for heading in _flatten(rows):
            found[heading[0]][heading] = None
    found.pop("error", None)
    return [
        heading for own in found.values() for heading in own if len(heading) > 1 or len(own) == 1
    ] + [("error",)]


def sheet_blocks(lines: Path, headings: list[Heading]) -> Iterator[list[list[Any]]]:
    """Some rows at a time, as a list of values for each heading."""
    for rows in blocks(lines):
        flat, empty = _flatten(rows), [None] * len(rows)
        yield [flat.get(heading, empty) for heading in headings]


def _flatten(rows: list[dict[str, Any]]) -> dict[Heading, list[Any]]:
    flat: dict[Heading, list[Any]] = {}
    for name, values in by_column(rows).items():
        if dict in map(type, values):
            inner = by_column([value or {} for value in values])
            flat.update({(name, key): column for key, column in inner.items()})
        else:
            flat[name,] = values
    return flat
