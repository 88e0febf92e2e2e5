from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError
from models.starters.catalogue import load_starter
from models.text import words
from models.training.run import Run
from models.weights import Weights
from models.words.robust import training as robust_training
from models.words.robust.model import RobustModel
from models.words.scores import to_int8
from models.words.task import RobustOptions

EXAMPLE = (Path(__file__).parents[2] / "examples/words.txt").read_text(encoding="utf-8")
WORDS = sorted(set(words(EXAMPLE)))
COVERED = "abcdefghijklmnopqrstuvwxyzäöüßабвгдеёжзийклмнопрстуфхцчшщъыьэюяәғқңөұүһі0123456789-'’"


@pytest.fixture(scope="module")
def model():
    return load_starter("words")


def train(seed=0):
    rows = [{"text": line} for line in EXAMPLE.splitlines()]
    return robust_training.train(rows, RobustOptions(steps=2, seed=seed), Run())


@pytest.fixture(scope="module")
def own():
    return train()


@given(st.text(COVERED + COVERED.upper(), max_size=28))
def test_any_28_letters_of_the_four_languages_decode_even_from_int8(model, word):
    vectors = model.encode([word])
    assert model.decode(vectors)[0] == model.decode(to_int8(vectors))[0] == [word]


@given(st.text(max_size=10))
def test_any_ten_characters_decode(model, own, word):
    for each in (model, own):
        assert each.decode(each.encode([word]))[0] == [word]


@given(st.lists(st.text(max_size=60), max_size=5))
def test_a_word_decodes_to_itself_or_is_reported_and_decodes_to_nothing(model, listed):
    vectors = model.encode(listed)
    inexact = model.inexact(listed, vectors)
    expected = [None if position in inexact else word for position, word in enumerate(listed)]
    assert model.decode(vectors)[0] == expected


def test_long_words_of_other_alphabets_decode(model):
    listed = ["ηλεκτροεγκεφαλογράφημα", "अंतर्राष्ट्रीयकरण", "საქართველოსთვის", "İstanbul", "🦀"]
    assert model.decode(model.encode(listed))[0] == listed


@pytest.mark.parametrize("scale", [1e-300, 1e-30, 127, 1e30, 1e300])
def test_scale_does_not_matter(model, scale):
    vectors = model.encode(WORDS).astype(np.float64) * scale
    if 1e-38 < scale < 1e38:
        vectors = vectors.astype(np.float32)
    assert model.decode(vectors, min_similarity=1)[0] == WORDS


def test_words_survive_noise_far_above_the_low_bits(model):
    noise = np.random.default_rng(0).normal(0, 0.03 / 8, (len(WORDS), 64))
    assert model.decode(model.encode(WORDS) + noise)[0] == WORDS


def test_zero_random_and_foreign_vectors_are_no_words(model, own):
    random = np.random.default_rng(0).normal(size=(2000, 64))
    for vectors in (np.zeros((1, 64)), random, own.encode(WORDS), -model.encode(WORDS)):
        found, similarities = model.decode(vectors)
        assert set(found) == {None}
        assert np.isfinite(similarities).all()
    assert model.decode(np.zeros((1, 64)), min_similarity=-1)[0] == [None]


def test_a_misspelling_is_nearest_to_its_word(model):
    pairs = {"recieved": "received", "nessesary": "necessary", "HARBOR": "harbour"}
    pairs |= {"лотсман": "Лоцман", "кантейнеры": "контейнеры", "Wensday's": "Wednesday's"}
    nearest = (model.encode(list(pairs)) @ model.encode(WORDS).T).argmax(axis=1)
    assert [WORDS[index] for index in nearest] == list(pairs.values())


def test_a_vector_is_the_same_in_any_batch(model):
    assert np.array_equal(model.encode(WORDS), np.vstack([model.encode([w]) for w in WORDS]))


def test_the_served_vector_is_the_trained_network_s_output(monkeypatch):
    trained = []
    monkeypatch.setattr(robust_training, "fit", lambda network, *_: trained.append(network))
    model, listed = train(), [*WORDS, "x" * 50]
    inputs = robust_training.to_inputs(model.spelling, listed, "cpu")
    expected = torch.nn.functional.normalize(trained[0](*inputs)).detach().numpy()
    served = model.encode(listed)
    # Cosines are what a rotation keeps.
    assert served @ served.T == pytest.approx(expected @ expected.T, abs=2e-3)


def test_the_seed_decides_the_model(own):
    assert train().save().to_bytes() == own.save().to_bytes()
    assert set(train(seed=1).decode(own.encode(WORDS))[0]) == {None}


def test_a_text_s_vector_follows_its_words_and_their_order(model):
    texts = ["dog bites man", "dog bytes man", "man bites dog", "rates rise again", " dog ", " "]
    vectors = model.embed(texts)
    misspelt, reordered, unrelated = vectors[1:4] @ vectors[0]
    assert 0.99 > misspelt > unrelated and 0.95 > reordered > unrelated
    assert vectors[4] == pytest.approx(model.encode(["dog"])[0], abs=1e-6)
    assert not vectors[5].any()


def test_a_long_text_has_one_vector_alone_and_in_a_batch(model):
    text = EXAMPLE * 80
    assert model.embed([text])[0] == pytest.approx(model.embed(["a b", text])[1], abs=1e-6)
    assert model.embed([text]) == pytest.approx(model.embed([" ".join(text.split())]), abs=1e-6)


@pytest.mark.parametrize("name", ["swapped", "points", "embeddings", "gains", "rotation"])
def test_damaged_weights_are_refused(own, name):
    arrays = own.save().arrays
    for damaged in (arrays[name][:-1], arrays[name].astype(np.float32) + 20_000):
        with pytest.raises(InputError, match="damaged"):
            RobustModel(Weights(arrays | {name: damaged}))
