"""What holds for every route."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.service.samples import embed, train_quick


@pytest.mark.parametrize(
    ("route", "body", "status", "named"),
    [
        ("words/decode", b'{"vectors": [[NaN, 1]]}', 422, "vectors[0][0]"),
        ("words/decode", b'{"vectors": [[1], [-Infinity]]}', 422, "vectors[1][0]"),
        ("words/decode", b'{"vectors": [[1e999]]}', 422, "vectors[0][0]"),
        ("words/encode", rb'{"words": ["a\ud83d"]}', 422, "words[0]"),
        ("words/decode", b'{"vectors": [%s[1, NaN]]}' % (b"[0]," * 29_999), 422, "[29999][1]: it"),
        ("words/encode", rb'{"words": ["\u044f", "\udc00b"]}', 422, "words[1]"),
        ("words/encode", rb'{"\ud83d": NaN}', 422, "surrogate"),
        ("words/encode", b'{"words": ["\xff"]}', 422, "UTF-8"),
        ("words/encode", b'{"words": [', 422, "line 1"),
        ("words/encode", b"", 422, "JSON"),
        ("words/encode", b"[]", 422, "body"),
        ("words/encode", b'{"words": [], "wrods": 1}', 422, "wrods"),
        ("words/encode", b'{"words": ["a", "%s"]}' % (b"a" * 257), 422, "words[1]"),
        ("words/encode", b'{"words": [%s"a"]}' % (b'"a",' * 32_000), 413, "32000"),
        ("words/encode", b'{"words": %s}' % (b"[" * 64 + b"]" * 64), 422, "64 levels"),
        ("words/encode", b"[" * 100_000, 422, "64 levels"),
        ("words/encode", b"[%s[]]" % (b"[]," * 6_000_000), 413, "body: it has too many"),
        ("words/encode", b'{"words": [], "model": "absent"}', 404, "absent"),
        ("words/encode", b'{"words": [], "model": "words@9"}', 404, '"9"'),
        ("words/encode", b'{"words": [], "model": "words@"}', 422, "model"),
        ("words/encode", b'{"words": [], "model": "words@99999999999999999999"}', 422, "model"),
        ("words/encode", b'{"words": [], "model": "vectors"}', 422, '"vectors"'),
        ("words/absent", b"{}", 404, "Not Found"),
        ("admin/keys", rb'{"name": "\ud83d", "scope": "admin"}', 422, "name"),
        ("admin/jobs", b'{"options": {"seed": NaN}}', 422, "options.seed"),
        ("admin/jobs", b'{"task": "words"}', 422, "name"),
    ],
    ids=lambda value: str(value[:30]) if isinstance(value, bytes) else None,
)
def test_bad_input_is_a_problem_that_names_the_cause(api, route, body, status, named):
    reply = api.post(f"/v1/{route}", content=body)
    assert (reply.status_code, reply.headers["Content-Type"]) == (
        status,
        "application/problem+json",
    )
    assert reply.json()["status"] == status
    assert named in reply.json()["detail"]


def test_a_body_is_read_however_a_client_labels_it(api):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    marked = b'\xef\xbb\xbf{"words": ["a"], "language": "EN-gb"}'
    assert api.ask("POST", "/v1/words/encode", content=marked, headers=form)["model"] == "words@1"


@pytest.mark.parametrize(("spare", "status"), [(0, 200), (1, 413)])
def test_the_size_limit_holds_for_a_chunked_body(api, spare, status):
    start, block = b'{"words": []}', b" " * 2**20
    chunks = [start, *[block] * 63, block[len(start) - spare :]]
    api.ask("POST", "/v1/words/encode", status, content=iter(chunks))


def test_every_inference_route_has_examples_that_work(api):
    document = api.ask("GET", "/openapi.json")
    posts = {path: item["post"] for path, item in document["paths"].items() if "post" in item}
    routes = [path for path in posts if "/admin/" not in path and "/documents/" not in path]
    assert len(routes) >= 14
    for path in routes:
        name = posts[path]["requestBody"]["content"]["application/json"]["schema"]["$ref"]
        for example in document["components"]["schemas"][name.rpartition("/")[2]]["examples"]:
            reply = api.post(path, json=example)
            assert reply.status_code == 200, (path, reply.text)


def test_the_docs_page_loads_nothing_from_another_host(api):
    page = api.get("/docs").text
    assert "//" not in page
    for address in re.findall(r'(?:src|href)="([^"]+)"', page):
        assert api.get(address).status_code == 200


def test_thirty_two_first_requests_load_a_model_once(api):
    def loads():
        return float(
            re.search(r"^lexigraph_model_loads_total (.+)", api.get("/metrics").text, re.M)[1]
        )

    name = train_quick(api)["name"]
    before = loads()
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda model: embed(api, model), [name, f"{name}@1"] * 16))
    assert {reply.json()["model"] for reply in replies} == {f"{name}@1"}
    assert loads() == before + 1


def test_thirty_two_callers_at_once_get_their_own_answers(api):
    sentences = [f"Word{n} follows word{n * n % 97} and word{n % 13}. " for n in range(400)]

    def ask(count):
        texts = ["".join(sentences[: count * 12])]
        features = api.ask("POST", "/v1/wiener/features", json={"texts": texts})
        return features, api.ask(
            "POST", "/v1/patterns/segment", json={"words": [f"walk{count}ing"]}
        )

    with ThreadPoolExecutor(32) as pool:
        together = list(pool.map(ask, range(1, 33)))
    assert together == list(map(ask, range(1, 33)))


def test_endless_headers_are_cut_off(api):
    with socket.create_connection(("127.0.0.1", api.port)) as connection:
        connection.sendall(b"GET /health HTTP/1.1\r\nX-Long: ")
        with pytest.raises(ConnectionError):
            connection.sendall(b"a" * 50_000_000)
    assert api.get("/health", headers={"X-Long": "a" * 60_000}).status_code == 200


def test_administration_bodies_are_bounded(api):
    deep = '{"task": "words", "name": "n", "options": {"a": ' + "[" * 300 + "]" * 300 + "}}"
    assert "nesting" in api.ask("POST", "/v1/admin/jobs", 422, content=deep)["detail"]
    wide = dict.fromkeys(map(str, range(100_000)))
    assert "bytes" in api.ask("POST", "/v1/admin/keys", 413, json=wide)["detail"]


@pytest.mark.parametrize("route", ["datasets", "models/import"])
@pytest.mark.parametrize("field", ["encodng", "file"])
def test_an_upload_names_a_field_that_it_would_drop(api, route, field):
    files = [("file", ("a.txt", b"one")), (field, ("b.txt", b"two"))]
    refused = api.ask("POST", f"/v1/admin/{route}", 422, files=files)
    assert refused["detail"].startswith(f"{field}: this form takes file and ")
