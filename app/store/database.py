"""Sessions on SQLite or Postgres, and the little SQL that differs between them."""

import math
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import orjson
from sqlalchemy import (
    URL,
    ColumnElement,
    Connection,
    Float,
    Select,
    create_engine,
    event,
    exc,
    func,
    literal_column,
    make_url,
    select,
    text,
)
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.orm import Session

from app.settings import Settings

T = TypeVar("T")

# The database cannot be reached or written just now; the same call may work later.
OUTAGES = (exc.OperationalError, exc.InterfaceError, exc.InternalError, exc.TimeoutError)
# A probe that fails sooner than this was refused, so the server is not frozen.
_REFUSAL_SECONDS = 2
# After this long without an answer to a probe, the server is taken to be frozen.
_SILENCE_SECONDS = 5
_SQLITE_ARGUMENTS = {"timeout": 30, "isolation_level": None}
# Postgres's, unless the URL gives its own.
_TIMEOUTS = {"connect_timeout": 3, "tcp_user_timeout": 10_000}
# Emptying the log keeps writers out while it waits for readers, and a backup reads for minutes.
_LOG_WAIT_SECONDS = 1


class Database:
    def __init__(self, settings: Settings) -> None:
        embedded = URL.create("sqlite", database=str(settings.home / "lexigraph.db"))
        url = make_url(settings.database_url or embedded)
        self.is_sqlite = url.get_backend_name() == "sqlite"
        self._stall_milliseconds = int(settings.lease_seconds * 1000)
        self._silent_since = math.inf
        self.engine = create_engine(
            url if self.is_sqlite else url.set(drivername="postgresql+psycopg"),
            connect_args=_SQLITE_ARGUMENTS if self.is_sqlite else _postgres_arguments(url),
            pool_pre_ping=not self.is_sqlite,
            hide_parameters=True,
            json_serializer=_to_json,
            json_deserializer=orjson.loads,
        )
        if self.is_sqlite:
            event.listen(self.engine, "connect", _configure_sqlite)

    @property
    def now(self) -> ColumnElement[float]:
        """Unix time on the database's clock, the one clock that all nodes share."""
        if self.is_sqlite:
            return literal_column("((julianday('now') - 2440587.5) * 86400.0)", Float)
        return literal_column("extract(epoch from clock_timestamp())::float8", Float)

    def insert(self, table: type) -> sqlite.Insert | postgresql.Insert:
        """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
        return sqlite.insert(table) if self.is_sqlite else postgresql.insert(table)

    def probe(self) -> None:
        """While probes go unanswered, new sessions fail at once.

        A frozen server keeps its connections open, so a query on one would wait for good.
        """
        started = time.monotonic()
        self._silent_since = min(self._silent_since, started)
        try:
            with self.engine.connect() as connection:
                connection.execute(select(1))
            self._silent_since = math.inf
        finally:
            # A refused connection fails fast by itself, so sessions need no protection from it.
            if time.monotonic() - started < _REFUSAL_SECONDS:
                self._silent_since = math.inf

    def read(self) -> Session:
        if time.monotonic() - self._silent_since > _SILENCE_SECONDS:
            raise exc.TimeoutError("The database does not answer.")
        return Session(self.engine, expire_on_commit=False)

    @contextmanager
    def write(self) -> Iterator[Session]:
        with self.read() as session, session.begin():
            if self.is_sqlite:
                # A reader that later turns writer fails at once instead of waiting its turn.
                session.execute(text("BEGIN IMMEDIATE"))
            else:
                # A frozen process must not keep its row locks past its lease.
                timeout = f"idle_in_transaction_session_timeout = {self._stall_milliseconds}"
                session.execute(text(f"SET LOCAL {timeout}"))
            yield session

    @contextmanager
    def snapshot(self) -> Iterator[Connection]:
        """Read one moment of the database, for however long, without holding up its writers."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.execute(text("BEGIN"))
            else:
                connection.execute(text("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"))
                _lift_timeouts(connection)
            yield connection

    @contextmanager
    def changing_tables(self) -> Iterator[Connection]:
        """One transaction, however long, for a migration or a restore."""
        with self.engine.begin() as connection:
            if self.is_sqlite:
                connection.execute(text("BEGIN IMMEDIATE"))
            else:
                _lift_timeouts(connection)
            yield connection

    def empty_log(self) -> None:
        """SQLite's write-ahead log keeps old pages, and so deleted texts, until it is cut."""
        if self.is_sqlite:
            path = self.engine.url.database or ""
            with closing(sqlite3.connect(path, _LOG_WAIT_SECONDS)) as connection:
                connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def page(self, query: Select[T], limit: int, offset: int) -> tuple[list[T], int]:
        """Give some of a query's rows, and the count of all."""
        with self.read() as session:
            total = session.scalar(select(func.count()).select_from(query.subquery()))
            return list(session.scalars(query.limit(limit).offset(offset))), total or 0


def _postgres_arguments(url: URL) -> dict[str, Any]:
    timeouts = {name: value for name, value in _TIMEOUTS.items() if name not in url.query}
    # Behind PgBouncer, a statement that one transaction prepared is unknown to the next.
    return timeouts | {"prepare_threshold": None, "client_encoding": "utf8"}


def _configure_sqlite(connection: Any, _record: object) -> None:
    connection.execute("PRAGMA foreign_keys = ON")
    # Otherwise a deleted text stays in the file's free pages.
    connection.execute("PRAGMA secure_delete = ON")


def _lift_timeouts(connection: Connection) -> None:
    for timeout in ("idle_in_transaction_session_timeout", "statement_timeout", "lock_timeout"):
        connection.execute(text(f"SET LOCAL {timeout} = 0"))


def _to_json(value: object) -> str:
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_NON_STR_KEYS
    return orjson.dumps(value, option=options).decode()
