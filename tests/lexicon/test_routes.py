import csv
from pathlib import Path

import pytest

from models.starters.catalogue import load_starter
from models.text import stems

with Path(__file__).parents[2].joinpath("examples/lexicon.csv").open() as file:
    TICKETS = list(csv.DictReader(file))


def score(api, words, **fields):
    return api.ask("POST", "/v1/lexicon/score", json={"words": words, **fields})["results"]


def expand(api, expected=200, **fields):
    return api.ask("POST", "/v1/lexicon/expand", expected, json=fields)


def test_the_starter_finds_all_seven_states_in_words_it_was_not_given(api):
    expected = {
        "обаятельный": "positive",
        "мерзкий": "negative",
        "dependability": "reliable",
        "unverifiable": "unreliable",
        "exponentially": "intensity-up",
        "diminishing": "intensity-down",
        "landslide": "danger",
        "table": None,
        "Tuesday": None,
    }
    assert not expected.keys() & load_starter("lexicon").example_rows.keys()
    assert [result["state"] for result in score(api, list(expected))] == list(expected.values())


def test_the_starter_knows_a_bookish_word_of_praise(api):
    assert score(api, ["дивный"])[0]["state"] == "positive"


def test_a_word_scores_the_same_alone_and_in_a_batch_with_blanks(api):
    words = ["", "?!", "🦀", "a\0b", "İstanbul", "not very good", "x" * 256] * 50
    together = score(api, words)
    assert together[:3] == [{"state": None, "scores": None, "strength": None, "reason": None}] * 3
    for word, result in zip(words[3:7], together[-4:], strict=True):
        assert score(api, [word])[0]["scores"] == pytest.approx(result["scores"], abs=1e-5)
    assert score(api, []) == []


def test_analyze_answers_each_text_in_order(api):
    texts = ["Not good.", "", "Отличный сервис 👍", "Nina huzuni sana kwa sababu rafiki ameondoka"]
    bad, empty, good, swahili = api.ask("POST", "/v1/lexicon/analyze", json={"texts": texts})[
        "results"
    ]
    assert bad["polarity"] < empty["polarity"] == 0 < good["polarity"]
    assert [(s["start"], s["end"], s["state"], s["negated"]) for s in bad["spans"]] == [
        (4, 8, "positive", True)
    ]
    assert swahili["states"] is None and '"sw"' in swahili["reason"]


def test_expand_ranks_new_candidates_once_each(api):
    found = expand(api, state="Danger", candidates=["spoon", "BOMB", "Landslide", "landslide", ""])
    assert [result["word"] for result in found["results"]] == ["Landslide", "spoon"]
    alone = score(api, ["landslide"])[0]["scores"]["danger"]
    assert found["results"][0]["score"] == pytest.approx(alone)
    assert expand(api, state="danger", candidates=[])["results"] == []


def test_expand_draws_distinct_words_from_the_vocabulary_for_the_language(api):
    for language, code in ((None, "en"), ("ru", "ru"), ("de", "de"), ("es", "es")):
        found = expand(api, state="danger", language=language, limit=50)
        words = [result["word"] for result in found["results"]]
        assert found["vocabulary"].startswith(f"vocabulary-{code}@")
        assert len(set(stems(map(str.lower, words), code))) == 50
        foreign = {"api", "feu", "wildfire" if language else "fuego"}
        assert not {*foreign, "Helmut", "Hiroshima", "пушкина"} & set(words)
        assert found["results"][-1]["score"] > 0.4


def test_a_strength_column_of_words_is_left_unread_with_a_warning(api):
    rows = [{"Word": row["word"], "State": row["state"], "Strength": "high"} for row in TICKETS]
    job = api.train("lexicon", rows)
    assert '"strength" holds no numbers' in job["metrics"]["warning"]
    (result,) = score(api, [TICKETS[0]["word"]], model=job["name"])
    assert (result["state"], result["strength"]) == (TICKETS[0]["state"], None)


def test_expand_names_what_is_wrong(api):
    assert "It has danger, intensity-down" in expand(api, 422, state="joy", candidates=[])["detail"]
    assert "not both" in expand(api, 422, state="danger", candidates=["a"], among=5)["detail"]
    assert "give `candidates`" in expand(api, state="danger", language="sv")["reason"]
    assert "cover" in expand(api, state="danger", language="sw", candidates=["moto"])["reason"]


@pytest.mark.parametrize("method", ["discriminative", "quantised", "centroid"])
def test_each_method_trains_on_the_example_file(api, method):
    job = api.train("lexicon", TICKETS, method)
    assert job["status"] == "succeeded", job["error"]
    found = score(api, ["hackers", "repayment"], model=job["model"])
    assert [result["state"] for result in found] == ["security", "billing"]
