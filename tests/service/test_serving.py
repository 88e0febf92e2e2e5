import asyncio
import threading

import pytest

from app.errors import UnavailableError
from app.serving.merger import Merger
from app.serving.scheduler import Scheduler
from app.serving.shelf import Shelf
from app.settings import Settings
from app.store.tables import Version
from models.choice import Choice
from models.errors import InputError
from models.starters.catalogue import cards


def test_a_full_queue_refuses_at_once_and_leaves_the_other_lane_free():
    async def scenario():
        scheduler = Scheduler(Settings(max_queued_requests=2, max_wait_seconds=600), threads=1)
        release = threading.Event()
        books = [asyncio.create_task(scheduler.run(10, release.wait)) for _ in range(3)]
        await asyncio.sleep(0)
        try:
            with pytest.raises(UnavailableError, match="2 requests waiting"):
                await scheduler.run(10, release.wait)
            assert await scheduler.run(0.01, len, "page") == 4
        finally:
            release.set()
        assert await asyncio.gather(*books) == [True] * 3
        assert await scheduler.run(10, len, "book") == 4

    asyncio.run(scenario())


def test_requests_merge_and_a_bad_one_fails_alone():
    batches = []

    def shout(_choice, words):
        batches.append(words)
        if "bad" in words:
            raise InputError(f"words[{words.index('bad')}]")
        return [word.upper() for word in words]

    async def ask(*requests):
        merger = Merger(Scheduler(Settings(), threads=1))
        calls = (merger.run(0, shout, Choice(None), words, ()) for words in requests)
        return await asyncio.gather(*calls, return_exceptions=True)

    assert asyncio.run(ask(["a"], [], ["b", "c"])) == [["A"], [], ["B", "C"]]
    assert batches == [["a", "b", "c"]]
    good, bad = asyncio.run(ask(["a"], ["bad"]))
    assert (good, str(bad)) == (["A"], "words[0]")


def test_the_least_recently_used_model_leaves_a_full_shelf(store):
    card = cards()["words"]
    blob = store.blobs.put(card.read_weights())
    for name in "abc":
        with store.database.write() as session:
            version = Version(name=name, task=card.task, method=card.method, blob=blob, size=100)
            store.versions.publish(session, version)

    async def scenario():
        shelf = Shelf(store.versions, max_bytes=250)
        a, b, _, _ = [await shelf.get(name) for name in "abac"]
        assert await shelf.get("a") is a
        assert await shelf.get("b") is not b

    asyncio.run(scenario())
