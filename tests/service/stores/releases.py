"""The recorded stores, as their releases left them, on either database."""

import lzma
import sqlite3
from contextlib import closing
from pathlib import Path

from alembic import command
from sqlalchemy import MetaData, create_engine, select, text

from app.store.upgrade import alembic_config

FOLDER = Path(__file__).parent
RELEASES = sorted(path.name.removesuffix(".db.xz") for path in FOLDER.glob("*.db.xz"))


def unpack(release, store):
    """Fill a store that has no tables yet."""
    path = store.settings.home / ("lexigraph.db" if store.database.is_sqlite else "recorded.db")
    path.write_bytes(lzma.decompress((FOLDER / f"{release}.db.xz").read_bytes()))
    if store.database.is_sqlite:
        return
    recorded, tables = create_engine("sqlite://", creator=lambda: sqlite3.connect(path)), MetaData()
    with closing(recorded.connect()) as source, store.database.engine.begin() as target:
        config = alembic_config()
        config.attributes["connection"] = target
        command.upgrade(config, source.scalar(text("SELECT version_num FROM alembic_version")))
        tables.reflect(target, only=lambda name, _: name != "alembic_version")
        for table in tables.sorted_tables:
            # In the order written, so that a row follows those that it refers to.
            if rows := source.execute(select(table).order_by(text("rowid"))).mappings().all():
                target.execute(table.insert(), rows)
    recorded.dispose()
