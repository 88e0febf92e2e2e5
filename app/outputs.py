"""A batch's results as JSON Lines, CSV or Parquet."""

import csv
from collections.abc import Iterator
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


def write_output(blobs: Blobs, shards: list[str], format: Format, target: Path) -> None:
    lines = target if format == "jsonl" else target.with_suffix(".jsonl")
    with lines.open("wb") as file:
        for shard in shards:
            file.writelines(blobs.read_range(shard))
    if format == "csv":
        _write_csv(lines, target)
    elif format == "parquet":
        _write_parquet(lines, target)


def _rows(lines: Path) -> Iterator[dict[str, Any]]:
    with lines.open("rb") as file:
        yield from map(orjson.loads, file)


def _write_csv(lines: Path, target: Path) -> None:
    names = dict.fromkeys(name for row in _rows(lines) for name in _flatten(row))
    # An object that is null in one row has its own columns from the others.
    parents = {name.partition(".")[0] for name in names if "." in name}
    columns = [*(name for name in names if name not in parents and name != "error"), "error"]
    with target.open("w", encoding="utf-8", newline="") as file:
        # Quoted text stays one cell even where a spreadsheet splits on semicolons.
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC)
        writer.writerow(columns)
        for row in map(_flatten, _rows(lines)):
            writer.writerow([_cell(row.get(column)) for column in columns])


def _flatten(row: dict[str, Any]) -> dict[str, Any]:
    flat = {}
    for name, value in row.items():
        if isinstance(value, dict):
            flat.update({f"{name}.{key}": inner for key, inner in value.items()})
        else:
            flat[name] = value
    return flat


def _cell(value: object) -> object:
    if isinstance(value, list | dict):
        return orjson.dumps(value).decode()
    if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS):
        return f"'{value}"
    return value


def _write_parquet(lines: Path, target: Path) -> None:
    import duckdb

    # Declared, since DuckDB would read a label such as "2024-01-01" as a date.
    seen: dict[str, set[str]] = {}
    for row in _rows(lines):
        for name, value in row.items():
            seen.setdefault(name, set()).update(_sql_types(value))
    seen.setdefault("error", set())
    columns = {name: _common_type(types) for name, types in seen.items()}
    config: dict[str, Any] = {"threads": 1, "temp_directory": str(target.parent / "spill")}
    with duckdb.connect(config=config) as connection:
        table = connection.read_json(
            str(lines), columns=columns, format="newline_delimited", maximum_object_size=1 << 26
        )
        table.write_parquet(str(target), row_group_size=20_000)


def _sql_types(value: object) -> list[str]:
    """Give no type where the value does not tell."""
    if isinstance(value, list):
        return [f"{inner}[]" for item in value[:1] for inner in _sql_types(item)]
    if isinstance(value, dict):
        numeric = all(isinstance(inner, float) for inner in value.values())
        return ["MAP(VARCHAR, DOUBLE)" if numeric else "JSON"]
    return [] if value is None else [_SQL_TYPES[type(value)]]


def _common_type(types: set[str]) -> str:
    if len(types) > 1:
        return "DOUBLE" if types == {"BIGINT", "DOUBLE"} else "JSON"
    return next(iter(types), "VARCHAR")
