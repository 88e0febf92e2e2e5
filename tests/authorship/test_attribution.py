import json
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from models.arrays import unit_rows
from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from models.authorship.tokens import tokenise
from models.collection import attribution, index, storage, training
from models.collection.candidates import of_candidates
from models.collection.counts import profiles
from models.collection.task import CollectionOptions
from models.errors import TrainingError
from models.training.run import Run
from models.weights import DamagedWeightsError, Weights
from tests.authorship.writers import FRENCH, write

EXAMPLE = Path(__file__).parents[2] / "examples/authors.jsonl"


def attribute(known, text, *options, **named):
    return attribution.attribute(known, [text], *options, **named)[0]


def candidates(authors, works=3, words=1000, **fields):
    return {str(n): [write(n, work, words, **fields) for work in range(works)] for n in authors}


def stored(model, known):
    rows = [{"author": name, "text": text} for name, texts in known.items() for text in texts]
    made = training.train(rows, CollectionOptions(), Run(vectors=model))
    return storage.load(Weights.from_bytes(made.save().to_bytes()), model)


@pytest.mark.parametrize("works", [1, 8])
@pytest.mark.parametrize("count", [3, 40])
def test_texts_go_to_their_authors_and_a_strangers_to_none(trained, works, count):
    _, known = of_candidates(trained, candidates(range(100, 100 + count), works, 2400 // works))
    results = [attribute(known, write(author, 50), 500) for author in (102, 100, 101)]
    assert [result["author"] for result in results] == ["102", "100", "101"]
    strangers = [attribute(known, write(author, 50)) for author in range(200, 220)]
    assert [result["author"] for result in strangers].count(None) >= (19 if count > 3 else 12)
    assert max(r["stranger"] for r in results) < np.median([r["stranger"] for r in strangers]) / 2
    for result in results:
        chances = [entry["probability"] for entry in result["ranking"]]
        assert chances == sorted(chances, reverse=True)
        assert sum(chances) == pytest.approx(1)


def test_a_text_is_answered_alike_alone_and_among_others(trained):
    known = of_candidates(trained, candidates(range(100, 104), 1))[1]
    texts = [write(100, 50, 80), "Hi", write(200, 50, 300), write(101, 50, 30_000), FRENCH]
    for text, found in zip(texts, attribution.attribute(known, texts), strict=True):
        alone = attribute(known, text)
        assert (found["author"], found["reason"]) == (alone["author"], alone["reason"])
        assert (found["stranger"] or 0) == pytest.approx(alone["stranger"] or 0, rel=1e-3)


@pytest.mark.parametrize(
    ("odd", "reason"),
    [
        ([write(100, 0)], '"100" and "odd" have the same texts'),
        ([write(300, 0, source=FRENCH)], "more than one language (en, fr)"),
    ],
    ids=["a copy", "another language"],
)
def test_a_few_candidates_that_cannot_be_compared_name_nobody(trained, odd, reason):
    known = candidates((100, 101), 1) | {"odd": odd}
    assert reason in attribute(of_candidates(trained, known)[1], write(200, 50))["reason"]
    with pytest.raises(TrainingError, match=re.escape(reason)):
        stored(trained.only.model, known)


@pytest.mark.parametrize("repeated", ["the ", "+1 ", "Thanks, that works for me. "])
def test_a_candidate_of_a_few_repeated_words_takes_no_texts(trained, repeated):
    known = candidates((100, 101), 1) | {"odd": [repeated * 300]}
    assert '"odd" is too repetitive' in of_candidates(trained, known)[1]
    assert stored(trained.only.model, known).names == ["100", "101"]
    alike = {"odd": known["odd"], "other": ["No, it does not. " * 300]}
    assert of_candidates(trained, alike)[1].names == ["odd", "other"]


def test_a_language_without_a_starter_is_judged_by_its_candidates(starters):
    model, known = of_candidates(starters, candidates(range(12), source=FRENCH))
    assert model == "authorship-any@1"
    authors = [attribute(known, write(n, 50, source=FRENCH))["author"] for n in (3, 7, 200)]
    assert authors == ["3", "7", None]
    assert "language is en" in attribute(known, ORGANIST)["reason"]


def test_a_candidate_with_more_texts_is_not_favoured(trained):
    _, known = of_candidates(trained, candidates([100], 60, 300) | candidates([101], 3, 300))
    first = [attribute(known, write(101, work, 300))["ranking"][0] for work in range(70, 80)]
    assert [ranked["author"] for ranked in first] == ["101"] * 10


def test_the_prior_moves_a_strangers_odds_and_not_the_ranking(trained):
    known, text = of_candidates(trained, candidates([100, 101]))[1], write(200, 0, 200)
    even, wary = (attribute(known, text, 2, stranger_prior=prior) for prior in (0.5, 0.9))
    assert even["ranking"] == wary["ranking"]
    assert 1 / even["stranger"] - 1 == pytest.approx(9 * (1 / wary["stranger"] - 1))


def test_with_no_prior_for_a_stranger_the_leader_is_named(trained):
    known = of_candidates(trained, candidates(range(100, 120), 1))[1]
    result = attribute(known, write(200, 0, 60), stranger_prior=0)
    assert result["ranking"][0]["probability"] < known.calibration.naming.least_probability
    assert (result["author"], result["stranger"]) == (result["ranking"][0]["author"], 0)


def test_well_known_candidates_do_not_take_a_strangers_text(trained):
    known = of_candidates(trained, candidates(range(100, 108), 8, 4000))[1]
    texts = [write(author, 50) for author in range(100, 128)]
    found = attribution.attribute(known, texts)
    authors = [result["author"] for result in found]
    assert authors[:8] == known.names
    assert authors[8:].count(None) >= 17


@pytest.mark.parametrize("words", [200, 800])
def test_texts_do_not_lean_to_the_better_or_the_less_known_candidate(trained, words):
    firsts = []
    for long in range(100, 112, 2):
        known = candidates([long], 6, 2000) | candidates([long + 1], 1, words)
        texts = [write(author, 50, 500) for author in (long, long + 1)]
        found = attribution.attribute(of_candidates(trained, known)[1], texts)
        firsts += [result["ranking"][0]["author"] for result in found]
    assert firsts == [*map(str, range(100, 112))]


@pytest.mark.parametrize("text", ["the " * 300, "1 2 3 4 5 " * 30, "Thanks a lot! " * 30])
def test_a_repetitive_text_is_nobodys(trained, text):
    result = attribute(of_candidates(trained, candidates(range(100, 120), 1))[1], text)
    assert result["author"] is None
    assert result["reason"]


def test_a_plain_passage_is_still_its_authors(starters):
    known = {}
    for line in EXAMPLE.read_text(encoding="utf-8").splitlines():
        row = json.loads(line)
        known.setdefault(row["author"], []).append(row["text"])
    passages = [" ".join(text.split()[50:170]) for text in known["Dale Rusk"]]
    found = attribution.attribute(of_candidates(starters, known)[1], passages)
    assert {result["author"] for result in found} == {"Dale Rusk"}


def test_too_little_text_is_a_reason(trained):
    _, reason = of_candidates(trained, candidates([100, 101]) | {"Ann": ["Hello."]})
    assert '"Ann"' in attribute(reason, write(100, 50))["reason"]
    result = attribute(of_candidates(trained, candidates([100, 101]))[1], "too short")
    assert (result["author"], result["stranger"], result["ranking"]) == (None, None, [])
    assert "too short" in result["reason"]


def test_candidates_are_remembered_only_as_they_were_sent(trained, starters):
    known = {"a": [FERRY_HOUSE], "b": [NIGHT_SHIFT]}
    first = of_candidates(trained, known)[1]
    assert of_candidates(trained, dict(known))[1] is first
    assert of_candidates(starters, known)[1].model is starters.starters["en"].model
    swapped = of_candidates(starters, {"a": known["b"], "b": known["a"]})[1]
    assert attribute(swapped, ORGANIST)["ranking"][0]["author"] == "b"


def test_evidence_gives_rates_that_the_texts_bear_out(trained):
    known, text = candidates(range(100, 105)), write(101, 50)
    evidence = attribute(of_candidates(trained, known)[1], text, explain=True)["evidence"]
    assert len([habit for habit in evidence if habit["kind"] == "shared"]) == 10
    for habit in evidence:
        for side, sample in ("questioned", text), ("known", " ".join(known["101"])):
            read = tokenise(sample)
            uses = sum(read.spell(at) == habit["habit"] for at in range(len(read)))
            assert habit[f"{side}_rate"] == pytest.approx(1000 * uses / read.words, rel=0.02)
        assert (habit["weight"] > 0) == (habit["kind"] == "shared")


@pytest.mark.parametrize("count", [2, 40])
def test_stored_and_sent_candidates_answer_alike(trained, count):
    known, text = candidates(range(100, 100 + count), 2, 400), write(101, 50, 300)
    sent, kept = of_candidates(trained, known)[1], stored(trained.only.model, known)
    assert attribute(kept, text, 500, True) == attribute(sent, text, 500, True)


def test_a_large_collection_is_searched_by_signs(trained, monkeypatch):
    monkeypatch.setattr(index, "MAX_EXACT_AUTHORS", 10)
    calibration = training.shipped_calibration()
    small = replace(calibration, regression=replace(calibration.regression, cohort_authors=20))
    monkeypatch.setattr(training, "shipped_calibration", lambda: small)
    kept = stored(trained.only.model, candidates(range(100, 160), 1))
    assert isinstance(kept.index, index.SignIndex)
    results = [attribute(kept, write(n, 50), explain=True) for n in range(100, 160, 6)]
    firsts = [result["ranking"][0]["author"] for result in results]
    assert firsts == [*map(str, range(100, 160, 6))]
    assert results[0]["evidence"]
    strangers = [attribute(kept, write(n, 50))["stranger"] for n in range(200, 210)]
    assert np.median(strangers) > 0.5 > np.median([result["stranger"] for result in results])


def test_signs_estimate_how_few_features_a_score_rests_on(trained):
    known = of_candidates(trained, candidates(range(100, 112), 1))[1]
    signs, authors = index.SignIndex.empty(12, len(known.frame.scale)), np.arange(12)
    signs.put(slice(None), known.index.codes * known.index.steps)
    rows = profiles(known.model.features, [tokenise(write(100 + n, 50)) for n in range(12)])
    texts = known.frame.place(rows, 3, np.ones(12))
    products = known.frame.vectors(texts) * np.array([*map(known.index.direction, authors)])
    expected = np.square(products).sum(axis=1, where=rows.toarray() > 0)
    assert known.index.squared_products(texts, authors) == pytest.approx(expected, rel=1e-3)
    assert signs.squared_products(texts, authors) == pytest.approx(expected, rel=0.2)


def test_signs_estimate_cosines_without_bias(monkeypatch):
    random = np.random.default_rng(0)
    text, *noises = unit_rows(random.exponential(1, (201, 20_000)).astype(np.float32) - 1)
    shares = np.linspace(-0.3, 0.3, 200, dtype=np.float32)[:, None]
    vectors = unit_rows(shares * text + np.sqrt(1 - shares**2) * noises)
    signs = index.SignIndex.empty(*vectors.shape)
    signs.put(slice(None), vectors.T)
    assert signs.scores(text) == pytest.approx(vectors @ text, abs=0.02)
    assert np.polyfit(vectors @ text, signs.scores(text), 1)[0] == pytest.approx(1, abs=0.03)
    whole = signs.scores(text)
    monkeypatch.setattr(index, "SAMPLED_AUTHORS", 150)
    assert signs.scores(text)[150:].tolist() == whole[150:].tolist()
    assert signs.scores(-text)[150:] == pytest.approx(-whole[150:] / 3, abs=0.02)
    assert signs.direction(199) @ text == pytest.approx(0.3, abs=0.02)


def test_rows_without_an_author_are_their_works_and_short_ones_are_counted(trained):
    rows = [{"work": "diary", "text": write(100, work, 300)} for work in range(2)]
    rows += [{"work": "", "text": write(101, 0)}, {"work": "note", "text": "Back at six."}]
    run = Run(vectors=trained.only.model)
    assert training.train(rows, CollectionOptions(), run).names == ["diary", "text 3"]
    assert (run.metrics["authors"], run.metrics["skipped_authors"]) == (2, 1)
    with pytest.raises(TrainingError, match="two authors"):
        training.train(rows[2:], CollectionOptions(), run)


@pytest.mark.parametrize("count", [3, 12])
def test_weights_with_any_array_cut_short_are_refused(trained, count):
    weights = stored(trained.only.model, candidates(range(100, 100 + count), 1, 300)).save()
    for name, array in weights.arrays.items():
        damaged = Weights(weights.arrays | {name: array.reshape(-1)[:-1]}, weights.config)
        with pytest.raises(DamagedWeightsError):
            storage.load(damaged, trained.only.model)


@pytest.mark.parametrize("value", [0, -1, 1e300])
def test_weights_with_any_setting_out_of_range_are_refused(trained, value):
    weights = stored(trained.only.model, candidates(range(100, 103), 1, 300)).save()
    settings = weights.config["calibration"]
    for part, own in settings.items():
        for name in own:
            config = weights.config | {"calibration": settings | {part: own | {name: value}}}
            with pytest.raises(DamagedWeightsError):
                storage.load(Weights(weights.arrays, config), trained.only.model)
