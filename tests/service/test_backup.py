"""`lexigraph backup` and `restore`, within one kind of database and across both."""

import sqlite3
import stat
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import select

from app.errors import ConflictError
from app.settings import Settings
from app.store.backup import back_up, restore
from app.store.store import Store
from app.store.tables import Table
from app.store.upgrade import check_upgraded, upgrade_tables
from models.errors import InputError
from tests.servers import eventually
from tests.service.samples import embed, submit_long, table, train_quick
from tests.service.stores.releases import unpack, write_recorded


def rows(store):
    with store.database.read() as session:
        return {
            name: session.execute(select(each).order_by(*each.primary_key)).all()
            for name, each in Table.metadata.tables.items()
        }


def test_a_store_moves_whole_to_either_database(blank, postgres, tmp_path, no_starters):
    unpack("0.1.0", blank)
    # Taken before the upgrade, as the manual advises, and so at the old revision.
    back_up(blank, tmp_path / "backup")
    assert stat.S_IMODE((tmp_path / "backup").stat().st_mode) == 0o600
    upgrade_tables(blank.database)
    for name, url in {"sqlite": None, "postgres": postgres.new_database()}.items():
        restored = Store(Settings(home=tmp_path / name, database_url=url))
        # As under Compose, `migrate` has already run.
        upgrade_tables(restored.database)
        restore(restored, tmp_path / "backup")
        assert rows(restored) == rows(blank)
        with pytest.raises(ConflictError, match="already holds"):
            restore(restored, tmp_path / "backup")
        assert rows(restored) == rows(blank)
        restored.database.engine.dispose()


def test_a_backup_is_one_moment_of_a_busy_store_without_what_was_deleted(
    store, tmp_path, no_starters
):
    store.datasets.delete(store.datasets.add("gone", [[(1, {"text": "confidential"})]]).id)
    stopping = threading.Event()

    def upload():
        while not stopping.is_set():
            store.datasets.add("more", [[(1, {"text": str(store.datasets.page(1, 0)[1])})]])

    writer = threading.Thread(target=upload)
    writer.start()
    try:
        eventually(lambda: store.datasets.page(1, 0)[1])
        back_up(store, tmp_path / "backup")
    finally:
        stopping.set()
        writer.join()
    assert b"confidential" not in (tmp_path / "backup").read_bytes()
    restored = Store(Settings(home=tmp_path / "new", database_url=None))
    restore(restored, tmp_path / "backup")
    datasets, count = restored.datasets.page(1000, 0)
    assert count and all(restored.blobs.path(dataset.blob).exists() for dataset in datasets)


def test_a_damaged_or_foreign_file_restores_nothing(tmp_path):
    store = Store(Settings(home=tmp_path / "home"))
    path = write_recorded("0.1.0", tmp_path / "backup")
    whole = path.read_bytes()
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute("UPDATE chunks SET data = x'00' WHERE blob IN (SELECT blob FROM datasets)")
    for content in (path.read_bytes(), whole[: len(whole) // 2], b"name,text\n" * 99, b""):
        path.write_bytes(content)
        with pytest.raises(InputError, match="not a backup"):
            restore(store, path)
    with pytest.raises(InputError, match="does not exist"):
        restore(store, tmp_path / "absent")
    with pytest.raises(ConflictError, match="no store"):
        back_up(store, path)


def test_a_backup_never_replaces_the_store(tmp_path):
    store = Store(Settings(home=tmp_path))
    upgrade_tables(store.database)
    with pytest.raises(InputError, match="the store itself"):
        back_up(store, tmp_path / "lexigraph.db")


def test_the_embedded_service_moves_to_postgres_while_a_job_runs(api, postgres, tmp_path):
    trained, running = train_quick(api, 3), submit_long(api)
    command, url = Path(sys.executable).with_name("lexigraph"), postgres.new_database()
    moved = {"LEXIGRAPH_HOME": str(tmp_path), "LEXIGRAPH_DATABASE_URL": url}
    environment = api.process.environment
    try:
        eventually(lambda: api.job(running)["live"])
        backup = subprocess.check_output([command, "backup", "-"], env=environment)
    finally:
        api.post(f"/v1/admin/jobs/{running}/cancel")
    subprocess.run([command, "restore", "-"], input=backup, env=environment | moved, check=True)

    restored = Store(Settings(home=tmp_path, database_url=url))
    check_upgraded(restored)
    model = restored.versions.load(restored.versions.resolve(trained["name"]), None)
    served = embed(api, trained["name"]).json()["data"][0]["embedding"]
    assert model.embed(["up"])[0] == pytest.approx(served)
    assert restored.datasets.get(trained["dataset"]).preview == table(3)
    assert restored.jobs.get(running).status == "queued"
    restored.database.engine.dispose()
