import pytest

from tests.informativeness.samples import BAIT, SOBER, topic_rows

ROUTE = "/v1/informativeness/classify"


def test_texts_without_words_get_nulls_and_the_rest_is_answered(api):
    body = api.post(ROUTE, json={"texts": ["", "   ", "?!", "Rates rise again"]}).json()
    assert body["model"] == "informativeness@2"
    assert [result["label"] for result in body["results"]] == [None, None, None, "informative"]
    assert sum(body["results"][3]["probabilities"].values()) == pytest.approx(1)


def test_a_large_batch_keeps_its_order_and_is_explained(api):
    results = api.post(ROUTE, json={"texts": [SOBER, BAIT] * 40, "explain": True}).json()["results"]
    assert [result["label"] for result in results] == ["informative", "uninformative"] * 40
    assert results[1]["evidence"][0]["label"] == "uninformative"


@pytest.mark.parametrize("method", ["fused", "wiener"])
def test_each_method_trains_as_a_job_and_answers_in_any_language(api, method):
    job = api.train("informativeness", topic_rows({"farm": 15, "sea": 15}), method)
    assert job["metrics"]["majority_baseline"] == pytest.approx(0.5, abs=0.1)
    text = "Die Bundesregierung hat am Mittwoch einen neuen Haushalt beschlossen"
    body = api.post(ROUTE, json={"model": job["model"], "texts": [text]}).json()
    assert body["model"] == job["model"]
    assert body["results"][0]["label"] in ("farm", "sea")


def test_one_label_is_refused_at_submission_with_the_count(api):
    dataset = api.upload(topic_rows({"farm": 12}))
    job = {"task": "informativeness", "name": "one-label", "dataset": dataset}
    response = api.post("/v1/admin/jobs", json=job)
    assert response.status_code == 422
    assert '"farm", in all 12' in response.json()["detail"]


def test_an_evaluation_scores_the_starter_on_a_dataset(api, rows):
    body = {"model": "informativeness", "dataset": api.upload(rows)}
    metrics = api.wait(api.post("/v1/admin/evaluations", json=body).json()["id"])["metrics"]
    assert metrics["rows"] == len(rows)
    assert metrics["balanced_accuracy"] > 0.9
