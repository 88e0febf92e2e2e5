import gc
import weakref
from dataclasses import replace

import numpy as np
import pytest

from models.authorship.backgrounds import BackgroundTexts
from models.authorship.clustering import cluster, pairwise_log_odds
from models.authorship.odds import probability
from models.authorship.tokens import tokenise
from models.authorship.verification import verify
from tests.authorship.writers import FRENCH, named, write

OTHERS = [write(author, 0, 500, genre=1) for author in range(200, 230)]
FRENCH_OTHERS = [write(author, 0, 500, source=FRENCH) for author in range(200, 230)]


def verdicts(choice, others, **kind):
    """Give those on six pairs by one writer, and on six by two."""
    background = BackgroundTexts(others)
    return [
        [
            verify(choice, [write(a, 0, **kind)], write(a + step, 1, **kind), False, background)[
                "verdict"
            ]
            for a in range(100, 106)
        ]
        for step in (0, 1)
    ]


def share_of_strangers_alike(model, others, genre):
    styles = model.styles([tokenise(write(author, 0, 500, genre)) for author in range(100, 120)])
    log_odds = model.log_odds(styles, styles, BackgroundTexts(others).statistics(model, "en"))
    return np.mean(probability(log_odds[np.triu_indices(20, 1)]) >= model.confident)


def test_a_background_gives_verdicts_on_a_genre_that_the_model_never_saw(trained):
    same, different = verdicts(trained, OTHERS, genre=1)
    assert same.count("same") >= 4
    assert "same" not in different


def test_a_background_gives_verdicts_in_a_language_without_a_starter(starters):
    same, different = verdicts(starters, FRENCH_OTHERS, source=FRENCH)
    assert same.count("same") >= 5
    assert "same" not in different


def test_verify_and_cluster_agree_on_every_pair(trained):
    texts = [write(100 + work // 2, work, 300 + 200 * work, genre=1) for work in range(4)]
    texts[3] += " " + texts[2][:1500]
    model, background = trained.only.model, BackgroundTexts(OTHERS)
    log_odds = pairwise_log_odds(
        model, list(map(tokenise, texts)), background.statistics(model, "en")
    )
    for one, other in zip(*np.triu_indices(4, 1), strict=True):
        verified = verify(trained, [texts[one]], texts[other], background=background)
        assert probability(log_odds[one, other]) == pytest.approx(verified["probability"], abs=1e-4)


def test_a_pair_that_is_in_its_own_background_gets_about_the_same_answer(trained):
    pair = [write(author, 0, 500, genre=1) for author in (100, 101)]
    without, within = (
        verify(trained, pair[:1], pair[1], background=BackgroundTexts(texts))
        for texts in (OTHERS, OTHERS + pair)
    )
    assert within["log_likelihood_ratio"] == pytest.approx(without["log_likelihood_ratio"], abs=0.2)


def test_twenty_texts_are_their_own_background_where_there_is_no_starter(starters):
    texts = [write(100 + work // 2, work, source=FRENCH) for work in range(20)]
    assert cluster(starters, texts)["groups"] == [work // 2 for work in range(20)]
    found = cluster(starters, texts[:19])
    assert found["groups"] == list(range(19))
    assert "send a `background`" in found["reasons"][0]


@pytest.mark.parametrize(
    "texts",
    [OTHERS[:1] * 30, FRENCH_OTHERS, [f"Note {number}." for number in range(30)], [""] * 30],
    ids=["copies", "another language", "short", "empty"],
)
def test_a_background_with_too_little_in_it_is_named(trained, texts):
    result = verify(trained, [write(100, 0)], write(100, 1), background=BackgroundTexts(texts))
    assert result["probability"] is None
    assert "background is too small" in result["reason"]


@pytest.mark.parametrize(
    "others",
    [
        [f"{text} {write(300, 0, 60)}" for text in OTHERS],
        [f"{OTHERS[0]} Ref {number}." for number in range(8)] + OTHERS[8:],
        OTHERS[:15] + [write(author, 0, 500, genre=2) for author in range(230, 245)],
    ],
    ids=["a footer", "near copies", "two kinds"],
)
def test_an_untidy_background_makes_no_strangers_alike(trained, others):
    assert share_of_strangers_alike(trained.only.model, others, genre=1) < 0.2


def test_a_background_by_one_hand_makes_no_strangers_alike(trained):
    others = [write(200, work, 500) for work in range(20)]
    assert share_of_strangers_alike(trained.only.model, others, genre=0) < 0.2


def test_short_texts_are_joined(trained):
    texts = [write(author, 0, 100, genre=1) for author in range(200, 240)]
    assert len(BackgroundTexts(texts).statistics(trained.only.model, "en").products) == 20


def test_statistics_are_remembered_and_texts_are_not(trained):
    class Text(str):
        """Unlike a string, it can be weakly referenced."""

    model, texts = trained.only.model, [Text(text + " .") for text in OTHERS]
    first, watched = BackgroundTexts(texts).statistics(model, "en"), weakref.ref(texts[0])
    assert BackgroundTexts(list(map(str, texts))).statistics(model, "en") is first
    assert BackgroundTexts(texts[1:]).statistics(model, "en") is not first
    del texts
    gc.collect()
    assert watched() is None


def test_groups_join_from_the_probability_that_the_weights_hold(trained):
    texts = [write(100, 0), write(100, 1), "Hi"]
    strict = named(replace(trained.only.model, confident=0.9999))
    assert cluster(trained, texts)["groups"] == [0, 0, 1]
    assert cluster(strict, texts)["groups"] == [0, 1, 2]
