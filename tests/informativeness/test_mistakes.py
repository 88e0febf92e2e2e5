import json
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics as reference

from models.errors import InputError
from models.informativeness.evaluation import assess
from models.training.metrics import threshold_table
from models.training.run import Run
from tests.informativeness.samples import answers, topic_rows, train

ROUTE = "/v1/informativeness/classify"
COUNTS = {"farm": 40, "sea": 40, "music": 40}


@pytest.fixture(scope="module")
def model():
    return train(topic_rows(COUNTS))[0]


def output(api, job, **query):
    reply = api.get(f"/v1/admin/jobs/{job['id']}/output", params=query)
    return list(map(json.loads, reply.text.splitlines()))


def test_every_row_is_held_out_and_flipped_labels_lead_the_list():
    rows, run = [{"text": "?!", "label": "sea"}, *topic_rows({"farm": 1500, "sea": 1500})], Run()
    flipped = random.Random(0).sample(range(1, len(rows)), 60)
    for position in flipped:
        rows[position]["label"] = "sea" if rows[position]["label"] == "farm" else "farm"
    train(rows, run=run)
    positions, results = zip(*run.results, strict=True)
    assert sorted(positions) == list(range(1, len(rows)))
    assert set(positions[:60]) == set(flipped)
    assert [result["expected"] for result in results] == [rows[at]["label"] for at in positions]
    sureness = [(-1) ** result["correct"] * result["probability"] for result in results]
    assert sureness == sorted(sureness, reverse=True)


def test_an_evaluation_lists_unanswered_rows_after_the_mistakes(model):
    cells = [("wheat", "Farm"), ("?!", "sea"), ("anchor tide", "farm"), ("piano", ""), ("a", "odd")]
    rows = [{"text": text, "label": label} for text, label in cells]
    trained_on = [(" WHEAT!", "farm"), ("piano", "music"), ("anchor tide", " "), ("?!", "sea")]
    metrics, results = assess(model, rows, [{"text": a, "label": b} for a, b in trained_on])
    listed = [(at, row["label"] is None, row["correct"], row["in_training"]) for at, row in results]
    assert listed == [
        (4, False, False, False),
        (2, False, False, False),
        (1, True, False, False),
        (0, False, True, True),
    ]
    assert metrics["overlap"] == 1
    assert assess(model, rows, None)[0]["overlap"] is None


def test_the_table_of_thresholds_equals_scikit_learns():
    random = np.random.default_rng(0)
    probabilities = random.random((300, 2)) * 0.97
    truth = random.random((300, 2)) < probabilities
    table = threshold_table("ab", truth, probabilities)
    for column, name in enumerate("ab"):
        *reached, last = table[name]
        assert last == {"threshold": 0.99, "precision": None, "recall": 0}
        for entry in reached:
            pair = truth[:, column], probabilities[:, column] >= entry["threshold"]
            assert entry["precision"] == pytest.approx(reference.precision_score(*pair), abs=1e-4)
            assert entry["recall"] == pytest.approx(reference.recall_score(*pair), abs=1e-4)


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from(list(COUNTS)), st.floats(0, 1), st.integers(1, 4))
def test_a_label_is_given_exactly_from_its_threshold_up(model, label, threshold, top):
    texts = ["wheat anchor", "violin", "harbour tide", "the end", "meadow piano captain"]
    results = answers(model, texts, top=top, thresholds={label.upper(): threshold})
    for whole, result in zip(answers(model, texts), results, strict=True):
        ranked = sorted(whole["probabilities"].items(), key=lambda pair: -pair[1])
        assert list(result["probabilities"].items()) == ranked[:top]
        other = next(name for name, _ in ranked if name != label)
        assert result["label"] == (label if whole["probabilities"][label] >= threshold else other)


def test_thresholds_can_abstain_and_evidence_follows_the_label_given(model):
    (unsure,) = answers(model, ["wheat anchor violin"], thresholds=dict.fromkeys(COUNTS, 0.999))
    assert (unsure["label"], len(unsure["probabilities"])) == (None, 3)
    assert "threshold" in unsure["reason"]
    (forced,) = answers(model, ["wheat harvest"], explain=True, thresholds={"sea": 0})
    assert forced["label"] == "sea"
    assert (forced["evidence"][0]["label"], forced["evidence"][0]["weight"] < 0) == ("farm", True)
    with pytest.raises(InputError, match=r'no label "spam". It has "farm"'):
        answers(model, ["wheat"], thresholds={"spam": 0.5})


def test_jobs_give_their_rows_with_the_users_columns(api):
    rows = [row | {"id": f"n{at}"} for at, row in enumerate(topic_rows(COUNTS, seed=3))]
    rows[7]["label"] = "sea"
    job = api.train("informativeness", rows)
    worst, *rest = output(api, job)
    assert (worst["id"], worst["input.label"], worst["label"]) == ("n7", "sea", "farm")
    assert len(rest) == len(rows) - 1
    assert output(api, job, limit=1) == [worst]
    assert rows[7]["text"] not in api.get(f"/v1/models/{job['model']}").text

    fresh = [{"text": "the violin", "label": "farm", "id": "new"}]
    body = {"model": job["model"], "dataset": api.upload(rows[:5] + fresh)}
    evaluation = api.wait(api.post("/v1/admin/evaluations", json=body).json()["id"])
    assert evaluation["metrics"]["overlap"] == 5
    assert [row["in_training"] for row in output(api, evaluation)] == [False] + [True] * 5

    asked = {"model": job["model"], "texts": ["wheat"], "top": 1}
    assert list(api.post(ROUTE, json=asked).json()["results"][0]["probabilities"]) == ["farm"]
    assert api.post(ROUTE, json=asked | {"thresholds": {"spam": 0.5}}).status_code == 422


def test_with_a_validation_dataset_its_rows_are_the_ones_listed():
    rows = topic_rows(COUNTS)
    run = Run(validation=[rows[0], {"text": "an anchor", "label": "farm"}])
    train(rows, run=run)
    assert run.results_are_of_validation
    assert [(at, result["label"]) for at, result in run.results] == [(1, "sea")]
    assert run.metrics["overlap"] == 1
