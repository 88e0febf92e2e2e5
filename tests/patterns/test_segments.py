import itertools
import unicodedata

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from models.cancellation import CancellationToken, Cancelled
from models.errors import InputError
from models.patterns.evaluation import boundary_scores, score
from models.patterns.lattice import EDGE, ROLES, forward_backward, span_table
from models.patterns.model import PatternModel
from models.patterns.task import BatchOptions
from models.patterns.training import train
from models.starters.catalogue import load_starter
from models.training.run import Run
from models.weights import Weights

WORDS = st.text(max_size=12) | st.text("walkingEDİß’'-\u0301\xad\r\nΣ\0 ", max_size=80)


def test_the_lattice_equals_a_list_of_all_readings():
    random, size = np.random.default_rng(0), 4
    spans, transitions = random.random(span_table().shape), random.random((ROLES + 1, ROLES + 1))
    total, expected = 0, np.zeros(size)
    for cut in itertools.product([False, True], repeat=size - 1):
        edges = [0, *itertools.compress(range(1, size), cut), size]
        for roles in itertools.product(range(ROLES), repeat=len(edges) - 1):
            chance = spans[edges[:-1], edges[1:], roles].prod()
            chance *= transitions[(EDGE, *roles), (*roles, EDGE)].prod()
            total += chance
            expected[edges[:-1]] += chance
    cuts = np.zeros(size)
    forward_backward(spans, size, transitions, cuts, np.zeros_like(transitions))
    assert cuts == pytest.approx(expected / total)


def test_an_invented_language_gives_up_its_morphemes_on_new_stems():
    random = np.random.default_rng(0)
    syllables = [a + b for a in "bdgklmnprstvz" for b in "aeiou"]
    stems = ["".join(random.choice(syllables, 3))[:-1] for _ in range(330)]
    words = [[stem, end] for stem in stems for end in ("ush", "ek", "oja", "yf")]
    text = " ".join("".join(parts) for parts in words[:1200] if random.random() < 0.7)
    model = train([{"text": text}], BatchOptions(), Run())
    found = model.segment(["".join(parts) for parts in words[1200:]])
    assert boundary_scores(found, words[1200:])["f1"] > 0.8


@given(st.lists(WORDS, max_size=5))
def test_parts_join_to_the_word_whatever_its_batch(model, words):
    segments, traces = model.segment(words), model.trace(words)
    for word, parts, steps in zip(words, segments, traces, strict=True):
        assert "".join(parts) == word == "".join(step["letter"] for step in steps)
        assert all(parts)
        assert (model.segment([word]), model.trace([word])) == ([parts], [steps])


def test_case_punctuation_and_composition_move_no_boundary():
    assert load_starter("patterns-en").segment(["WALKING", "“Walk\xading”"]) == [
        ["WALK", "ING"],
        ["“", "Walk\xad", "ing", "”"],
    ]
    russian = load_starter("patterns-ru")
    composed, decomposed = russian.segment(["Зелёный", unicodedata.normalize("NFD", "Зелёный")])
    assert len(composed) > 1
    assert [unicodedata.normalize("NFC", part) for part in decomposed] == composed


@pytest.mark.parametrize(
    ("language", "patterns"),
    [("en", "was with and had his ing ent"), ("kk", "бар бол дық дер")],
)
def test_starters_hold_the_patterns_of_the_paper(language, patterns):
    assert set(patterns.split()) <= set(load_starter(f"patterns-{language}").graph.patterns)


def test_evaluation_counts_boundaries():
    rows = [{"word": "walking", "parts": "walk/ing"}, {"word": "walked", "parts": '["wal","ked"]'}]
    english = load_starter("patterns-en")
    assert score(english, rows) == {"f1": 0.5, "precision": 0.5, "recall": 0.5, "words": 2}
    with pytest.raises(InputError, match=r"Row 1.*do not join"):
        score(english, [{"word": "tries", "parts": "try/s"}])


def test_a_saved_model_answers_the_same(model):
    loaded = PatternModel.load(Weights.from_bytes(model.save().to_bytes()))
    words = ["unwalked", "clocks"]
    assert (loaded.segment(words), loaded.trace(words)) == (
        model.segment(words),
        model.trace(words),
    )


def test_any_missing_misshapen_or_negative_array_is_refused(model):
    arrays = model.save().arrays
    for name, array in arrays.items():
        others = {key: value for key, value in arrays.items() if key != name}
        for damaged in ({}, {name: array[None]}, {name: -1.0 - array}, {name: array[:0]}):
            with pytest.raises(InputError, match="damaged"):
                PatternModel.load(Weights(others | damaged))


@pytest.mark.parametrize("method", [PatternModel.segment, PatternModel.trace])
def test_a_long_list_gives_each_word_its_own_answer_and_can_be_cancelled(method):
    model, words = load_starter("patterns-en"), ["unkindly", "well-known", "rewriting"]
    assert method(model, words * 700) == method(model, words) * 700
    with pytest.raises(Cancelled):
        CancellationToken(cancelled=True).run(lambda: method(model, words))
