"""What an admin does, on the embedded service and on Postgres with Redis."""

import io
import zipfile
from pathlib import Path

import orjson
import pytest

from tests.authorship.writers import library, write
from tests.service.samples import (
    WORDS,
    answering,
    embed,
    submit_long,
    submit_quick,
    table,
    train_quick,
)

EXAMPLES = Path(__file__).parents[2] / "examples"
HOSTILE = "<script>]]>=1+1\0"


def upload_example(api, name):
    files = {"file": (name, (EXAMPLES / name).read_bytes())}
    return api.ask("POST", "/v1/admin/datasets", 201, files=files)["id"]


@pytest.mark.parametrize(
    ("task", "example", "route", "body"),
    [
        ("words", "words.txt", "/v1/words/encode", {"words": ["hello"]}),
        (
            "informativeness",
            "headlines.csv",
            "/v1/informativeness/classify",
            {"texts": ["Rates rise"]},
        ),
        ("authorship", "authors.jsonl", "/v1/authorship/verify", "verify.json"),
    ],
)
def test_a_model_trained_on_an_example_answers_at_once(either, task, example, route, body):
    job = either.train(task, upload_example(either, example), name=f"own-{task}", max_seconds=2)
    assert (job["status"], job["model"], job["progress"]) == ("succeeded", f"own-{task}@1", 1)
    request = orjson.loads((EXAMPLES / body).read_bytes()) if isinstance(body, str) else body
    reply = either.ask("POST", route, json=request | {"model": f"own-{task}"})
    assert reply["model"] == f"own-{task}@1"
    (version,) = either.ask("GET", f"/v1/models/own-{task}")["versions"]
    assert (version["seed"], len(version["dataset_hash"])) == (0, 64)
    assert version["metrics"] == job["metrics"]


def test_retrain_promote_roll_back_and_delete(either):
    base = "/v1/admin/models/cycle"
    train_quick(either, 1, name="cycle")
    first = embed(either, "cycle").json()["data"]
    train_quick(either, -1, name="cycle", alias="candidate")
    assert [answering(either, m) for m in ("cycle", "cycle@candidate")] == ["cycle@1", "cycle@2"]

    model = either.ask("PUT", f"{base}/aliases/default", json={"version": 2})
    assert model["aliases"] == {"candidate": 2, "default": 2}
    assert embed(either, "cycle").json()["data"] != first
    either.ask("PUT", f"{base}/aliases/default", json={"version": 1})
    assert embed(either, "cycle").json()["data"] == first
    either.ask("PUT", f"{base}/aliases/default", 404, json={"version": 3})

    assert "candidate" in either.ask("DELETE", f"{base}/versions/2", 409)["detail"]
    either.ask("DELETE", f"{base}/aliases/candidate", 204)
    either.ask("DELETE", f"{base}/versions/2", 204)
    assert embed(either, "cycle@2").status_code == 404
    either.ask("DELETE", base, 204)
    assert embed(either, "cycle").status_code == 404
    either.ask("DELETE", "/v1/admin/models/words", 409)


def test_a_running_job_shows_progress_holds_its_dataset_and_can_be_cancelled(either):
    job_id = submit_long(either)
    path = f"/v1/admin/jobs/{job_id}"
    with either.stream("GET", f"{path}/events") as stream:
        events = (
            orjson.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")
        )
        running = next(event for event in events if "loss" in event["live"])
        assert (running["status"], running["attempts"]) == ("running", 1)
        either.ask("DELETE", f"/v1/admin/datasets/{running['dataset']}", 409)
        assert either.ask("POST", f"{path}/cancel")["status"] == "cancelled"
        assert list(events)[-1]["status"] == "cancelled"
    train_quick(either)
    either.ask("GET", f"/v1/models/{running['name']}", 404)
    either.ask("DELETE", f"/v1/admin/datasets/{running['dataset']}", 204)
    either.ask("DELETE", path, 204)
    either.ask("GET", path, 404)


def test_an_idempotency_key_gives_one_job_and_a_cuda_job_waits_and_says_so(either):
    body = {"task": "words", "name": "gpu", "dataset": either.upload(WORDS)}
    body["options"] = {"device": "cuda"}
    headers = {"Idempotency-Key": "once"}
    first, second = (either.post("/v1/admin/jobs", json=body, headers=headers) for _ in range(2))
    assert (first.status_code, first.headers["Location"]) == (202, second.headers["Location"])
    either.ask("POST", "/v1/admin/jobs", 409, json=body | {"name": "other"}, headers=headers)
    train_quick(either)
    waiting = either.ask("GET", first.headers["Location"])
    assert (waiting["status"], waiting["message"]) == ("queued", "Waiting for a GPU worker.")
    either.ask("POST", f"{first.headers['Location']}/cancel")


@pytest.mark.parametrize(
    ("change", "status", "named"),
    [
        ({"task": "nonsense"}, 422, "informativeness"),
        ({"method": "nonsense"}, 422, "robust"),
        ({"name": "Authorship-RU"}, 422, "reserved"),
        ({"name": "a@1"}, 422, "name"),
        ({"options": {"stepz": 1}}, 422, "options.stepz"),
        ({"options": {"steps": 10**12}}, 422, "options.steps"),
        ({"options": {"columns": {"word": "term"}}}, 422, '"term"'),
        ({"task": "informativeness"}, 422, '"label"'),
        ({"task": "lexicon", "options": {"vectors": "words"}}, 422, "options.vectors"),
        ({"task": "lexicon", "options": {"vectors": "\0"}}, 422, "name@3"),
        ({"dataset": None}, 422, "dataset"),
        ({"dataset": "absent"}, 404, "absent"),
        ({"validation_dataset": "absent"}, 404, "absent"),
    ],
)
def test_a_wrong_submission_is_refused_at_once(either, change, status, named):
    rows = [row | {"state": ("calm", "rough")[at % 2]} for at, row in enumerate(WORDS)]
    body = {"task": "words", "name": "refused", "dataset": either.upload(rows)} | change
    assert named in either.ask("POST", "/v1/admin/jobs", status, json=body)["detail"]


def test_hostile_text_stays_text_in_the_database(either):
    rows = orjson.dumps({HOSTILE: HOSTILE})
    boundary = b'--b\r\nContent-Disposition: form-data; name="file"; filename="%s.jsonl"\r\n\r\n'
    dataset = either.ask(
        "POST",
        "/v1/admin/datasets",
        201,
        content=boundary % HOSTILE.encode() + rows + b"\r\n--b--\r\n",
        headers={"Content-Type": "multipart/form-data; boundary=b"},
    )
    stored = either.ask("GET", f"/v1/admin/datasets/{dataset['id']}")
    assert (stored["filename"], stored["preview"]) == (f"{HOSTILE}.jsonl", [{HOSTILE: HOSTILE}])
    either.ask("POST", "/v1/admin/keys", 201, json={"name": HOSTILE, "scope": "inference"})
    assert either.ask("GET", "/v1/admin/audit?limit=1")["data"][0]["subject"]["name"] == HOSTILE
    either.ask("GET", "/v1/admin/jobs/%00", 422)


def test_an_evaluation_is_kept_with_the_version_and_hidden_without_a_key(either):
    body = {"model": "informativeness", "dataset": upload_example(either, "headlines.csv")}
    job = either.wait(either.ask("POST", "/v1/admin/evaluations", 202, json=body)["id"])
    assert job["status"] == "succeeded", job["error"]

    def evaluations(**request):
        model = either.ask("GET", "/v1/models/informativeness", **request)
        return {kept["job"]: kept["metrics"] for kept in model["versions"][0]["evaluations"]}

    assert evaluations()[job["id"]] == job["metrics"]
    assert evaluations(headers={"Authorization": ""}) == {}


@pytest.mark.xdist_group("cluster")
def test_an_archive_moves_a_version_and_its_vectors_to_another_installation(api, cluster):
    train_quick(api, 7, name="base")
    states = [{"word": "up", "state": "high"}, {"word": "down", "state": "low"}]
    job = api.train("lexicon", states, "centroid", name="moved", vectors="base")
    assert job["status"] == "succeeded", job["error"]
    assert "moved@1" in api.ask("DELETE", "/v1/admin/models/base", 409)["detail"]

    files = {"file": api.get("/v1/admin/models/moved/versions/1/archive").content}
    for _ in range(2):
        assert (
            cluster.api.ask("POST", "/v1/admin/models/import", 201, files=files)["model"]
            == "moved@1"
        )
    request = {"model": "moved", "words": ["up", "down"]}
    here, there = (a.ask("POST", "/v1/lexicon/score", json=request) for a in (api, cluster.api))
    assert here == there
    assert cluster.api.ask("GET", "/v1/models/moved")["versions"][0]["vectors"] == "base@1"


@pytest.mark.xdist_group("cluster")
def test_an_archive_moves_a_collection_with_the_model_that_read_it(api, cluster):
    api.train("authorship", library(5, 2, 300), name="reader")
    api.train("collection", library(3), name="writers", model="reader")
    assert "writers@1" in api.ask("DELETE", "/v1/admin/models/reader", 409)["detail"]
    files = {"file": api.get("/v1/admin/models/writers/versions/1/archive").content}
    cluster.api.ask("POST", "/v1/admin/models/import", 201, files=files)
    request = {"collection": "writers", "texts": [write(1, 50)]}
    here, there = (
        a.ask("POST", "/v1/authorship/attribute", json=request) for a in (api, cluster.api)
    )
    assert here == there
    assert (there["model"], there["results"][0]["author"]) == ("reader@1", "writer 1")


def test_a_damaged_or_foreign_archive_is_refused(api):
    name = train_quick(api, 11)["name"]
    archive = api.get(f"/v1/admin/models/{name}/versions/1/archive").content

    def repacked(change):
        target = io.BytesIO()
        with zipfile.ZipFile(io.BytesIO(archive)) as old, zipfile.ZipFile(target, "w") as new:
            for member in old.namelist():
                new.writestr(member, change(member, old.read(member)))
        return target.getvalue()

    spoiled = [
        b"",
        b"PK not a zip",
        archive[: len(archive) // 2],
        repacked(lambda member, data: data if member.endswith("json") else data[:-1] + b"\xff"),
        repacked(
            lambda _, data: data.replace(b'"lexigraph_archive": 1', b'"lexigraph_archive": 2')
        ),
        repacked(lambda _, data: data.replace(b'"method": "import"', b'"method": "pickle"')),
        repacked(lambda _, data: data.replace(f'"{name}"'.encode(), b'"../up"')),
    ]
    for content in spoiled:
        api.ask(
            "POST", "/v1/admin/models/import", 422, files={"file": content}, data={"name": "copy"}
        )
    api.ask("GET", "/v1/models/copy", 404)
    api.ask("POST", "/v1/admin/models/import", 201, files={"file": archive}, data={"name": "copy"})
    assert embed(api, "copy").json()["data"] == embed(api, name).json()["data"]


def test_a_failed_training_gives_its_cause_and_no_version(either):
    job = either.wait(either.submit("vectors", None, "encoder", source="/no/such/folder"))
    assert (job["status"], job["model"]) == ("failed", None)
    assert "folder" in job["error"]


def test_other_column_names_give_the_same_model(api):
    renamed = [{"Line": row["text"], "note": ""} for row in table(5)]
    jobs = submit_quick(api, 5), api.submit("vectors", renamed, "import", columns={"text": "line"})
    models = [api.ask("GET", f"/v1/models/{api.wait(job)['name']}") for job in jobs]
    assert len({model["versions"][0]["sha256"] for model in models}) == 1


@pytest.mark.parametrize(
    ("task", "method", "rows", "metric"),
    [
        (
            "vectors",
            "import",
            table(),
            {"validation_dataset": 'not used: the method "import" takes none'},
        ),
        ("vocabulary", "index", WORDS, {"coverage": 1}),
    ],
)
def test_a_validation_dataset_is_measured_on_or_reported_as_unused(api, task, method, rows, metric):
    body = {"task": task, "method": method, "name": f"validated-{task}"}
    body |= dict.fromkeys(("dataset", "validation_dataset"), api.upload(rows))
    job = api.wait(api.ask("POST", "/v1/admin/jobs", 202, json=body)["id"])
    assert job["status"] == "succeeded"
    assert job["metrics"].items() >= metric.items()
