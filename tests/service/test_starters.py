import asyncio
import hashlib
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import exc

from app.errors import ConflictError, NotFoundError
from app.serving.model_cache import ModelCache
from app.store import starters
from app.store.tables import Job, Name, Version
from app.store.upgrade import check_upgraded, upgrade, upgrade_tables
from models.cancellation import Overrun
from models.errors import InputError
from models.starters import catalogue
from models.vocabulary.index import assemble
from tests.servers import Api
from tests.service.stores.releases import unpack

PACKAGED = catalogue.cards()


@pytest.fixture
def ship(tmp_path, monkeypatch):
    """Replace the package's starters by small ones, given as "name@1", as a release would."""
    folder = tmp_path / "starters"
    monkeypatch.setattr(catalogue, "FOLDER", folder)

    def release(*references):
        shutil.rmtree(folder, ignore_errors=True)
        for reference in references:
            name, _, number = reference.partition("@")
            task, _, language = name.partition("-")
            weights = vocabulary(f"shipped{number}{language}")
            changes = {
                "name": name,
                "version": int(number),
                "task": task,
                "language": language or None,
                "sha256": hashlib.sha256(weights).hexdigest(),
            }
            own = folder / (reference if (folder / name).exists() else name)
            own.mkdir(parents=True)
            (own / "weights.00").write_bytes(weights)
            card = PACKAGED["vocabulary-en"].model_copy(update=changes)
            (own / "card.json").write_text(card.model_dump_json())
        catalogue.all_cards.cache_clear()

    yield release
    catalogue.all_cards.cache_clear()


@pytest.fixture
def released(blank):
    """The recorded 0.1.0 store, with today's tables and no starters yet."""
    unpack("0.1.0", blank)
    upgrade_tables(blank.database)
    return blank


def vocabulary(word):
    return assemble({word: 1.0}, {("a", "e"): 2.0}).save().to_bytes()


def publish(store, name, like):
    """Give a user's model a second name, without today's check of that name."""
    source = store.versions.resolve(like)
    fields = {field: getattr(source, field) for field in ("task", "method", "blob", "size")}
    with store.database.write() as session:
        store.versions.publish(session, Version(name=name, **fields))


def started(store):
    cache = ModelCache(store.versions, max_bytes=1 << 30)
    cache.load_starters()
    return cache


def default(store, name):
    return store.versions.resolve(name).number


@pytest.mark.parametrize("own", ["vocabulary-index", "patterns-batch"])
def test_a_users_model_keeps_a_name_that_a_new_starter_has(released, ship, own):
    publish(released, "vocabulary-de", like=own)
    task = released.versions.resolve(own).task
    ship("vocabulary-de@1", "vocabulary-en@1")
    upgrade(released)
    check_upgraded(released)
    cache, names = started(released), {"de": "starter.vocabulary-de", "en": "vocabulary-en"}
    assert released.versions.resolve("vocabulary-de").blob == released.versions.resolve(own).blob
    assert asyncio.run(cache.get("vocabulary-de")).task == task
    assert not cache.is_starter("vocabulary-de")
    assert cache.is_starter("starter.vocabulary-de")
    assert cache.starters("vocabulary")["de"].model.words == ["shipped1de"]
    assert released.versions.starters("vocabulary") == names

    released.versions.check_name("vocabulary-de", task)
    publish(released, "vocabulary-de", like=own)
    assert released.versions.resolve("vocabulary-de@2").task == task
    with pytest.raises(InputError, match="reserved"):
        released.versions.check_name("starter.vocabulary-de", "vocabulary")
    with pytest.raises(ConflictError, match="is a starter"):
        released.versions.delete("starter.vocabulary-de")

    released.versions.delete("vocabulary-de")
    ship("vocabulary-de@2", "vocabulary-en@1")
    upgrade(released)
    assert started(released).starters("vocabulary")["de"].reference == "starter.vocabulary-de@2"
    with pytest.raises(NotFoundError):
        released.versions.resolve("vocabulary-de")


def test_a_starter_takes_no_name_from_a_waiting_training_or_another_model(released, ship):
    released.jobs.add(Job(kind="training", task="words", name="vocabulary-de", uses={}))
    publish(released, "starter.vocabulary-de", like="vocabulary-index")
    ship("vocabulary-de@1")
    upgrade(released)
    assert released.versions.starters("vocabulary") == {"de": "starter.starter.vocabulary-de"}
    publish(released, "vocabulary-de", like="words-dense")
    assert not started(released).is_starter("vocabulary-de")
    with pytest.raises(InputError, match="reserved"):
        publish(released, "starter.starter.vocabulary-de", like="vocabulary-index")


def test_a_users_model_with_a_starters_name_needs_a_key(released):
    publish(released, "vocabulary-ru", like="vocabulary-index")
    url = released.settings.database_url
    upgrade(released)
    with Api(released.settings.home, "--no-worker", **{"database_url": url} if url else {}) as api:
        route, own = "/v1/words/similar", {"words": ["harbor"], "model": "vocabulary-ru"}
        assert api.ask("POST", route, json=own)["model"] == "vocabulary-ru@1"
        del api.headers["Authorization"]
        api.ask("POST", route, 401, json=own)
        api.ask("GET", "/v1/models/vocabulary-ru", 401)
        assert "vocabulary-ru" not in {m["name"] for m in api.ask("GET", "/v1/models")["data"]}
        reply = api.post(route, json={"words": ["превет"], "language": "ru"})
        assert '"starter.vocabulary-ru@' in reply.text


def test_a_default_follows_the_release_until_an_admin_moves_it(store, ship, monkeypatch):
    moves = []
    monkeypatch.setattr(starters.log, "info", lambda _, **fields: moves.append(fields))
    names = ("vocabulary-en", "vocabulary-ru", "words", "vectors")
    for number in (1, 2):
        ship(*(f"{name}@{number}" for name in names))
        upgrade(store)
    assert [default(store, name) for name in names] == [2, 2, 1, 1]
    assert moves == [{"model": name, "previous": 1, "version": 2} for name in names[:2]]
    store.versions.set_alias("vocabulary-ru", "default", 1)
    ship(*(f"{name}@4" for name in names[:2]))
    upgrade(store)
    assert [default(store, name) for name in names] == [4, 1, 1, 1]
    cache = ModelCache(store.versions, max_bytes=1 << 30)
    assert asyncio.run(cache.get("vocabulary-en@1")).model.words == ["shipped1en"]


def test_a_store_of_the_first_release_gets_this_releases_starters(released, monkeypatch):
    """The recorded store has no starters, so its users' models stand in for their version 1."""
    stand_ins = {
        v.task: v for h in released.versions.page(99, 0, starters_only=False)[0] for v in h.versions
    }
    replaced = [card for card in PACKAGED.values() if card.version > 1]
    with released.database.write() as session:
        for card in replaced:
            old = stand_ins[card.task]
            fields = ("task", "method", "blob", "size", "vectors_name", "vectors_number")
            copy = Version(name=card.name, **{field: getattr(old, field) for field in fields})
            released.versions.publish(session, copy)
            session.get(Name, card.name).starter = True
    moves = []
    monkeypatch.setattr(starters.log, "info", lambda _, **fields: moves.append(fields["model"]))
    upgrade(released)
    moved = [card for card in replaced if card.task not in ("words", "vectors")]
    assert sorted(moves) == sorted(card.name for card in moved)
    cache = ModelCache(released.versions, max_bytes=1 << 30)
    for card in moved:
        assert default(released, card.name) == card.version
        assert asyncio.run(cache.get(f"{card.name}@1")).reference == f"{card.name}@1"


def test_a_fresh_store_gets_the_shipped_versions_under_their_numbers(store, ship):
    ship("vocabulary-en@3", "vocabulary-en@2", "vectors@2", "vectors@1")
    upgrade(store)
    assert [v.number for v in store.versions.history("vocabulary-en").versions] == [2, 3]
    assert (default(store, "vocabulary-en"), default(store, "vectors")) == (3, 2)
    cache = ModelCache(store.versions, max_bytes=1 << 30)
    assert asyncio.run(cache.get("vocabulary-en@2")).model.words == ["shipped2en"]
    # Going back to an earlier release adds its version once, and moves nothing.
    ship("vocabulary-en@1")
    upgrade(store)
    check_upgraded(store)
    assert default(store, "vocabulary-en") == 3


def test_a_languages_starter_loads_once_on_first_use_and_never_on_the_loop(
    store, ship, monkeypatch
):
    ship("vocabulary@1", "vocabulary-de@1", "vocabulary-en@1")
    upgrade(store)
    loads, load = [], store.versions.load
    monkeypatch.setattr(store.versions, "load", lambda *a: loads.append(a[0].name) or load(*a))
    found = started(store).starters("vocabulary")

    async def on_the_loop(language):
        return found.get(language)

    def unreachable():
        raise exc.TimeoutError

    monkeypatch.setattr(store.database, "read", unreachable)
    assert (sorted(found), "de" in found, "fr" in found) == (["", "de", "en"], True, False)
    assert asyncio.run(on_the_loop("")).reference == "vocabulary@1"
    assert asyncio.run(on_the_loop("fr")) is None
    with pytest.raises(Overrun):
        asyncio.run(on_the_loop("de"))
    with ThreadPoolExecutor(8) as threads:
        answers = set(threads.map(found.get, ["de"] * 8))
    assert answers == {asyncio.run(on_the_loop("de"))}
    assert loads == ["vocabulary", "vocabulary-de"]


def test_weights_that_were_released_change_only_with_their_version():
    # A store that has a version never takes other weights for it.
    released = {
        "authorship-en@1": "e98f41519255",
        "authorship-ru@1": "f2592d1a6eb3",
        "informativeness@1": "d3f2e79593a9",
        "lexicon@1": "954df6841c88",
        "patterns-en@1": "e383cff129a8",
        "patterns-kk@1": "9eeabca57139",
        "patterns-ru@1": "3672ca3d1f5d",
        "vectors@1": "cfd2b732aad7",
        "vocabulary-en@1": "b6b2d0fc2d00",
        "vocabulary-ru@1": "7669003ce30b",
        "words@1": "212f8f655fe6",
    }
    for card in catalogue.all_cards():
        assert card.sha256.startswith(released.get(card.reference, "")), card.reference
