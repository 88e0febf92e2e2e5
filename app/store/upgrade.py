"""Bring a database up to this release: its tables, and its starters."""

from collections.abc import Iterator
from contextlib import contextmanager
from importlib.resources import files
from pathlib import Path

from alembic import command
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from alembic.script import ScriptDirectory
from filelock import FileLock
from sqlalchemy import Connection, text

from app.errors import ConflictError
from app.store.database import Database
from app.store.starters import register_starters, unregistered
from app.store.store import Store

_ADVISORY_LOCK = int.from_bytes(b"lexigrap")
# SQL_ASCII keeps whatever bytes it is given. The others each refuse most of the world's letters.
_ENCODINGS = ("UTF8", "SQL_ASCII")


def upgrade(store: Store) -> None:
    with migration_lock(store.database):
        upgrade_tables(store.database)
        register_starters(store.database, store.blobs)


def upgrade_tables(database: Database) -> None:
    if database.is_sqlite:
        with database.engine.connect() as connection:
            connection.execute(text("PRAGMA journal_mode = WAL"))
    with database.changing_tables() as connection:
        read_revision(connection)
        run_migrations(connection, "head")


def run_migrations(connection: Connection, revision: str) -> None:
    config = _alembic_config()
    config.attributes["connection"] = connection
    command.upgrade(config, revision)


def check_upgraded(store: Store) -> None:
    head = ScriptDirectory.from_config(_alembic_config()).get_current_head()
    with store.database.snapshot() as connection:
        revision = read_revision(connection)
    if revision != head or unregistered(store.database):
        raise ConflictError('The database is not set up for this release. Run "lexigraph migrate".')


def read_revision(connection: Connection) -> str | None:
    """Give None for an empty database, and refuse one that this release does not know."""
    revision = MigrationContext.configure(connection).get_current_revision()
    scripts = ScriptDirectory.from_config(_alembic_config()).walk_revisions()
    if revision and revision not in {script.revision for script in scripts}:
        raise ConflictError("The database was written by a later release. Upgrade Lexigraph.")
    return revision


@contextmanager
def migration_lock(database: Database) -> Iterator[None]:
    """Let one process upgrade at a time."""
    if database.is_sqlite:
        path = Path(database.engine.url.database or "")
        with FileLock(f"{path}.lock"):
            # It holds users' texts, and SQLite gives its side files the same mode.
            if not path.exists():
                path.touch(mode=0o600)
            yield
    else:
        with database.changing_tables() as connection:
            if (encoding := connection.scalar(text("SHOW server_encoding"))) not in _ENCODINGS:
                raise ConflictError(
                    f"The database's encoding is {encoding}, which cannot hold every language. "
                    "Make one with: CREATE DATABASE name ENCODING 'UTF8' LOCALE 'C' TEMPLATE "
                    "template0"
                )
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})"))
            yield


def _alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    return config
