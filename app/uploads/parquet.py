"""Parquet files."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

from app.uploads.source import MAX_CELL_CHARACTERS, PlacedRow, Source, too_long
from app.uploads.tables import column_names, is_blank
from models.errors import InputError

# One thread leaves the other cores to inference.
_SETTINGS = {
    "threads": "1",
    "autoinstall_known_extensions": "false",
    "temp_directory": "",
    "memory_limit": "2GB",
}
_TABLE = "read_parquet($path, hive_partitioning = false)"
_DECLARED = "SELECT sum(total_uncompressed_size), sum(num_values) FROM parquet_metadata($path)"


def read_parquet(source: Source) -> Iterator[PlacedRow]:
    import duckdb

    file = {"path": str(source.path)}
    try:
        with duckdb.connect(config={**_SETTINGS}) as database:
            unpacked, values = database.execute(_DECLARED, file).fetchall()[0]
            source.check_size(max(unpacked or 0, values or 0))
            columns = _text_columns(database, source)
            if not columns:
                raise InputError(f'"{source.name}" has only binary columns, and no text.')
            # A long text can be stored once for many rows. Measuring it copies nothing.
            sizes = ", ".join(f"sum(strlen({text}))" for text in columns.values())
            measured = database.execute(f"SELECT {sizes} FROM {_TABLE}", file).fetchall()[0]
            source.check_size(sum(filter(None, measured)))
            texts = ", ".join(f"coalesce({text}, '')" for text in columns.values())
            database.execute(f"SELECT {texts} FROM {_TABLE}", file)
            records = chain.from_iterable(iter(lambda: database.fetchmany(64), []))
            for number, cells in enumerate(records, 1):
                if max(map(len, cells)) > MAX_CELL_CHARACTERS:
                    raise too_long(f'A cell of "{source.name}"')
                if not is_blank(cells):
                    yield number, dict(zip(columns, cells, strict=True))
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].replace(str(source.path), source.name)
        raise InputError(f'"{source.name}" cannot be read as Parquet. {cause}') from None


def _text_columns(database: Any, source: Source) -> dict[str, str]:
    """The SQL for each column's text. It names columns by position, so it holds no user's text."""
    file = {"path": str(source.path)}
    described = database.execute(f"SELECT * FROM {_TABLE} LIMIT 0", file).description
    names = column_names([column[0] for column in described], f'"{source.name}"')
    columns = {}
    for number, (name, (_, kind, *_)) in enumerate(zip(names, described, strict=True), 1):
        value = f"#{number}"
        if kind.id == "blob":
            # Some writers store text as bare bytes.
            text = f"try(decode({value}))"
            faults = f"SELECT 1 FROM {_TABLE} WHERE {value} NOT NULL AND {text} IS NULL LIMIT 1"
            is_binary = bool(database.execute(faults, file).fetchall())
        else:
            is_binary = "BLOB" in str(kind)
            if kind.id in ("list", "array", "struct", "map"):
                value = f"to_json({value})"
            elif kind.id in ("float", "double"):
                value = f"nullif({value}, 'nan')"
            text = f"CAST({value} AS VARCHAR)"
        if is_binary:
            source.notes.warn(f'Column "{name[:80]}" holds binary data, and was left out.')
        else:
            columns[name] = text
    return columns
