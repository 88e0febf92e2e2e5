from collections import Counter
from dataclasses import replace

import numpy as np
import pytest

from models.arrays import unit_rows
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.tokens import tokenise
from models.collection import counts
from models.collection.calibration import shipped_calibration
from models.collection.discriminants import Cohort
from models.collection.frame import Frame
from tests.authorship.writers import write


@pytest.fixture
def model(starters):
    return starters.starters["en"].model


def test_a_window_gives_the_roots_of_its_counts(model):
    words = write(100, 0, 100).replace(",", "").replace(".", "").replace(";", "").split()
    view, first = model.features.views["words"], model.features.columns["words"]
    text = tokenise(" ".join(words))
    expected = np.zeros(len(view))
    for column, uses in Counter(view.find(text.keys).tolist()).items():
        expected[column] = uses**0.5
    assert counts.profiles(model.features, [text]).toarray()[0, first] == pytest.approx(expected)


def test_a_row_owes_nothing_to_its_neighbours(model):
    texts = [tokenise(text) for text in (FERRY_HOUSE[:-1], "", "; and", NIGHT_SHIFT, ORGANIST)]
    alone = np.vstack([counts.profiles(model.features, [text]).toarray() for text in texts])
    assert np.array_equal(counts.profiles(model.features, texts).toarray(), alone)


def test_a_long_text_read_in_parts_is_near_the_verifiers_profile(model, monkeypatch):
    monkeypatch.setattr(counts, "BATCH_LETTERS", 7000)
    text = tokenise(write(100, 0, 6000))
    ours, theirs = counts.profiles(model.features, [text]), model.features.profiles([text])
    assert np.linalg.norm(ours.toarray() - theirs) < 0.05 * np.linalg.norm(theirs)


def test_products_equal_those_of_dense_rows():
    random = np.random.default_rng(0)
    dense = (random.exponential(size=(150, 900)) * (random.random((150, 900)) < 0.2)).astype("f")
    rows, codes = counts.Rows(dense), random.integers(-127, 128, (900, 37), np.int8)
    assert counts.product(rows, codes) == pytest.approx(dense @ codes, abs=0.01)
    assert counts.gram_matrix(rows) == pytest.approx(dense @ dense.T, rel=0.03)


@pytest.mark.parametrize("phrasing", [0, 300, 900])
def test_a_placed_text_is_its_tempered_difference_from_the_centre(phrasing):
    random = np.random.default_rng(0)
    dense = (random.exponential(size=(20, 900)) * (random.random((20, 900)) < 0.2)).astype("f")
    dense[0], emphases = 0, random.uniform(0.5, 2, 20)
    scale, centre = random.random((2, 900), np.float32)
    apart = dense * scale - centre
    knees = 2 * np.sqrt(np.square(apart).mean(axis=1, keepdims=True))
    expected = np.where(dense > 0, apart / (1 + np.square(apart / knees)) ** 0.25, apart)
    expected[:, :phrasing] *= emphases[:, None]
    frame = Frame(scale, centre, centre, phrasing)
    found = frame.vectors(frame.place(counts.Rows(dense), 2, emphases))
    assert found == pytest.approx(unit_rows(expected), abs=1e-6)


def test_an_author_outside_the_cohort_gets_the_direction_of_one_inside(model):
    settings = replace(shipped_calibration().regression, variance_power=0)
    texts = [tokenise(write(author, 0, 400)) for author in range(12)]

    def cohort(size):
        rows = counts.profiles(model.features, texts[:size])
        return Cohort(rows, np.full(size, 1 / size, np.float32), model, settings)

    inside = cohort(12).own_directions(np.eye(12)[-1:])
    outside = cohort(11).other_directions(counts.profiles(model.features, texts[-1:]), np.eye(1))
    assert np.prod(unit_rows(np.hstack([inside, outside]).T), axis=0).sum() > 0.999
