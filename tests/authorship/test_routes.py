import json
from pathlib import Path

import pytest

from models.authorship.samples import FERRY_HOUSE, NIGHT_SHIFT, ORGANIST
from tests.authorship.writers import FRENCH, library, write

EXAMPLES = Path(__file__).parents[2] / "examples"


def post(api, route, **body):
    return api.post(f"/v1/authorship/{route}", json=body)


def test_the_example_gets_a_verdict_beside_a_text_too_short(api):
    pairs = json.loads((EXAMPLES / "verify.json").read_text())["pairs"]
    short = {"known": [FERRY_HOUSE], "questioned": "Just four words here"}
    reply = post(api, "verify", pairs=[short, *pairs]).json()
    assert reply["model"] == "authorship-en@2"
    assert reply["results"][0]["verdict"] == "undecided"
    assert reply["results"][1]["verdict"] == "same"


def test_the_starter_attributes_clusters_and_draws(api):
    candidates = {"Harriet": [FERRY_HOUSE], "Dale": [NIGHT_SHIFT]}
    (result,) = post(api, "attribute", candidates=candidates, texts=[ORGANIST]).json()["results"]
    assert result["author"] == "Harriet"
    texts = [FERRY_HOUSE, NIGHT_SHIFT, ORGANIST]
    assert post(api, "cluster", texts=texts).json()["linkage"][0][:2] == [0, 2]
    drawn = post(api, "cluster", texts=texts, format="svg", labels=["a", "b", "c"])
    assert drawn.headers["content-type"] == "image/svg+xml"


def test_a_background_gives_answers_in_a_language_without_a_starter(api):
    texts = [write(author, 0, 500, source=FRENCH) for author in range(22)]
    pairs = [{"known": texts[:1], "questioned": texts[1]}]
    verified = post(api, "verify", pairs=pairs, background=texts[2:]).json()
    assert verified["model"] == "authorship-any@1"
    clustered = post(api, "cluster", texts=texts[:2], background=texts[2:]).json()
    chance = verified["results"][0]["probability"]
    assert 1 - clustered["linkage"][0][2] == pytest.approx(chance, abs=1e-5)
    assert (
        "background: Send at least 20 texts"
        in post(api, "verify", pairs=pairs, background=texts[:19]).text
    )


def test_malformed_requests_are_refused(api):
    assert post(api, "verify", pairs=[{"known": [], "questioned": "a"}]).status_code == 422
    assert post(api, "attribute", candidates={"Ann": ["a"]}, texts=[]).status_code == 422
    many = {str(name): ["a"] for name in range(500)}
    assert post(api, "attribute", candidates=many, texts=["a"] * 601).status_code == 413
    assert "1 labels for 2" in post(api, "cluster", texts=["a", "b"], labels=["a"]).json()["detail"]


def test_the_example_file_trains_a_model_that_embeds(api):
    rows = list(map(json.loads, (EXAMPLES / "authors.jsonl").read_text("utf-8").splitlines()))
    model = api.train("authorship", rows)["model"]
    reply = api.post("/v1/embeddings", json={"model": model, "input": ORGANIST}).json()
    assert len(reply["data"][0]["embedding"]) == 4096


def test_a2d_is_trained_and_verifies_but_does_not_cluster(api):
    job = api.train("authorship", library(4, 2, 300), "a2d", steps=5, calibration_pairs=2)
    pairs = [{"known": [write(100, 0, 400)], "questioned": write(101, 0, 400)}]
    (result,) = post(api, "verify", model=job["model"], pairs=pairs).json()["results"]
    assert 0 < result["probability"] < 1
    refused = post(api, "verify", model=job["model"], pairs=pairs, background=["a"] * 20)
    assert "takes none" in refused.json()["detail"]
    assert "only verifies" in post(api, "cluster", model=job["model"], texts=[]).json()["detail"]
