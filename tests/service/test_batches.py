import csv
import io

import duckdb
import orjson
import pytest
from openpyxl import load_workbook

from app.outputs.writing import write_output
from tests.service.stores.record import EXAMPLES
from tests.uploads.samples import as_workbook

HEADLINES = [f"You will not believe what {n} cats did to the central bank" for n in range(900)]


def run_batch(api, operation, rows, **extra):
    body = {"operation": operation, "dataset": api.upload(rows)} | extra
    job = api.wait(api.ask("POST", "/v1/admin/batches", 202, json=body)["id"])
    assert job["status"] == "succeeded", job["error"]
    return job, f"/v1/admin/jobs/{job['id']}/output"


def lines(response):
    return [orjson.loads(line) for line in response.content.splitlines()]


def test_shards_come_back_in_order_equal_to_the_online_answers(either, tmp_path):
    texts = [*HEADLINES, "?!"]
    job, output = run_batch(either, "informativeness/classify", [{"text": t} for t in texts])
    assert (job["metrics"], job["model"]) == ({"rows": 901, "errors": 0}, "informativeness@2")
    online = either.ask("POST", "/v1/informativeness/classify", json={"texts": texts})["results"]
    for row, expected in zip(lines(either.get(output)), online, strict=True):
        assert row["label"] == expected["label"]
        assert row["probabilities"] == pytest.approx(expected["probabilities"], abs=1e-5)

    labels = [result["label"] for result in online]
    sheet = csv.DictReader(io.StringIO(either.get(output, headers={"Accept": "text/csv"}).text))
    assert [row["label"] or None for row in sheet] == labels
    (tmp_path / "out.parquet").write_bytes(either.get(f"{output}?format=parquet").content)
    table = duckdb.read_parquet(str(tmp_path / "out.parquet"))
    assert [label for (label,) in table.select("label").fetchall()] == labels


def test_a_bad_row_gets_an_error_in_its_own_row(api):
    words = ["one", "x" * 257, "three"]
    job, output = run_batch(api, "words/encode", [{"word": word} for word in words])
    first, bad, last = lines(api.get(output))
    assert job["metrics"] == {"rows": 3, "errors": 1}
    assert "257" in bad["error"]
    vectors = [first["vector"], last["vector"]]
    assert api.ask("POST", "/v1/words/decode", json={"vectors": vectors})["words"] == [
        "one",
        "three",
    ]


def test_a_wrong_batch_is_refused_at_once(api):
    body = {"operation": "words/encode", "dataset": api.upload([{"a": "1", "b": "2"}])}
    assert '"word"' in api.ask("POST", "/v1/admin/batches", 422, json=body)["detail"]
    body["columns"] = {"word": "a"}
    api.ask("POST", "/v1/admin/batches", 422, json=body | {"model": "vectors"})
    api.ask("POST", "/v1/admin/batches", 422, json=body | {"operation": "authorship/cluster"})


def test_text_is_never_a_formula_in_csv_nor_a_date_in_parquet(store, tmp_path):
    words = ["=1+1", "+1", "-1", "@SUM(A1)", "\t=1", "a;=1", "2024-01-01"]
    rows = b"".join(orjson.dumps({"word": word, "score": -1.5}) + b"\n" for word in words)
    shards = [store.blobs.put(rows)]
    write_output(store.blobs, shards, "csv", tmp_path / "csv")
    with (tmp_path / "csv").open(newline="") as file:
        sheet = list(csv.DictReader(file))
    assert [row["word"] for row in sheet] == [*(f"'{word}" for word in words[:5]), *words[5:]]
    assert {row["score"] for row in sheet} == {"-1.5"}
    write_output(store.blobs, shards, "parquet", tmp_path / "parquet")
    table = duckdb.read_parquet(str(tmp_path / "parquet"))
    assert table.fetchall() == [(word, -1.5, None) for word in words]


def test_a_batch_takes_its_routes_options(api):
    _, output = run_batch(api, "words/similar", [{"word": "recieve"}], options={"limit": 2})
    assert len(lines(api.get(output))[0]["similar"]) == 2
    body = {"operation": "wiener/features", "dataset": api.upload([{"text": "A calm sea."}])}
    for options in ({"tree": "tall"}, {"trees": True}, {"format": "svg"}, {"texts": ["a"]}):
        refusal = api.ask("POST", "/v1/admin/batches", 422, json=body | {"options": options})
        assert refusal["detail"].startswith(f"options.{next(iter(options))}: ")


def test_an_option_that_the_model_refuses_fails_the_job_and_not_each_row(api):
    body = {
        "operation": "informativeness/classify",
        "dataset": api.upload([{"text": text} for text in HEADLINES]),
        "options": {"thresholds": {"absent": 0.5}},
    }
    job = api.wait(api.ask("POST", "/v1/admin/batches", 202, json=body)["id"])
    assert job["status"] == "failed"
    assert 'no label "absent"' in job["error"]


def test_each_result_stands_beside_its_own_row_of_the_sheet(api):
    table = [["March"], ["ID", "Text", "Label"], ["007", HEADLINES[0], "x"], [], ["8", "?!", "y"]]
    files = {"file": ("a.xlsx", as_workbook(table))}
    dataset = api.ask("POST", "/v1/admin/datasets", 201, files=files)["id"]
    body = {"operation": "informativeness/classify", "dataset": dataset}
    job = api.wait(api.ask("POST", "/v1/admin/batches", 202, json=body)["id"])
    assert api.delete(f"/v1/admin/datasets/{dataset}").status_code == 204
    content = api.get(f"/v1/admin/jobs/{job['id']}/output?format=xlsx").content
    online = api.ask("POST", "/v1/informativeness/classify", json={"texts": HEADLINES[:1]})
    assert [row[:5] for row in load_workbook(io.BytesIO(content)).active.values] == [
        ("id", "text", "input.label", "row", "label"),
        ("007", HEADLINES[0], "x", 3, online["results"][0]["label"]),
        ("8", "?!", "y", 5, None),
    ]


def test_attribution_runs_as_a_batch_with_candidates_of_any_size(either):
    story = (EXAMPLES / "story.txt").read_text()
    options = {"candidates": {"Ann": [story[:1500]], "Bob": [" ".join(HEADLINES)] * 6}}
    rows = [{"text": story[1500:]}]
    job, output = run_batch(either, "authorship/attribute", rows, options=options)
    assert job["options"]["candidates"].endswith(" bytes)")
    body = options | {"texts": [story[1500:]]}
    online = either.ask("POST", "/v1/authorship/attribute", json=body)
    (row,) = lines(either.get(output))
    assert row["ranking"] == [pytest.approx(each) for each in online["results"][0]["ranking"]]
    assert (row["row"], row["author"]) == (1, online["results"][0]["author"])


def test_embeddings_run_as_a_batch(api):
    _, output = run_batch(api, "embeddings", [{"text": "A calm sea"}], model="vectors")
    online = api.ask("POST", "/v1/embeddings", json={"input": "A calm sea", "model": "vectors"})
    (row,) = lines(api.get(output))
    assert list(row.values()) == ["A calm sea", 1, pytest.approx(online["data"][0]["embedding"])]
