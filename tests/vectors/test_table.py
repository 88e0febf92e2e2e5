import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError
from models.starters.catalogue import load_starter
from models.vectors.table import build_table, load_table, table_key
from models.weights import Weights

WORDS = ["the", "кошка", "house", "boat", "ёж", "水"]
KEYS = [table_key(word) for word in WORDS]
TABLE = build_table(KEYS, 2 * np.eye(len(KEYS), dtype=np.float32))
quick = settings(max_examples=60, deadline=None, derandomize=True)


@quick
@given(st.lists(st.text(max_size=6).map(table_key).filter(bool), min_size=1, unique=True))
def test_every_stored_word_gets_its_own_row_back(keys):
    keys = [key for key in keys if table_key(key) == key] or ["a"]
    vectors = np.random.default_rng(0).normal(size=(len(keys), 3)).astype(np.float32)
    table = load_table(Weights.from_bytes(build_table(keys, vectors).save().to_bytes()))
    assert np.array_equal(table.word_vectors(keys), vectors)
    assert table.frequent_words(len(keys)) == keys


@quick
@given(st.lists(st.text("thekошка水 -\0\u0301Σ🦀", max_size=8), max_size=8))
def test_any_word_gets_the_same_vector_alone_and_in_a_batch(words):
    together = TABLE.word_vectors(words)
    assert together.shape == (len(words), 6) and together.dtype == np.float32
    for word, vector in zip(words, together, strict=True):
        assert TABLE.word_vectors([word])[0] == pytest.approx(vector, abs=1e-6)
        assert vector.any() == bool(table_key(word))


def test_case_composition_and_stray_spaces_change_nothing():
    written = TABLE.word_vectors([" HOUSE ", unicodedata.normalize("NFD", "Ёж")])
    assert np.array_equal(written, TABLE.word_vectors(["house", "еж"]))


def test_an_unknown_word_borrows_from_its_stem_and_its_parts():
    form, compound = TABLE.word_vectors(["кошками", "houseboat"])
    assert form == pytest.approx(TABLE.word_vectors(["кошка"])[0])
    assert list(np.flatnonzero(compound)) == [2, 3]
    assert np.linalg.norm(compound) == pytest.approx(2)


def test_int8_keeps_each_number_to_half_a_step():
    vectors = np.random.default_rng(0).normal(size=(6, 16)).astype(np.float32)
    errors = build_table(KEYS, vectors, int8=True).word_vectors(KEYS) - vectors
    assert np.abs(errors).max() <= np.abs(vectors).max() / 253


def test_a_text_is_the_unit_mean_of_its_words_with_common_ones_counting_least():
    text, blank = TABLE.embed(["The boat!", " "])
    assert np.linalg.norm(text) == pytest.approx(1)
    assert text[3] > text[0] > 0
    assert not blank.any()


@pytest.mark.parametrize(
    "damage",
    [
        {"keys": np.frombuffer(b"a\0b\0", np.uint8)},
        {"keys": np.frombuffer(b"a\0\0c\0d\0e\0f\0", np.uint8)},
        {"keys": np.frombuffer(b"\xff\0", np.uint8)},
        {"matrix": np.full((6, 6), np.nan, np.float32)},
        {"matrix": np.zeros(6, np.float32)},
        {"scales": np.ones(5, np.float32)},
        {"other": np.ones(1)},
    ],
)
def test_damaged_weights_are_refused(damage):
    with pytest.raises(InputError):
        load_table(Weights(TABLE.save().arrays | damage))


@pytest.mark.parametrize(
    "translations",
    [
        "хороший опасность война книга город",
        "жақсы қауіп соғыс кітап қала",
        "bra farlig krig bok stad",
        "bueno peligro guerra libro ciudad",
        "iyi tehlike savaş kitap şehir",
    ],
)
def test_the_starter_puts_translations_together(translations):
    starter = load_starter("vectors")
    english = starter.word_vectors(["good", "danger", "war", "book", "city"])
    nearest = (starter.word_vectors(translations.split()) @ english.T).argmax(axis=1)
    assert list(nearest) == [0, 1, 2, 3, 4]


@pytest.mark.parametrize("phrase", ["the old house, по-русски ", "🙂 ?! "])
def test_a_text_read_in_pieces_has_the_vector_of_its_repeated_phrase(phrase):
    table, texts = load_starter("vectors"), ["first", phrase, "", "last"]
    long = [*texts[:1], phrase * (160_000 // len(phrase)), *texts[2:]]
    assert table.embed(texts)[1].any()
    assert table.embed(long) == pytest.approx(table.embed(texts), abs=1e-3)
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: table.embed(long))


def test_words_like_no_known_one_keep_the_vectors_that_stored_models_were_trained_on():
    found = load_starter("vectors").word_vectors(["😀", "🙂", "🚀", "🎉", "☃"])[:, 0]
    assert found == pytest.approx([-0.31042, 0.04181, 0.16146, -0.06672, 0.05635], abs=1e-5)
