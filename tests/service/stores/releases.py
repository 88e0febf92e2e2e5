"""The recorded stores, as their releases left them, on either database."""

import lzma
from pathlib import Path

from app.settings import Settings
from app.store.backup import copy_tables
from app.store.database import Database

FOLDER = Path(__file__).parent
RELEASES = sorted(path.name.removesuffix(".db.xz") for path in FOLDER.glob("*.db.xz"))


def write_recorded(release, path):
    path.write_bytes(lzma.decompress((FOLDER / f"{release}.db.xz").read_bytes()))
    return path


def unpack(release, store):
    """Fill a store that has no tables yet."""
    write_recorded(release, store.settings.home / "lexigraph.db")
    if not store.database.is_sqlite:
        recorded = Database(Settings(home=store.settings.home, database_url=None))
        with recorded.snapshot() as source, store.database.changing_tables() as target:
            copy_tables(source, target)
        recorded.engine.dispose()
