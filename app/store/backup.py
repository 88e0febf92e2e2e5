"""A backup is one SQLite file with the store's tables, whichever database they came from."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sqlalchemy import (
    URL,
    Connection,
    MetaData,
    Select,
    Table,
    exc,
    or_,
    select,
    text,
    update,
)

from app.errors import ConflictError
from app.store.database import Database
from app.store.store import Store
from app.store.tables import Table as Declared
from app.store.upgrade import migration_lock, read_revision, run_migrations, upgrade
from models.errors import InputError

_ROWS_AT_ONCE = 1000
_CHUNKS_AT_ONCE = 8


def back_up(store: Store, path: Path) -> None:
    """Copy one moment of the store, at its own revision, while others go on writing to it."""
    if path.exists() and not path.is_file():
        raise InputError(f'"{path}" is not a plain file. Give a file\'s name, or - for the output.')
    if store.database.is_sqlite:
        live = Path(store.database.engine.url.database or "")
        if not live.exists():
            raise ConflictError(f'There is no store at "{live}". Is LEXIGRAPH_HOME right?')
        if path.exists() and path.samefile(live):
            raise InputError(f'"{path}" is the store itself. Give another name.')
    # An earlier backup of this name is replaced only by a whole one.
    partial = path.with_name(f"{path.name}.partial")
    partial.unlink(missing_ok=True)
    partial.touch(mode=0o600)
    try:
        with store.database.snapshot() as source, _open(store, partial) as file:
            if read_revision(source) is None:
                raise ConflictError("The database is empty. Is LEXIGRAPH_DATABASE_URL right?")
            with file.changing_tables() as target:
                copy_tables(source, target)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def restore(store: Store, path: Path) -> None:
    """Fill a store that holds nothing of a user's, all or nothing, and then upgrade it."""
    if not os.access(path, os.R_OK):
        raise InputError(f'"{path}" does not exist, or cannot be read.')
    with _open(store, path) as file, file.snapshot() as source:
        _check_whole(source, path)
        with migration_lock(store.database), store.database.changing_tables() as target:
            _drop_unused_tables(target)
            jobs = copy_tables(source, target)["jobs"]
            # Their workers stayed behind. They go on from their checkpoints.
            target.execute(update(jobs).filter_by(status="running").values(status="queued"))
    upgrade(store)


def copy_tables(source: Connection, target: Connection) -> dict[str, Table]:
    """Make the source's revision in an empty target, and copy the rows."""
    revision = read_revision(source)
    assert revision
    run_migrations(target, revision)
    tables = _reflect(target)
    del tables["alembic_version"]
    for table in tables.values():
        size = _CHUNKS_AT_ONCE if table.name == "chunks" else _ROWS_AT_ONCE
        with source.execute(_rows(table).execution_options(yield_per=size)) as result:
            for rows in result.mappings().partitions():
                target.execute(table.insert(), list(map(dict, rows)))
    return tables


@contextmanager
def _open(store: Store, path: Path) -> Iterator[Database]:
    url = URL.create("sqlite", database=str(path)).render_as_string()
    file = Database(store.settings.model_copy(update={"database_url": url}))
    try:
        yield file
    finally:
        file.engine.dispose()


def _reflect(connection: Connection) -> dict[str, Table]:
    """Give our tables as they are, each after those that it refers to."""
    ours, found = {*Declared.metadata.tables, "alembic_version"}, MetaData()
    found.reflect(connection, only=lambda name, _: name in ours)
    return {table.name: table for table in found.sorted_tables}


def _rows(table: Table) -> Select[Any]:
    query = select(table)
    if table.name in ("blobs", "chunks"):
        # What was deleted, or is half written, stays out.
        sha256 = table.c.sha256 if table.name == "blobs" else table.c.blob
        return query.where(or_(*(sha256.in_(select(each)) for each in _blob_columns(table))))
    # A shard refers to its batch, and a version to the earlier one that it was built on.
    if own := [key.parent for key in table.foreign_keys if key.column.table is table]:
        return query.order_by(own[0].is_not(None), table.c.created)
    return query


def _blob_columns(table: Table) -> list[Any]:
    return [
        key.parent
        for other in table.metadata.tables.values()
        for key in other.foreign_keys
        if key.column.table.name == "blobs" and other.name != "chunks"
    ]


def _check_whole(source: Connection, path: Path) -> None:
    try:
        if read_revision(source) is None:
            raise InputError(f'"{path}" is not a backup of Lexigraph.')
        whole = source.scalar(text("PRAGMA quick_check")) == "ok" and _blobs_are_whole(source)
    except exc.DatabaseError:
        whole = False
    if not whole:
        raise InputError(f'"{path}" is damaged, or is not a backup. Nothing was restored.')


def _blobs_are_whole(source: Connection) -> bool:
    tables = _reflect(source)
    chunks = tables["chunks"].c
    for sha256 in source.scalars(_rows(tables["blobs"])).all():
        digest = hashlib.sha256()
        query = select(chunks.data).where(chunks.blob == sha256).order_by(chunks.position)
        for data in source.scalars(query.execution_options(yield_per=_CHUNKS_AT_ONCE)):
            digest.update(data)
        if digest.hexdigest() != sha256:
            return False
    return True


def _drop_unused_tables(target: Connection) -> None:
    """`migrate` or a first start may have run, and added the starters."""
    read_revision(target)
    tables = _reflect(target)
    if "names" in tables:
        names = tables["names"]
        held = {name: select(tables[name]) for name in ("datasets", "jobs", "keys")}
        held["models"] = select(names).where(~names.c.starter)
        for kind, rows in held.items():
            if target.scalar(select(rows.exists())):
                raise ConflictError(
                    f"This store already holds {kind}, which a restore would replace. Restore "
                    "into a new LEXIGRAPH_HOME, or an empty database."
                )
    for table in reversed(tables.values()):
        table.drop(target)
