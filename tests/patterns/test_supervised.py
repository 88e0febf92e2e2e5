import itertools

import numpy as np
import pytest
import regex
from hypothesis import given
from hypothesis import strategies as st

from models.errors import InputError, TrainingError
from models.patterns import crf
from models.patterns.detection import detect_languages
from models.patterns.evaluation import boundary_scores
from models.patterns.model import PatternModel
from models.patterns.segmentations import segmented_runs
from models.patterns.task import BatchOptions, check_rows
from models.patterns.training import train
from models.starters.catalogue import load_starter
from models.training.run import Run
from models.weights import Weights


def invented_words(count):
    """Each has a stem of its own. No raw text could show the cut inside "ush/ek"."""
    random = np.random.default_rng(0)
    syllables = [a + b for a in "bdgklmnprstvz" for b in "aeiou"]
    endings = [["ush", "ek"], ["oja"], ["yf", "i", "n"], []]
    return [["".join(random.choice(syllables, 3))[:-1], *endings[n % 4]] for n in range(count)]


def rows_of(words):
    return [{"word": "".join(parts), "parts": "/".join(parts)} for parts in words]


@pytest.mark.parametrize("with_text", [False, True])
def test_known_segmentations_teach_new_words(with_text):
    words, run = invented_words(400), Run()
    rows = [row | {"text": ""} for row in rows_of(words[:100])]
    if with_text:
        rows.append({"text": " ".join(map("".join, words[:300])), "word": "", "parts": ""})
    stored = train(rows, BatchOptions(size=4), run).save().to_bytes()
    model = PatternModel.load(Weights.from_bytes(stored))
    found = model.segment(["".join(parts).title() for parts in words[300:]])
    assert boundary_scores(found, words[300:])["f1"] > 0.95
    assert run.metrics["f1"] > 0.9 and run.metrics["segmented_words"] == 100


def test_the_chances_of_parts_equal_a_list_of_all_segmentations():
    random, size = np.random.default_rng(0), 5
    parts, cuts = (random.integers(50, size=table.shape) for table in crf.key_tables())
    weights, expected = random.normal(0, 0.3, 50), np.zeros((size, size + 1))
    for cut in itertools.product([False, True], repeat=size - 1):
        edges = [0, *itertools.compress(range(1, size), cut), size]
        starts, ends = edges[:-1], edges[1:]
        expected[starts, ends] += np.exp(
            weights[parts[starts, ends]].sum() + weights[cuts[starts]].sum()
        )
    found = crf.part_chances(weights, size, parts, cuts)
    assert found == pytest.approx(expected / expected[0].sum())


def test_parts_are_read_as_people_write_them():
    rows = [
        {"word": " Unkindly", "parts": "un / kind / ly"},
        {"word": "well-made", "parts": '["well", "-", "ma", "de"]'},
        {"word": "за́мками", "parts": "за́мк/ами"},
        {"word": "skipped", "parts": ""},
    ]
    assert segmented_runs(rows) == [["un", "kind", "ly"], ["well"], ["ma", "de"], ["замк", "ами"]]
    with pytest.raises(InputError, match="4 distinct words, of which 3 are cut"):
        check_rows(rows, BatchOptions())
    with pytest.raises(InputError, match=r"Row 5.*do not join"):
        check_rows([*rows, {"word": "tries", "parts": "try/s"}], BatchOptions())


def test_damaged_supervised_weights_are_refused():
    arrays = load_starter("patterns-kk").save().arrays
    for name in ("crf/weights", "crf/features", "crf/words_counts"):
        with pytest.raises(InputError, match="damaged"):
            PatternModel.load(Weights(arrays | {name: arrays[name][:5]}))


def test_the_kazakh_starter_cuts_plurals_and_cases():
    cut = "бала/лар кітап/тар адам/дар үй/лер мектеп/те дос/тар кітап/тар/ымыз мектеп бала"
    found = load_starter("patterns-kk").segment(cut.replace("/", "").split())
    assert " ".join(map("/".join, found)) == cut


def test_a_stress_mark_moves_no_boundary():
    plain, stressed = load_starter("patterns-ru").segment(["замками", "за́мками"])
    assert [part.replace("\u0301", "") for part in stressed] == plain


@given(st.text("walkinged\u0301\u0323\u200d\ufe0f👩🏽कि्षกำ\u1100\u1161\u0d4e1\u20e3", max_size=40))
def test_no_cut_falls_inside_a_grapheme(model, word):
    (parts,) = model.segment([word])
    edges = {found.end() for found in regex.finditer(r"\X", word)}
    assert set(itertools.accumulate(map(len, parts))) <= edges


def test_a_word_of_another_language_goes_to_no_starter():
    languages = {
        None: "evlerimizden Krankenhäuser kirjastossa найкращій λόγος 12 zapatillas "
        "замовлення şarkıcılar",
        "en": "I don't smartphones well-known sad tale ferryman",
        "kk": "балалар мектепте достар",
        "ru": "за́мками переписывать страна пылесосами",
    }
    for language, words in languages.items():
        assert set(detect_languages(words.split())) == {language}


def test_a_map_that_the_deadline_left_dead_is_refused(story):
    with pytest.raises(TrainingError, match=r"ran out of time.*dead"):
        train(story, BatchOptions(size=28), Run(max_seconds=1e-9))
