"""Parquet files."""

from collections.abc import Iterator
from itertools import chain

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
# Some writers store text as bare bytes.
_TABLE = "read_parquet($path, binary_as_string = true, hive_partitioning = false)"
_CELLS = f"SELECT coalesce(CAST(COLUMNS(*) AS VARCHAR), '') FROM {_TABLE}"
_DECLARED = "SELECT sum(total_uncompressed_size), sum(num_values) FROM parquet_metadata($path)"
# A long text can be stored once for many rows. Measuring it copies nothing; fetching it does.
_SIZES = f"SELECT sum(strlen(CAST(COLUMNS(*) AS VARCHAR))) FROM {_TABLE}"
_NAMES = f"SELECT * FROM {_TABLE} LIMIT 0"


def read_parquet(source: Source) -> Iterator[PlacedRow]:
    import duckdb

    file = {"path": str(source.path)}
    try:
        with duckdb.connect(config={**_SETTINGS}) as database:
            unpacked, values = database.execute(_DECLARED, file).fetchall()[0]
            source.check_size(max(unpacked or 0, values or 0))
            header = [column[0] for column in database.execute(_NAMES, file).description]
            names = column_names(header, f'"{source.name}"')
            source.check_size(sum(filter(None, database.execute(_SIZES, file).fetchall()[0])))
            database.execute(_CELLS, file)
            records = chain.from_iterable(iter(lambda: database.fetchmany(64), []))
            for number, cells in enumerate(records, 1):
                if max(map(len, cells)) > MAX_CELL_CHARACTERS:
                    raise too_long(f'A cell of "{source.name}"')
                if not is_blank(cells):
                    yield number, dict(zip(names, cells, strict=True))
    except duckdb.Error as error:
        cause = str(error).partition("\n")[0].replace(str(source.path), source.name)
        raise InputError(f'"{source.name}" cannot be read as Parquet. {cause}') from None
