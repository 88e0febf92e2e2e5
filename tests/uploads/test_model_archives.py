import hashlib
import io
import json
import sys
import tracemalloc

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from app.errors import NotFoundError
from app.settings import Settings
from app.store import trial
from app.store.archives import import_version
from app.store.store import Store
from app.store.upgrade import upgrade_tables
from models.errors import InputError
from models.starters.catalogue import cards
from models.vectors.table import build_table
from tests.uploads.samples import as_zip


@pytest.fixture(scope="module")
def store(tmp_path_factory):
    opened = Store(Settings(home=tmp_path_factory.mktemp("home"), database_url=None))
    upgrade_tables(opened.database)
    yield opened
    opened.database.engine.dispose()


def table(words=2):
    return build_table([f"w{n}" for n in range(words)], np.ones((words, 1000))).save().to_bytes()


def archive(weights, **changes):
    blob = hashlib.sha256(weights).hexdigest()
    entry = {"name": "moved", "number": 1, "task": "vectors", "method": "import", "blob": blob}
    entry |= {"options": {}, "metrics": {}, "credit": [], "dataset_hash": None, "created": 0}
    manifest = {"lexigraph_archive": 1, "version": entry | changes, "vectors": None}
    return as_zip({"manifest.json": json.dumps(manifest), f"{blob}.safetensors": weights})


def peak_of(action):
    tracemalloc.start()
    try:
        action()
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_the_weights_are_never_held_whole(store):
    weights = table(16_000)
    file = io.BytesIO(archive(weights))
    assert peak_of(lambda: import_version(store, file, "large")) < len(weights) / 2
    assert store.blobs.path(store.versions.resolve("large").blob).read_bytes() == weights


def test_a_member_that_understates_its_size_is_not_inflated(store):
    content = bytearray(as_zip({"manifest.json": b" " * (64 << 20)}))
    size = content.rindex(b"PK\1\2") + 24
    content[size : size + 4] = (10).to_bytes(4, "little")

    def refuse():
        with pytest.raises(InputError, match="CRC"):
            import_version(store, io.BytesIO(content), None)

    assert peak_of(refuse) < 48 << 20


def test_a_metric_too_large_for_an_integer_is_kept(store):
    file = io.BytesIO(archive(table(), metrics={"rows": 10**30}))
    import_version(store, file, "counted")
    assert store.versions.resolve("counted").metrics == {"rows": 1e30}


def test_weights_of_another_task_are_refused(store):
    file = io.BytesIO(archive(table(), task="patterns", method="batch"))
    with pytest.raises(InputError, match="damaged"):
        import_version(store, file, "mixed")
    with pytest.raises(NotFoundError):
        store.versions.resolve("mixed")


@pytest.mark.parametrize(
    ("starter", "step"),
    [
        ("authorship-en", "models.authorship.stylometric.model.Stylometric.compare"),
        ("authorship-ru", "models.authorship.stylometric.model.Stylometric.compare"),
        ("words", "models.words.robust.model.RobustModel.encode"),
    ],
)
def test_a_model_that_loads_but_cannot_answer_fails_its_trial(tmp_path, monkeypatch, starter, step):
    card = cards()[starter]
    (tmp_path / "weights").write_bytes(card.read_weights())
    monkeypatch.setattr(step, lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        trial.try_version(card.task, card.method, str(tmp_path / "weights"), None)


def test_a_crash_in_the_trial_is_a_refusal(store, tmp_path, monkeypatch):
    crashing = tmp_path / "python"
    crashing.write_text("#!/bin/sh\nkill -KILL $$\n")
    crashing.chmod(0o700)
    monkeypatch.setattr(sys, "executable", str(crashing))
    with pytest.raises(InputError, match="crashed"):
        import_version(store, io.BytesIO(archive(table())), "crashing")


@given(st.floats(0, 1, exclude_max=True))
def test_a_truncated_archive_is_refused(store, share):
    content = archive(table())
    with pytest.raises(InputError, match="damaged"):
        import_version(store, io.BytesIO(content[: int(share * len(content))]), "cut")
