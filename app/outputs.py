"""A batch's results as JSON Lines, CSV or Parquet."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any, Literal

import orjson

from app.store.blobs import Blobs

Format = Literal["jsonl", "csv", "parquet"]
MEDIA_TYPES: dict[Format, str] = {
    "jsonl": "application/x-ndjson",
    "csv": "text/csv",
    "parquet": "application/vnd.apache.parquet",
}
_SQL_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}
_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_BLOCK_BYTES = 1 << 16
_NULL = type(None)

# Some rows, a column at a time, so that most loops over them run in C.
_Columns = dict[str, list[Any]]


def write_output(blobs: Blobs, shards: list[str], format: Format, target: Path) -> None:
    lines = target if format == "jsonl" else target.with_suffix(".jsonl")
    with lines.open("wb") as file:
        for shard in shards:
            file.writelines(blobs.read_range(shard))
    if format == "csv":
        _write_csv(lines, target)
    elif format == "parquet":
        _write_parquet(lines, target)


def _blocks(lines: Path) -> Iterator[list[dict[str, Any]]]:
    with lines.open("rb") as file:
        while block := file.readlines(_BLOCK_BYTES):
            yield list(map(orjson.loads, block))


def _columns(rows: list[dict[str, Any]]) -> _Columns:
    names = dict.fromkeys(chain.from_iterable(rows))
    return {name: [row.get(name) for row in rows] for name in names}


def _flat_columns(rows: list[dict[str, Any]]) -> _Columns:
    flat = {}
    for name, values in _columns(rows).items():
        if dict in map(type, values):
            inner = _columns([value or {} for value in values])
            flat.update({f"{name}.{key}": column for key, column in inner.items()})
        else:
            flat[name] = values
    return flat


def _write_csv(lines: Path, target: Path) -> None:
    # An object has a column for each of its keys, in its own place, even if it starts as null.
    found: dict[str, dict[str, None]] = {}
    for rows in _blocks(lines):
        for name in _flat_columns(rows):
            found.setdefault(name.partition(".")[0], {})[name] = None
    found.pop("error", None)
    names = [
        name for field, own in found.items() for name in own if name != field or len(own) == 1
    ] + ["error"]
    with target.open("w", encoding="utf-8", newline="") as file:
        file.write(",".join(_cells(names)) + "\r\n")
        for rows in _blocks(lines):
            flat = _flat_columns(rows)
            cells = [_cells(flat.get(name, [None] * len(rows))) for name in names]
            file.write("\r\n".join(map(",".join, zip(*cells, strict=True))) + "\r\n")


def _cells(values: list[Any]) -> list[str]:
    kinds = set(map(type, values))
    if kinds <= {int, float, _NULL}:
        # orjson writes floats several times as fast as Python does.
        return orjson.dumps(values).decode()[1:-1].replace("null", '""').split(",")
    if kinds <= {str, _NULL}:
        distinct = {value: _cell(value) for value in set(values)}
        return list(map(distinct.__getitem__, values))
    return list(map(_cell, values))


def _cell(value: object) -> str:
    if isinstance(value, int | float):
        return str(value)
    text = value or "" if isinstance(value, str | None) else orjson.dumps(value).decode()
    inert = f"'{text}" if text.lstrip().startswith(_FORMULA_STARTS) else text
    # Quoted text stays one cell even where a spreadsheet splits on semicolons.
    return '"' + inert.replace('"', '""') + '"'


def _write_parquet(lines: Path, target: Path) -> None:
    import duckdb

    # Declared, since DuckDB would read a label such as "2024-01-01" as a date.
    seen: dict[str, set[str]] = {}
    for rows in _blocks(lines):
        for name, values in _columns(rows).items():
            seen.setdefault(name, set()).update(_sql_types(values))
    seen.setdefault("error", set())
    columns = {name: _common_type(types) for name, types in seen.items()}
    config: dict[str, Any] = {"threads": 1, "temp_directory": str(target.parent / "spill")}
    with duckdb.connect(config=config) as connection:
        table = connection.read_json(
            str(lines), columns=columns, format="newline_delimited", maximum_object_size=1 << 26
        )
        table.write_parquet(str(target), row_group_size=20_000)


def _sql_types(values: list[Any]) -> Iterator[str]:
    """Give no type where the values do not tell."""
    for kind in set(map(type, values)) - {_NULL}:
        alike: Iterator[Any] = (value for value in values if type(value) is kind)
        if kind is list:
            yield from (f"{inner}[]" for inner in _sql_types([v[0] for v in alike if v]))
        elif kind is dict:
            numeric = set(map(type, chain.from_iterable(map(dict.values, alike)))) <= {float}
            yield "MAP(VARCHAR, DOUBLE)" if numeric else "JSON"
        else:
            yield _SQL_TYPES[kind]


def _common_type(types: set[str]) -> str:
    if len(types) > 1:
        return "DOUBLE" if types == {"BIGINT", "DOUBLE"} else "JSON"
    return next(iter(types), "VARCHAR")
