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
from sqlalchemy import text

from app.errors import ConflictError
from app.store.database import Database
from app.store.starters import register_starters, unregistered
from app.store.store import Store

_ADVISORY_LOCK = int.from_bytes(b"lexigrap")


def upgrade(store: Store) -> None:
    with _migration_lock(store.database):
        upgrade_tables(store.database)
        register_starters(store.database, store.blobs)


def upgrade_tables(database: Database) -> None:
    config = alembic_config()
    _revision(database, config)
    with database.engine.begin() as connection:
        if database.is_sqlite:
            connection.execute(text("PRAGMA journal_mode = WAL"))
            connection.execute(text("BEGIN IMMEDIATE"))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def check_upgraded(store: Store) -> None:
    config = alembic_config()
    head = ScriptDirectory.from_config(config).get_current_head()
    if _revision(store.database, config) != head or unregistered(store.database):
        raise ConflictError('The database is not set up for this release. Run "lexigraph migrate".')


def alembic_config() -> Config:
    config = Config()
    config.set_main_option("script_location", str(files("migrations")).replace("%", "%%"))
    return config


def _revision(database: Database, config: Config) -> str | None:
    with database.engine.connect() as connection:
        revision = MigrationContext.configure(connection).get_current_revision()
    known = {script.revision for script in ScriptDirectory.from_config(config).walk_revisions()}
    if revision and revision not in known:
        raise ConflictError("The database was written by a later release. Upgrade Lexigraph.")
    return revision


@contextmanager
def _migration_lock(database: Database) -> Iterator[None]:
    """Let one process upgrade at a time."""
    if database.is_sqlite:
        path = Path(database.engine.url.database or "")
        with FileLock(f"{path}.lock"):
            # It holds users' texts, and SQLite gives its side files the same mode.
            if not path.exists():
                path.touch(mode=0o600)
            yield
    else:
        with database.engine.begin() as connection:
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_ADVISORY_LOCK})"))
            yield
