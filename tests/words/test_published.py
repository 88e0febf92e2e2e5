import tracemalloc
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.training.run import Run
from models.weights import Weights
from models.words import shards
from models.words.published import tiling
from models.words.published import training as published_training
from models.words.published.matrices import ONE_HOT, SIX_BITS, UNICODE
from models.words.published.model import PublishedModel
from models.words.published.networks import DESIGNS
from models.words.task import TiledOptions

LETTERS = "абвгдеж-"


def made_up(count, longest, seed=0):
    random = Random(seed)
    return ["".join(random.choices(LETTERS, k=random.randint(1, longest))) for _ in range(count)]


@given(st.sampled_from([ONE_HOT, SIX_BITS, UNICODE]), st.lists(st.text(LETTERS, max_size=28)))
def test_a_matrix_reads_back_as_its_word(layout, words):
    assert layout.read(2 * layout.write(words, LETTERS) - 1, LETTERS) == words


def test_vectors_have_the_published_lengths():
    lengths = [design.length for design in DESIGNS.values()]
    assert lengths == [72, 800, 72, 96, 128]


@pytest.mark.parametrize("method", ["dense", "conv2d", "conv1d", "unicode"])
def test_short_training_words_are_enough_to_decode_long_ones(method, monkeypatch):
    monkeypatch.setattr(tiling, "_STEPS", 200)
    run, rows = Run(), [{"word": word} for word in made_up(300, 6)]
    trained = published_training.train(method, rows, TiledOptions(steps=2), run)
    model = PublishedModel(Weights.from_bytes(trained.save().to_bytes()))
    unseen = made_up(50, 28, seed=1)
    vectors = model.encode(unseen)
    assert run.metrics["word_error"] == 0
    assert model.decode(300 * vectors)[0] == unseen
    assert model.encode(unseen[:1]) == pytest.approx(vectors[:1], abs=1e-5)
    unfit = ["аб", "а" * 40, "🦀", "а\0б"]
    assert model.inexact(unfit, model.encode(unfit)) == [1, 2, 3]
    random = np.random.default_rng(0).normal(size=(50, model.dimensions))
    assert set(model.decode(random)[0]) == {None}
    with pytest.raises(InputError, match="damaged"):
        PublishedModel(Weights(trained.save().arrays, {"design": "pooled"}))


def test_a_tenth_of_the_distinct_words_is_held_out_and_never_trained_on():
    words = made_up(3000, 8)
    with shards.sharded([{"word": word} for word in words * 2], Run()) as found:
        trained = next(found.pools(10_000, Random(0)))
    assert sorted(trained + found.held_out) == sorted(set(words))
    assert len(found.held_out) / len(set(words)) == pytest.approx(0.1, abs=0.03)


def test_memory_does_not_grow_with_the_dataset(monkeypatch):
    monkeypatch.setattr(shards, "_WORDS_AT_ONCE", 2000)
    monkeypatch.setattr(shards, "_MEASURED_WORDS", 100)

    class Numbers(int):
        def __iter__(self):
            return ({"word": str(number)} for number in range(self))

    peaks = []
    for size in (4000, 24_000):
        tracemalloc.start()
        with shards.sharded(Numbers(size), Run()) as found:
            next(found.pools(1000, Random(0)))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.5 * peaks[0]
