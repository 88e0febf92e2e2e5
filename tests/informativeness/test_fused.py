import math
import random
import unicodedata
from itertools import pairwise

import numpy as np
import orjson
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.errors import InputError
from models.informativeness.checks import check_rows
from models.informativeness.evaluation import evaluate
from models.informativeness.fused.loading import load
from models.informativeness.fused.sums import sum_rows
from models.informativeness.tokens import headlines
from models.training.run import Run
from models.weights import Weights
from tests.informativeness.samples import BAIT, SOBER, answers, labels, topic_rows, train

BODY = "The committee met on Monday. Its members agreed on a budget for the harbour. " * 8


@pytest.fixture(scope="module")
def model(rows):
    return train(rows)[0]


def test_it_learns_the_example_file(model):
    texts = [SOBER, BAIT, SOBER.title(), BAIT.lower()]
    assert labels(model, texts) == ["informative", "uninformative"] * 2


def test_the_seed_and_the_rows_decide_the_model(rows, model):
    assert train(rows)[0].save().to_bytes() == model.save().to_bytes()


def test_three_imbalanced_labels_are_all_found():
    model, metrics = train(topic_rows({"farm": 300, "sea": 30, "music": 6}))
    assert labels(model, ["wheat harvest", "sailor anchor", "violin"]) == ["farm", "sea", "music"]
    assert metrics["majority_baseline"] == pytest.approx(300 / 336)
    assert metrics["labels"]["music"]["recall"] > 0.8
    assert np.sum(metrics["confusion"]["matrix"]) == metrics["rows"] == 336


@pytest.mark.parametrize("tie", ["copies", "group"])
def test_rows_that_give_each_other_away_do_not_raise_the_recorded_accuracy(tie):
    chance, rows = random.Random(0), []
    for number in range(120):
        text = " ".join("".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5))
        row = {"text": text, "label": chance.choice("xy")}
        if tie == "copies":
            rows += [row, row | {"text": text.upper()}, row]
        else:
            rows += [row | {"text": f"{text} {part}", "group": str(number)} for part in range(3)]
    model, metrics = train(rows)
    assert metrics["accuracy"] < 0.68
    assert metrics["confident_errors"] == 0
    assert answers(model, ["anything else"])[0]["probabilities"]["x"] == pytest.approx(0.5, abs=0.3)


def test_without_balance_probabilities_follow_the_shares_of_the_labels():
    texts = [row["text"] for row in topic_rows({"farm": 400})]
    rows = [{"text": text, "label": "ab"[number % 10 == 0]} for number, text in enumerate(texts)]
    for balance, share in (True, 0.5), (False, 0.1):
        (result,) = answers(train(rows, balance=balance)[0], ["wheat barley tractor cattle plough"])
        assert result["probabilities"]["b"] == pytest.approx(share, abs=0.15)


def test_a_validation_dataset_is_scored_without_the_rows_that_were_trained_on():
    rows = topic_rows({"farm": 20, "sea": 20})
    swapped = [{"text": "wheat harvest", "label": "Sea"}, {"text": "anchor", "label": "farm"}]
    _, metrics = train(rows, run=Run(validation=swapped + rows[:5]))
    assert (metrics["measured_on"], metrics["rows"], metrics["accuracy"]) == (
        "validation_dataset",
        2,
        0,
    )
    assert metrics["validation_rows_also_in_training"] == 5


def test_evaluation_counts_nulls_and_unknown_labels_as_wrong(model):
    cells = [(SOBER, "Informative"), ("?!", "informative"), (BAIT, "satire"), (BAIT, "")]
    metrics = evaluate(model, [{"text": text, "label": label} for text, label in cells])
    assert (metrics["rows"], metrics["accuracy"], metrics["unanswered"]) == (3, 1 / 3, 1)
    with pytest.raises(InputError, match=r'"informative", "uninformative".*"0"'):
        evaluate(model, [{"text": SOBER, "label": "0"}])


def test_a_training_that_is_out_of_time_still_gives_a_model():
    rows = topic_rows({"farm": 4000, "sea": 4000, "music": 3})
    model, metrics = train(rows, run=Run(max_seconds=1e-6))
    assert metrics["training_rows"] < len(rows)
    assert model.labels == ["farm", "music", "sea"]
    assert labels(model, ["wheat harvest cattle"]) == ["farm"]


@pytest.mark.parametrize("view", ["ngrams", "style", "wiener", "vectors"])
def test_each_view_learns_alone(view):
    chance, rows = random.Random(0), []
    for row in topic_rows({"farm": 12, "sea": 12}):
        if row["label"] == "farm":
            text = f"{row['text']}. " * 20
        else:
            words = [f"tide{chance.randrange(10**6)}" for _ in range(60)]
            text = " ".join(f"Ship {a} {b}!" if a < b else f"{a} {b}." for a, b in pairwise(words))
        rows.append(row | {"text": text})
    assert train(rows, features=[view])[1]["accuracy"] > 0.85


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (topic_rows({"farm": 412}), 'one value, "farm", in all 412'),
        (topic_rows({"farm": 40, "sea": 2}), '"sea" has 2, "farm" has 40'),
        (topic_rows({"farm": 4, "sea": 4}), "10 in all"),
        (topic_rows({"farm": 20}) + topic_rows({"sea": 1}) * 9, r'"sea" has 9 \(1 distinct\)'),
        ([{"text": "?!", "label": label} for label in "ab" * 9], "no row with both"),
        ([{"text": "word", "label": str(label)} for label in range(201)], "more than 200"),
        ([row | {"group": "g"} for row in topic_rows({"farm": 9, "sea": 9})], "in 1 group"),
    ],
)
def test_a_dataset_that_cannot_be_learned_is_refused_with_its_counts(rows, message):
    with pytest.raises(InputError, match=message):
        check_rows(rows)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text(max_size=60) | st.sampled_from([BAIT, BODY, "a\u0301 İ 🦀"]), max_size=4))
def test_any_text_gets_the_same_answer_alone_and_in_a_batch(model, texts):
    for text, result in zip(texts, answers(model, texts, explain=True), strict=True):
        (alone,) = answers(model, [text])
        assert (result["label"] is None) == (result["reason"] is not None)
        assert alone["probabilities"] == pytest.approx(result["probabilities"], abs=1e-6)
        for part in result["evidence"] or []:
            assert math.isfinite(part["weight"])
            assert part["feature"] or text[part["start"] : part["end"]] == part["text"]
        orjson.dumps(result)


def test_effects_add_up_to_the_score(model):
    for text in BAIT, f"{SOBER}\n{BODY}":
        effects = model.attributions(text, None, 1, 0)
        total = effects.characters.sum() + sum(effects.features.values()) + model.bias[0]
        assert total == pytest.approx(model.score([text])[0, 1], abs=1e-4)


def test_the_strongest_span_is_the_telling_word_in_the_text_as_sent():
    model, _ = train(topic_rows({"farm": 30, "sea": 30}))
    text = unicodedata.normalize("NFD", "\ufeff🦀  déjà\r\nvu   йод harbour zzz")
    (result,) = answers(model, [text], explain=True)
    span = next(part for part in result["evidence"] if part["text"])
    assert (text[span["start"] : span["end"]], span["label"]) == ("harbour", "sea")


@pytest.mark.parametrize("joint", ["\n", "\r\n\r\n", ""])
def test_a_headline_is_found_even_where_its_line_break_was_lost(joint):
    assert headlines([SOBER + joint + BODY, SOBER]) == [SOBER, SOBER]


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("ngrams", lambda array: array + 2**23),
        ("ngrams", lambda array: array[::-1]),
        ("table", lambda array: array[:-1]),
        ("slopes", lambda array: array * np.nan),
        ("cues", lambda array: array[:-3]),
    ],
)
def test_damaged_weights_are_refused(model, vectors, name, damage):
    saved = model.save()
    with pytest.raises(InputError):
        load(Weights(saved.arrays | {name: damage(saved.arrays[name])}, saved.config), vectors)


def test_a_few_rows_teach_words_that_they_do_not_have():
    chance = random.Random(0)
    frames = ["We talked about the {} all evening", "There is news of the {} today", "It was {}"]
    known = {"1": "football goalkeeper referee stadium", "2": "vaccine hospital surgeon patient"}
    rows = [
        {"text": frame.format(word), "label": label}
        for label, words in known.items()
        for word in words.split()
        for frame in chance.sample(frames, 2)
    ]
    model, _ = train(rows)
    # The last two are not in the table, and are read by their beginnings.
    unseen = ["a striker", "some antibiotics", "footballification", "hospitalism"]
    assert labels(model, unseen) == ["1", "2", "1", "2"]
    assert answers(model, ["so the nurses"], explain=True)[0]["evidence"][0]["text"] == "nurses"
    assert not model.extractor.embeds


def test_vectors_that_the_user_names_take_the_place_of_the_english_words(rows):
    model, _ = train(rows, vectors="mine@1")
    assert (model.words, model.extractor.embeds) == (None, True)


def test_slow_features_are_dropped_unless_they_help_or_are_asked_for():
    chance = random.Random(0)

    def article(label, words):
        sentences = (" ".join(chance.choices(words, k=8)).capitalize() for _ in range(14))
        return {"text": ". ".join(sentences), "label": label}

    words = {"река": "река берег лодка рыба вода", "поле": "поле трава ветер колос земля"}
    rows = [article(label, own.split()) for label, own in words.items() for _ in range(350)]
    model, metrics = train(rows)
    assert (metrics["features"], metrics["accuracy"]) == (["ngrams", "style"], 1)
    assert not (model.extractor.graphs or model.extractor.embeds)
    assert train(rows[::20])[1]["features"] == ["ngrams", "style", "vectors"]
    assert train(rows[::20], features=["ngrams", "wiener"])[0].extractor.graphs


def test_the_wiener_features_stay_where_only_they_tell_the_labels_apart(monkeypatch):
    def paper_features(texts, *_):
        return np.array([[1 + 9 * (len(text) % 2)] * 4 for text in texts], np.float32)

    monkeypatch.setattr("models.informativeness.fused.features.paper_features", paper_features)
    texts = [f"{row['text']}. {BODY}" for row in topic_rows({"farm": 200})]
    _, metrics = train([{"text": text, "label": str(len(text) % 2)} for text in texts])
    assert "wiener" in metrics["features"]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.integers(2, 210), st.lists(st.integers(0, 9), max_size=30))
def test_rows_of_any_width_are_summed_as_numpy_sums_them(width, picked):
    table = np.random.default_rng(width).normal(size=(10, width)).astype(np.float32)
    sums = np.full(width + 1, np.nan, np.float32)
    sum_rows(table, np.array(picked, np.uint32), sums[:-1])
    assert sums[:-1] == pytest.approx(table[picked].sum(axis=0), abs=1e-4)
    assert np.isnan(sums[-1])
