import pytest
from hypothesis import settings

from tests.servers import Api, Postgres

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    """The embedded service, started from a folder whose own packages must not shadow ours."""
    folder = tmp_path_factory.mktemp("embedded")
    for package in ("app", "models", "workers", "migrations"):
        (folder / package).mkdir()
        (folder / package / "__init__.py").write_text("raise SystemExit('shadowed')")
    with Api(folder / "home", cwd=folder, shard_bytes=20_000) as started:
        yield started


@pytest.fixture(scope="session")
def postgres():
    server = Postgres()
    yield server
    server.close()
