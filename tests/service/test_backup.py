"""Backup and restore, as docs/deployment.md gives them."""

import sqlite3
import subprocess
from contextlib import closing

import pytest

from app.settings import Settings
from app.store.store import Store
from app.store.upgrade import check_upgraded
from tests.servers import program
from tests.service.samples import embed, table, train_quick


def assert_restored(api, job, restored):
    check_upgraded(restored)
    model = restored.versions.load(restored.versions.resolve(job["name"]), None)
    served = embed(api, job["name"]).json()["data"][0]["embedding"]
    assert model.embed(["up"])[0] == pytest.approx(served)
    assert restored.datasets.get(job["dataset"]).preview == table(3)
    assert restored.jobs.get(job["id"]).model == job["model"]


def test_a_running_sqlite_store(api, tmp_path):
    job = train_quick(api, 3)
    with (
        closing(sqlite3.connect(api.process.home / "lexigraph.db")) as live,
        closing(sqlite3.connect(tmp_path / "lexigraph.db")) as copy,
    ):
        live.backup(copy)
    assert_restored(api, job, Store(Settings(home=tmp_path)))


@pytest.mark.xdist_group("cluster")
def test_a_running_postgres_store(cluster, tmp_path):
    job = train_quick(cluster.api, 3)
    dump, empty = tmp_path / "lexigraph.dump", cluster.postgres.new_database()
    live = cluster.settings["database_url"]
    quickly = "--compress=0"
    subprocess.run(
        [program("pg_dump"), "--format=custom", quickly, f"--file={dump}", live], check=True
    )
    subprocess.run([program("pg_restore"), "--no-owner", f"--dbname={empty}", dump], check=True)
    assert_restored(cluster.api, job, Store(Settings(home=tmp_path, database_url=empty)))
