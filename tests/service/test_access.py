import socket
from itertools import islice

import httpx
import orjson
import pytest

from app.routes.models import without_rows
from app.server import is_loopback
from models.operations import OPERATIONS
from tests.servers import ADMIN_KEY
from tests.service.samples import embed, submit_long, train_quick

ENCODE = {"url": "/v1/words/encode", "json": {"words": ["a"]}}


@pytest.fixture
def keyless(api):
    with httpx.Client(base_url=api.url, trust_env=False) as client:
        yield client


def new_key(api, scope, **extra):
    key = api.ask("POST", "/v1/admin/keys", 201, json={"name": "test", "scope": scope} | extra)
    return key, {"Authorization": f"Bearer {key['key']}"}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Host": "localhost:8000"}, 200),
        ({"Host": "[::1]:8000"}, 200),
        ({"Host": "example.org"}, 401),
        ({"Host": "localhost.example.org"}, 401),
        ({"Host": "127.0.0.1.example.org"}, 401),
        ({"X-Forwarded-For": "127.0.0.1"}, 401),
        ({"Forwarded": "proto=https"}, 401),
        ({"X-Real-IP": "127.0.0.1"}, 401),
        ({"Via": "1.1 proxy"}, 401),
        ({"Authorization": "Bearer lg_wrong"}, 401),
        ({"Authorization": "Basic YTpi"}, 401),
        ({"Host": "example.org", "Authorization": f"bearer {ADMIN_KEY}"}, 200),
    ],
)
def test_a_starter_needs_no_key_only_from_this_machine(keyless, headers, status):
    assert keyless.post(**ENCODE, headers=headers).status_code == status


def test_only_a_loopback_address_opens_the_starters():
    hosts = ["127.0.0.1", "::1", "localhost", "0.0.0.0", "::", "", "192.0.2.1", "example.org"]
    assert list(map(is_loopback, hosts)) == [True] * 3 + [False] * 5


@pytest.mark.parametrize("path", ["/health/live", "/health/ready", "/docs", "/openapi.json", "/"])
def test_some_pages_are_always_open(keyless, path):
    assert keyless.get(path, headers={"Host": "example.org"}).status_code == 200


def test_every_administration_route_needs_an_admin_key(api, keyless):
    _, inference = new_key(api, "inference")
    paths = api.ask("GET", "/openapi.json")["paths"]
    routes = [(method, path) for path in paths if "/admin" in path for method in paths[path]]
    assert len(routes) > 20
    for route in routes:
        assert keyless.request(*route).status_code == 401
        assert keyless.request(*route, headers=inference).status_code == 403
    assert keyless.get("/metrics", headers={"Host": "example.org"}).status_code == 401


def test_a_users_model_and_even_its_name_need_a_key(api, keyless):
    name = train_quick(api)["name"]
    _, inference = new_key(api, "inference")
    assert embed(keyless, name, headers=inference).status_code == 200
    assert name in keyless.get("/v1/models", headers=inference).text
    for asked in (name, f"{name}@1", "absent"):
        assert embed(keyless, asked).status_code == 401
        assert keyless.get(f"/v1/models/{asked}").status_code == 401
    assert all(model["starter"] for model in keyless.get("/v1/models").json()["data"])


def test_a_limited_key_reaches_only_its_models(api, keyless):
    given, other = train_quick(api)["name"], train_quick(api)["name"]
    key, headers = new_key(api, "inference", models=[given, "vocabulary-en"])
    keyless.headers.update(headers)
    assert key["models"] == [given, "vocabulary-en"]
    assert {model["id"] for model in keyless.get("/v1/models").json()["data"]} == {*key["models"]}
    assert embed(keyless, f"{given}@1").status_code == 200
    for asked in (other, f"{other}@1", "absent", "vectors"):
        assert embed(keyless, asked).status_code == 403
        assert keyless.get(f"/v1/models/{asked}").status_code == 403
    assert keyless.post(**ENCODE).status_code == 403
    for word, status in (("hous", 200), ("карова", 403)):
        assert keyless.post("/v1/words/similar", json={"words": [word]}).status_code == status
    # The other starters are asked which language a query is in, and that takes no permission.
    queries = {"texts": ["teh qwick brwn fxo", "the word корова means a cow in english"]}
    assert keyless.post("/v1/words/correct", json=queries).status_code == 200
    assert keyless.post("/v1/words/correct", json={"texts": ["карова"]}).status_code == 403
    assert keyless.post("/v1/wiener/graph", json={"edges": [[0, 1]]}).status_code == 200
    for refused in ({"scope": "admin"}, {"models": []}, {"models": [f"{given}@1"]}):
        body = {"name": "test", "scope": "inference", "models": [given]} | refused
        api.ask("POST", "/v1/admin/keys", 422, json=body)


@pytest.mark.parametrize("route", [route for route, each in OPERATIONS.items() if each.tasks])
def test_a_limited_key_is_checked_in_every_field_that_names_a_model(api, keyless, route):
    operation = OPERATIONS[route]
    keyless.headers.update(new_key(api, "inference", models=["given"])[1])
    schema = operation.request.model_json_schema()
    fields = {name for name, kind in schema["properties"].items() if "(@(" in str(kind)}
    assert fields == {"model", *operation.other_models}
    example = schema.get("examples", [{}])[0]
    # Another model takes the place of inline candidates.
    bare = {name: value for name, value in example.items() if name != "candidates"}
    for field in (None, *fields):
        named = {field: "private"} if field else {}
        body = (bare if field in operation.other_models else example) | named
        sent = {"json" if operation.http_method == "POST" else "params": body}
        reply = keyless.request(operation.http_method, f"/v1/{route}", **sent)
        assert reply.status_code == 403, (field, reply.text)


def test_only_an_admin_lists_a_users_vocabulary(api, keyless):
    name = api.train("vocabulary", [{"word": "hunter"}, {"word": "swordfish"}])["name"]
    keyless.headers.update(new_key(api, "inference")[1])
    expand = {"url": "/v1/lexicon/expand", "json": {"state": "danger", "vocabulary": name}}
    assert "swordfish" in api.post(**expand).text
    assert keyless.post(**expand).status_code == 403
    expand["json"] |= {"vocabulary": "vocabulary-en", "among": 100}
    assert keyless.post(**expand).status_code == 200


def test_only_an_admin_sees_training_rows_in_metrics(api, keyless):
    states = {
        "food": "bread cheese butter soup rice pasta meat salad cake sausage pizza violin",
        "music": "piano guitar flute cello trumpet drums melody song orchestra harp sonata opera",
    }
    rows = [{"word": word, "state": s} for s, words in states.items() for word in words.split()]
    path = f"/v1/models/{api.train('lexicon', rows)['name']}"
    keyless.headers.update(new_key(api, "inference")[1])
    assert "violin" in api.get(path).text
    assert "violin" not in keyless.get(path).text + keyless.get("/v1/models?limit=1000").text
    assert keyless.get(path).json()["versions"][0]["metrics"]["confusion"]["labels"]


def test_rows_are_left_out_of_metrics_at_any_depth():
    kept = {"rows": 2, "labels": ["a", "b"], "bins": [{"rows": 2}], "note": "Few rows."}
    rows = {"worst": ["a text"], "mistakes": [{"rank": 1, "row": {"text": "a text"}}]}
    assert without_rows(kept | rows | {"validation": kept | rows}) == kept | {"validation": kept}


def test_revoking_a_key_ends_its_event_stream(api):
    key, headers = new_key(api, "admin")
    job = submit_long(api)
    try:
        with api.stream("GET", f"/v1/admin/jobs/{job}/events", headers=headers) as stream:
            lines = stream.iter_lines()
            assert job in next(lines)
            api.ask("DELETE", f"/v1/admin/keys/{key['id']}", 204)
            assert len(list(islice(lines, 100))) < 100
        assert api.job(job)["finished"] is None
    finally:
        api.post(f"/v1/admin/jobs/{job}/cancel")


def test_a_key_is_shown_once_limited_audited_and_revoked(either):
    key, headers = new_key(either, "admin", requests_per_minute=2)
    made = either.ask(
        "POST", "/v1/admin/keys", 201, json={"name": "b", "scope": "admin"}, headers=headers
    )
    entry = either.ask("GET", "/v1/admin/audit?limit=1")["data"][0]
    assert (entry["key"], entry["action"], entry["subject"]["key"]) == (
        key["id"],
        "key.create",
        made["id"],
    )
    assert key["key"] not in either.get("/v1/admin/keys").text + either.get("/v1/admin/audit").text

    allowed, limited = (either.post(**ENCODE, headers=headers) for _ in range(2))
    assert (allowed.status_code, limited.status_code) == (200, 429)
    assert 1 <= int(limited.headers["Retry-After"]) <= 30
    either.ask("DELETE", f"/v1/admin/keys/{key['id']}", 204)
    assert either.post(**ENCODE, headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("path", "key", "size", "status"),
    [
        ("/v1/admin/datasets", "wrong", 10, b"401"),
        ("/v1/words/encode", ADMIN_KEY, 64 * 2**20 + 1, b"413"),
        ("/v1/admin/datasets", ADMIN_KEY, 2**31 + 2**20, b"413"),
    ],
)
def test_keys_and_sizes_are_checked_before_the_body_is_sent(api, path, key, size, status):
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {key}\r\n"
    with socket.create_connection(("127.0.0.1", api.port), timeout=60) as connection:
        connection.sendall(f"{head}Content-Length: {size}\r\n\r\n".encode())
        assert connection.recv(100).split()[1] == status


def test_logs_are_json_with_request_ids_and_without_texts_or_keys(api):
    headers = {"X-Request-ID": "traced-1"}
    reply = api.post(
        "/v1/words/encode?q=confidential", json={"words": ["confidential"]}, headers=headers
    )
    assert reply.headers["X-Request-ID"] == "traced-1"
    api.post("/v1/words/encode", json={"confidential": 1})
    api.get("/v1/models/confidential")
    api.get("/confidential")
    log = api.process.log
    (line,) = (orjson.loads(line) for line in log.splitlines() if "traced-1" in line)
    assert (line["route"], line["status"]) == ("/v1/words/encode", 200)
    assert "confidential" not in log + api.get("/metrics").text
    assert ADMIN_KEY not in log
