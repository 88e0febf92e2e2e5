"""Results as Parquet, with a type for each field."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from app.outputs.columns import NULL, blocks, by_column

_SQL_TYPES = {bool: "BOOLEAN", int: "BIGINT", float: "DOUBLE", str: "VARCHAR"}


def write_parquet(lines: Path, target: Path) -> None:
    import duckdb

    # Declared, since DuckDB would read a label such as "2024-01-01" as a date.
    seen: dict[str, set[str]] = {}
    for rows in blocks(lines):
        for name, values in by_column(rows).items():
            seen.setdefault(name, set()).update(_sql_types(values))
    seen["error"] = seen.pop("error", set())
    if "row" in seen:
        seen["row"].add("BIGINT")
    columns = {name: _common_type(types) for name, types in seen.items()}
    config: dict[str, Any] = {"threads": 1, "temp_directory": str(target.parent / "spill")}
    with duckdb.connect(config=config) as connection:
        table = connection.read_json(
            str(lines), columns=columns, format="newline_delimited", maximum_object_size=1 << 26
        )
        table.write_parquet(str(target), row_group_size=20_000)


def _sql_types(values: list[Any]) -> Iterator[str]:
    """Give no type where the values do not tell."""
    for kind in set(map(type, values)) - {NULL}:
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
