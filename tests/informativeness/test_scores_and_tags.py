import json
import random

import numpy as np
import pytest
from sklearn import metrics as reference

from models.errors import InputError
from models.informativeness.checks import check_rows
from models.informativeness.evaluation import evaluate
from models.informativeness.fused.loading import load
from models.informativeness.targets import check_tag_separator, read_scores, read_tags
from models.training.metrics import regression_metrics, tag_metrics
from models.training.run import Run
from models.weights import Weights
from tests.informativeness.samples import TOPICS, answers, train

FARM, SEA = TOPICS["farm"].split(), TOPICS["sea"].split()


def scored_rows(count, seed=0):
    """The score is 100, and 10 for each word of the sea."""
    chance = random.Random(seed)
    shares = (chance.randint(0, 6) for _ in range(count))
    return [
        {"text": " ".join(chance.sample(SEA, n) + chance.sample(FARM, 6 - n)), "score": f"1{n}0"}
        for n in shares
    ]


def tagged_rows(count, seed=0):
    chance, rows = random.Random(seed), []
    for number in range(count):
        tags = [tag for tag in TOPICS if chance.random() < 0.35]
        words = [word for tag in tags for word in chance.sample(TOPICS[tag].split(), 2)]
        cell = json.dumps(tags) if number % 3 else " ; ".join(tags).upper()
        rows.append({"text": " ".join([f"note {number}", *words]), "labels": cell})
    return rows


@pytest.fixture(scope="module")
def scorer():
    return train(scored_rows(200))


@pytest.fixture(scope="module")
def tagger():
    return train(tagged_rows(200))


def test_a_score_is_learned_in_its_own_units(scorer):
    model, metrics = scorer
    rows = scored_rows(50, seed=1)
    scores = [result["score"] for result in answers(model, [row["text"] for row in rows])]
    error = reference.mean_squared_error([float(row["score"]) for row in rows], scores)
    assert error < 40 < metrics["baseline_squared_error"] / 8
    assert evaluate(model, rows)["mean_squared_error"] == pytest.approx(error)
    assert 100 <= min(scores) < max(scores) <= 160


def test_a_scores_evidence_says_which_way_each_word_moves_it(scorer):
    result, empty = answers(scorer[0], ["anchor and then the wheat", "?!"], explain=True)
    spans = {part["text"]: part for part in result["evidence"] if part["text"]}
    up, down = (next(spans[text] for text in spans if word in text) for word in ("anchor", "wheat"))
    assert (up["label"], down["label"]) == ("higher", "lower")
    assert 2 < up["weight"] < 60
    assert (empty["score"], empty["reason"]) == (None, "The text has no words.")
    with pytest.raises(InputError, match="gives a score"):
        answers(scorer[0], ["wheat"], thresholds={"score": 0.5})


def test_each_tag_has_its_own_probability_and_threshold(tagger):
    model, metrics = tagger
    both, none, empty = answers(model, ["note wheat plough violin piano", "note 7", ""], True)
    assert (sorted(both["labels"]), none["labels"], empty["labels"]) == (
        ["farm", "music"],
        [],
        None,
    )
    assert sum(both["probabilities"].values()) > 1.5
    assert none["reason"] is None
    spans = [part for part in both["evidence"] if part["text"] and part["label"] == "music"]
    assert {"violin", "piano"} & set(spans[0]["text"].split())
    (moved,) = answers(model, ["note wheat plough"], thresholds={"farm": 1, "sea": 0})
    assert moved["labels"] == ["sea"]
    assert metrics["rows"] == 200
    assert 0.1 < metrics["labels"]["sea"]["threshold"] < 0.9
    assert evaluate(model, tagged_rows(60, seed=1))["macro_f1"] > 0.95


def test_a_tag_that_the_model_lacks_counts_as_missed(tagger):
    metrics = evaluate(tagger[0], [{"text": "note wheat plough", "labels": "farm;hats"}])
    assert (metrics["macro_f1"], metrics["exact_match"]) == (0.5, 0)
    with pytest.raises(InputError, match='learned from a column "labels"'):
        evaluate(tagger[0], [{"text": "wheat", "label": "farm"}])


def test_rare_tags_and_ever_present_ones_do_not_stop_a_training():
    rows = [row | {"labels": "all"} for row in tagged_rows(12)]
    rows[0]["labels"] = "all;once"
    model, _ = train(rows)
    assert answers(model, ["note 99 tide"])[0]["labels"][0] == "all"


def test_a_tag_that_was_not_learned_is_not_given_to_every_text():
    rows = [*tagged_rows(30), {"text": "note alone", "labels": "once"}]
    model, _ = train(rows)
    results = answers(model, [row["text"] for row in tagged_rows(20, seed=1)])
    assert sum("once" in result["labels"] for result in results) <= 3


def test_a_column_settles_what_its_commas_are(tagger):
    assert read_scores(["1,250", "0,125", "3"]) == [1.25, 0.125, 3]
    with pytest.raises(InputError, match="decimals or thousands"):
        read_scores(["1,250", "3"])
    check_tag_separator(["arts, culture", "arts", "sport"])
    check_tag_separator(["arts, culture", "arts", "culture", "arts;sport"])
    with pytest.raises(InputError, match="one tag or several"):
        evaluate(tagger[0], [{"text": "a", "labels": cell} for cell in ("sea", "farm, sea")])


def test_equal_scores_have_no_r2_or_correlation():
    equal, varied = np.full(7, 0.1), np.linspace(0, 1, 7)
    assert regression_metrics(equal, varied)["r2"] is None
    assert regression_metrics(equal, varied)["correlation"] is None
    assert regression_metrics(varied, equal)["correlation"] is None


def test_a_training_that_cannot_succeed_stops_before_it_fits():
    with pytest.raises(InputError, match="nothing to learn from"):
        train(scored_rows(20), features=["wiener"])
    progress = []
    run = Run(validation=tagged_rows(5), on_progress=lambda *report: progress.append(report))
    with pytest.raises(InputError, match='a column "score"'):
        train(scored_rows(20), run=run)
    assert not progress


def test_the_worst_rows_come_first():
    scored, tagged, runs = scored_rows(100), tagged_rows(100), (Run(), Run())
    scored[5] = {"text": " ".join(SEA[:6]), "score": "100"}
    tagged[9] = {"text": "note violin piano chorus", "labels": ""}
    train(scored, run=runs[0])
    train(tagged, run=runs[1])
    (row, score), (other, tags) = (next(iter(run.results)) for run in runs)
    assert (row, score["expected"], score["difference"]) == (5, 100, score["score"] - 100)
    assert (other, tags["expected"], tags["labels"], tags["correct"]) == (9, [], ["music"], False)


def test_tag_metrics_equal_scikit_learns():
    random = np.random.default_rng(0)
    probabilities, bars = random.random((100, 3)), np.array([0.2, 0.5, 0.7])
    truth = random.random((100, 3)) < probabilities
    found = tag_metrics("abc", truth, probabilities, bars)
    for average in "macro", "micro":
        wanted = reference.f1_score(truth, probabilities >= bars, average=average)
        assert found[f"{average}_f1"] == pytest.approx(wanted)


@pytest.mark.parametrize(
    "cell", ['["Joy", " 7"]', '["Joy", 7, "", "joy", "Joy"]', "Joy;7", " Joy ; ;7;", "Joy;\u200b7"]
)
def test_tags_are_read_as_people_write_them(cell):
    assert read_tags(cell) == {"joy": "Joy", "7": "7"}


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([*scored_rows(20), {"text": "a", "score": "high"}], 'has "high". A score is a number'),
        ([*scored_rows(20), {"text": "a", "score": "1e300"}], "up to 1e"),
        ([row | {"score": "3"} for row in scored_rows(20)], "one value, 3"),
        (scored_rows(6), "6 distinct texts"),
        ([row | {"group": "g"} for row in scored_rows(20)], "in 1 group"),
        ([*tagged_rows(20), {"text": "a", "labels": "['joy', 'fear']"}], "as a JSON list"),
        ([*tagged_rows(20), {"text": "a", "labels": "[" * 5000 + "]" * 5000}], "as a JSON list"),
        ([{"text": "a", "labels": cell} for cell in ("a", "b", "A, b")], "one tag or several"),
        ([{"text": "a", "labels": cell} for cell in ("a|b", "b|c", "c|a")], "one tag or several"),
        ([row | {"labels": "[]"} for row in tagged_rows(20)], "no tag in 3 rows"),
        ([{"text": "a", "labels": f"t{number}"} for number in range(201)], "more than 200"),
    ],
)
def test_a_dataset_that_cannot_be_learned_is_refused(rows, message):
    with pytest.raises(InputError, match=message):
        check_rows(rows)


def test_damaged_weights_are_refused(tagger, vectors):
    saved = tagger[0].save()
    for name in "thresholds", "word_table":
        with pytest.raises(InputError, match=name):
            load(Weights(saved.arrays | {name: saved.arrays[name][1:]}, saved.config), vectors)
    with pytest.raises(InputError):
        load(Weights(saved.arrays, saved.config | {"target": "score"}), vectors)


def test_scores_and_tags_run_as_jobs_and_a_mapped_column_wins_over_label(api):
    def finish(route, **body):
        job = api.wait(api.post(f"/v1/admin/{route}", json=body).json()["id"])
        lines = api.get(f"/v1/admin/jobs/{job['id']}/output").text.splitlines()
        return job["metrics"], json.loads(lines[0])

    pairs = zip(scored_rows(40), tagged_rows(40), strict=True)
    rows = [a | b | {"text": f"{a['text']} {b['text']}", "label": "x"} for a, b in pairs]
    dataset = api.upload(rows)
    for column, figure in ("score", "mean_squared_error"), ("labels", "macro_f1"):
        model = api.train("informativeness", rows, columns={column: column})["model"]
        metrics, worst = finish("evaluations", model=model, dataset=dataset)
        assert (metrics["overlap"], figure in metrics, "expected" in worst) == (40, True, True)
        route = "informativeness/classify"
        _, first = finish("batches", operation=route, model=model, dataset=dataset)
        (alone,) = api.post(f"/v1/{route}", json={"model": model, "texts": [first["text"]]}).json()[
            "results"
        ]
        assert (first[column], first[f"input.{column}"]) == (alone[column], rows[0][column])
