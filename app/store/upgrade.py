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
from app.store.store import Store
from app.store.tables import Name, Version
from models.starters.catalogue import Card, cards

_ADVISORY_LOCK = int.from_bytes(b"lexigrap")


def upgrade(store: Store) -> None:
    with _alone(store.database):
        upgrade_tables(store.database)
        for card in _unregistered(store):
            _register(store, card)


def upgrade_tables(database: Database) -> None:
    config = _alembic_config()
    _revision(database, config)
    with database.engine.begin() as connection:
        if database.is_sqlite:
            connection.execute(text("PRAGMA journal_mode = WAL"))
            connection.execute(text("BEGIN IMMEDIATE"))
        config.attributes["connection"] = connection
        command.upgrade(config, "head")


def check_upgraded(store: Store) -> None:
    config = _alembic_config()
    head = ScriptDirectory.from_config(config).get_current_head()
    if _revision(store.database, config) != head or _unregistered(store):
        raise ConflictError('The database is not set up for this release. Run "lexigraph migrate".')


def _alembic_config() -> Config:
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
def _alone(database: Database) -> Iterator[None]:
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


def _unregistered(store: Store) -> list[Card]:
    with store.database.read() as session:
        for card in cards().values():
            if (name := session.get(Name, card.name)) and not name.starter:
                raise ConflictError(f'Your model "{card.name}" has the name of a new starter.')
        return [c for c in cards().values() if not session.get(Version, (c.name, c.version))]


def _register(store: Store, card: Card) -> None:
    weights = card.read_weights()
    version = Version(
        name=card.name,
        number=card.version,
        blob=store.blobs.put(weights),
        size=len(weights),
        **card.model_dump(include={"task", "method", "options", "metrics", "credit"}),
    )
    version.pin(card.vectors)
    with store.database.write() as session:
        store.versions.publish(session, version)
        session.get_one(Name, card.name).starter = True
