import asyncio
import tracemalloc

import numpy as np
import pytest
import torch

from app.serving.memory import deep_size
from app.serving.model_cache import ModelCache
from app.store.tables import Version
from models.starters.catalogue import cards
from models.vocabulary.index import Vocabulary
from models.weights import Weights


def test_a_models_size_is_what_loading_it_allocates():
    data = cards()["vocabulary-en"].read_weights()
    # The first load also compiles kernels.
    Vocabulary(Weights.from_bytes(data))
    tracemalloc.start()
    model = Vocabulary(Weights.from_bytes(data))
    allocated, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert deep_size(model) == pytest.approx(allocated, rel=0.1)


def test_shared_data_is_counted_once_and_a_base_not_at_all():
    own, base = np.zeros(1 << 20, np.uint8), [np.zeros(1 << 22, np.uint8)]
    model = {"view": own[5:10], "tensor": torch.from_numpy(own), "borrowed": base[0]}
    assert deep_size(model, base) == pytest.approx(1 << 20, rel=0.01)
    assert deep_size(torch.nn.Linear(512, 512)) == pytest.approx(4 * 513 * 512, rel=0.01)


def test_the_least_recently_used_model_leaves_when_memory_is_full(store):
    card = cards()["vocabulary-en"]
    data = card.read_weights()
    fields = {"task": card.task, "method": card.method, "blob": store.blobs.put(data)}
    for name in "abc":
        with store.database.write() as session:
            store.versions.publish(session, Version(name=name, size=len(data), **fields))
    room_for_two = int(2.5 * deep_size(Vocabulary(Weights.from_bytes(data))))
    assert room_for_two > 3 * len(data)

    async def scenario():
        cache = ModelCache(store.versions, room_for_two)
        a, b, _, _ = [await cache.get(name) for name in "abac"]
        assert await cache.get("a") is a
        assert await cache.get("b") is not b

    asyncio.run(scenario())
