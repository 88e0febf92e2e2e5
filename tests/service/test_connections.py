"""Postgres and Redis as other people set them up."""

import signal
import time
from contextlib import closing

import psycopg
import pytest

from app.broker import Broker
from app.broker_check import BrokerError, check_broker
from app.errors import ConflictError
from app.settings import Settings
from app.store import upgrade as upgrading
from app.store.backup import back_up
from app.store.store import Store
from app.store.tables import Job
from tests.servers import Process, Redis, eventually, free_port, pgbouncer


@pytest.fixture
def connect(tmp_path):
    stores = []

    def opened(url):
        stores.append(Store(Settings(home=tmp_path / "home", database_url=url)))
        return stores[-1]

    yield opened
    for store in stores:
        store.database.engine.dispose()


def test_pgbouncer_in_transaction_mode(postgres, connect, no_starters, tmp_path):
    with pgbouncer(postgres, postgres.new_database()) as url:
        store = connect(url)
        upgrading.upgrade(store)
        # psycopg would prepare a statement at its sixth use.
        for _ in range(20):
            added = store.jobs.add(Job(kind="training", queue="cpu", task="words", uses={}))
            store.leases.fail(store.leases.claim(["cpu"]), "done")
            assert store.jobs.get(added.id).error == "done"
        back_up(store, tmp_path / "backup")


def test_a_sql_ascii_database_keeps_any_text(postgres, connect, no_starters):
    store = connect(postgres.new_database("ENCODING 'SQL_ASCII' LOCALE 'C' TEMPLATE template0"))
    upgrading.upgrade(store)
    added = store.datasets.add("қала.txt", [[(1, {"text": "港 🙂"})]])
    found = store.datasets.get(added.id)
    assert (found.filename, found.preview) == ("қала.txt", [{"text": "港 🙂"}])


@pytest.mark.parametrize("encoding", ["LATIN1", "WIN1251"])
def test_an_encoding_of_one_script_is_refused_by_name(postgres, connect, encoding):
    store = connect(postgres.new_database(f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0"))
    with pytest.raises(ConflictError, match=f"encoding is {encoding}.*UTF8"):
        upgrading.upgrade(store)


@pytest.mark.parametrize(("query", "seconds"), [("", "3"), ("?connect_timeout=30", "30")])
def test_the_urls_timeout_wins(postgres, connect, query, seconds):
    with connect(postgres.new_database() + query).database.engine.connect() as connection:
        used = connection.connection.driver_connection.info.get_parameters()
    assert used["connect_timeout"] == seconds


def test_a_migration_outlasts_the_servers_timeouts(postgres, connect, monkeypatch):
    url = postgres.new_database()
    with psycopg.connect(url, autocommit=True) as connection:
        name = connection.info.dbname
        connection.execute(f"ALTER DATABASE {name} SET idle_in_transaction_session_timeout = 500")
    monkeypatch.setattr(upgrading, "register_starters", lambda *_: time.sleep(0.7))
    store = connect(url)
    upgrading.upgrade(store)
    assert store.jobs.counts() == {}


def check(tmp_path, url, master=None):
    settings = Settings(home=tmp_path, broker_url=url, broker_master=master)
    check_broker(Broker(settings), settings)


def test_a_redis_that_cannot_work_is_refused_but_one_that_is_down_is_not(tmp_path):
    with closing(Redis()) as redis:
        check(tmp_path, redis.url)
        with pytest.raises(BrokerError, match="no database of that number"):
            check(tmp_path, redis.url + "99")
        redis.client.config_set("requirepass", "right")
        check(tmp_path, redis.url.replace("//", "//:right@"))
        for wrong in (redis.url, redis.url.replace("//", "//:wrong@")):
            with pytest.raises(BrokerError, match="password"):
                check(tmp_path, wrong)
    check(tmp_path, redis.url)
    with pytest.raises(BrokerError, match="not a Redis URL"):
        check(tmp_path, "rediz://127.0.0.1")
    bus = ("--cluster-port", str(free_port()), "--dir", tmp_path)
    clustered = Redis("--cluster-enabled", "yes", *bus)
    with closing(clustered), pytest.raises(BrokerError, match="cluster mode"):
        check(tmp_path, clustered.url)


def test_a_worker_takes_jobs_through_sentinel_and_stops_on_a_wrong_password(tmp_path):
    with closing(Redis()) as master:
        configuration = tmp_path / "sentinel.conf"
        configuration.write_text(f"sentinel monitor main 127.0.0.1 {master.port} 1\n")
        with closing(Redis(configuration, "--sentinel")) as sentinel:
            url = sentinel.url.replace("redis:", "sentinel:")
            for refused in ((url, None), (url, "other"), (sentinel.url, "main")):
                with pytest.raises(BrokerError, match="LEXIGRAPH_BROKER_MASTER"):
                    check(tmp_path, *refused)
            settings = {"broker_url": url, "broker_master": "main", "lease_seconds": 2}
            worker = Process(tmp_path / "home", "worker", **settings)
            try:
                eventually(lambda: "worker started" in worker.log)
                store = Store(Settings(home=worker.home))
                unknown = {"kind": "training", "queue": "cpu", "task": "none", "uses": {}}
                first = store.jobs.add(Job(**unknown))
                eventually(lambda: store.jobs.get(first.id).finished)
                # A worker that is still busy takes the next job without its broker.
                eventually(lambda: "job left" in worker.log)
                time.sleep(0.5)
                master.client.config_set("requirepass", "changed")
                master.client.client_kill_filter(_type="normal")
                store.jobs.add(Job(**unknown))
                assert worker.popen.wait(120) == 1
            finally:
                worker.stop(signal.SIGKILL)
            assert "user name or password" in worker.log
