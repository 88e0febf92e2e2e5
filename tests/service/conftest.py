import pytest

from app.settings import Settings
from app.store.store import Store
from app.store.upgrade import upgrade_tables
from tests.cluster import Cluster


@pytest.fixture(scope="session")
def _cluster(tmp_path_factory):
    folder = tmp_path_factory.mktemp("cluster")
    with Cluster(folder, lease_seconds=3, shard_bytes=20_000) as started:
        yield started


@pytest.fixture
def cluster(_cluster):
    _cluster.keep_workers(2)
    yield _cluster
    for job in _cluster.api.ask("GET", "/v1/admin/jobs")["data"]:
        if not job["finished"]:
            _cluster.api.post(f"/v1/admin/jobs/{job['id']}/cancel")


@pytest.fixture(
    params=["sqlite", pytest.param("postgres", marks=pytest.mark.xdist_group("cluster"))]
)
def either(request):
    """The embedded service, and then a replica on Postgres and Redis."""
    if request.param == "sqlite":
        return request.getfixturevalue("api")
    return request.getfixturevalue("cluster").api


@pytest.fixture(params=["sqlite", "postgres"])
def database_url(request):
    return request.getfixturevalue("postgres").new_database() if request.param != "sqlite" else None


@pytest.fixture
def blank(database_url, tmp_path):
    """A store without even tables."""
    opened = Store(Settings(home=tmp_path / "home", database_url=database_url))
    yield opened
    opened.database.engine.dispose()


@pytest.fixture
def store(blank):
    """Empty tables, without the starters."""
    upgrade_tables(blank.database)
    return blank


@pytest.fixture
def no_starters(monkeypatch):
    """Upgrades leave them out, since storing them takes seconds."""
    monkeypatch.setattr("app.store.upgrade.register_starters", lambda *_: None)
