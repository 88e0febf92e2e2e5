import lzma

import orjson
import pytest

from app.settings import Settings
from app.store.store import Store
from app.store.upgrade import upgrade
from tests.service.stores.record import FOLDER, contents


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        p: leaf for key, child in children for p, leaf in leaves(child, f"{path}/{key}").items()
    }


@pytest.mark.parametrize("release", ["0.1.0"])
def test_a_released_store_opens_whole_and_answers_as_it_did(release, tmp_path):
    database = lzma.decompress((FOLDER / f"{release}.db.xz").read_bytes())
    (tmp_path / "lexigraph.db").write_bytes(database)
    store = Store(Settings(home=tmp_path))
    upgrade(store)
    then, now = (
        leaves(orjson.loads((FOLDER / f"{release}.json").read_bytes())),
        leaves(contents(store)),
    )
    # A later release may add fields.
    for path, value in then.items():
        if isinstance(value, float):
            value = pytest.approx(value, rel=1e-4, abs=1e-4)
        assert now[path] == value, path
