import orjson
import pytest

from app.store.upgrade import upgrade
from tests.service.stores.record import FOLDER, contents
from tests.service.stores.releases import RELEASES, unpack


def leaves(value, path=""):
    if not isinstance(value, dict | list):
        return {path: value}
    children = value.items() if isinstance(value, dict) else enumerate(value)
    return {
        p: leaf for key, child in children for p, leaf in leaves(child, f"{path}/{key}").items()
    }


@pytest.mark.parametrize("release", RELEASES)
def test_a_released_store_opens_whole_and_answers_as_it_did(release, blank):
    unpack(release, blank)
    upgrade(blank)
    then, now = (
        leaves(orjson.loads((FOLDER / f"{release}.json").read_bytes())),
        leaves(contents(blank)),
    )
    # A later release may add fields.
    for path, value in then.items():
        if isinstance(value, float):
            value = pytest.approx(value, rel=1e-4, abs=1e-4)
        assert now[path] == value, path
