"""What the client does when a server is busy, small, lost or not the one it should be."""

import copy
import socket
import time
from base64 import b64decode

import pytest

from lexigraph import ApiError, Client, JobError, UnreachableError
from lexigraph.address import find_key, find_url

JOB = {"id": "j1", "status": "running", "error": None}
ACCEPTED = (202, JOB, {})
NO_MODELS = (200, {"data": [], "total": 0}, {})


@pytest.fixture(autouse=True)
def pauses(monkeypatch):
    """The pauses that the client asks for, none of which is taken."""
    monkeypatch.setattr(time, "sleep", (asked := []).append)
    return asked


def busy(status):
    return status, {"detail": "Try later."}, {"Retry-After": "2"}


def echo(request):
    words = request.json["words"]
    return 200, {"model": "mine@3", "segments": [[word] for word in words]}, {}


def test_a_busy_server_is_asked_again_when_it_says(stub, pauses):
    stub.answers = [busy(429), busy(503), echo]
    assert Client(stub.url).segment("hello")["segments"] == [["hello"]]
    assert pauses == [2, 2]


def test_retries_end_with_the_problem(stub):
    stub.answers = [busy(503)]
    with pytest.raises(ApiError, match="Try later") as raised:
        Client(stub.url, retries=3).models()
    assert len(stub.requests) == 4
    assert copy.copy(raised.value).status == 503


def test_a_retried_job_keeps_its_idempotency_key(stub):
    stub.answers = [busy(503), None, ACCEPTED]
    client = Client(stub.url)
    client.train("words", "d1", name="mine")
    client.train("words", "d1", name="mine")
    *first, second = (request.headers["Idempotency-Key"] for request in stub.requests)
    assert first == [first[0]] * 3
    assert second != first[0]


def test_a_key_is_not_made_twice_after_a_lost_reply(stub):
    stub.answers = [None]
    with pytest.raises(UnreachableError):
        Client(stub.url).create_key("website")
    assert len(stub.requests) == 1


def test_a_retried_upload_is_sent_whole(stub):
    stub.answers = [busy(429), (201, {"id": "d1"}, {})]
    Client(stub.url).upload(text for text in ["One text", "Another"])
    assert stub.requests[0].body == stub.requests[1].body
    assert b'{"text":"One text"}\n{"text":"Another"}\n' in stub.requests[1].body


def test_a_wait_outlives_a_restart_and_reports_a_failure(stub):
    failed = JOB | {"status": "failed", "error": "Out of memory."}
    stub.answers = [(200, JOB, {}), None, None, None, (502, {}, {}), (200, failed, {})]
    with pytest.raises(JobError, match="j1 failed: Out of memory"):
        Client(stub.url).wait("j1")


def test_a_wait_can_time_out(stub):
    stub.answers = [(200, JOB, {})]
    with pytest.raises(TimeoutError, match="still running"):
        Client(stub.url).wait("j1", timeout=0)


def test_batches_shrink_to_the_servers_limit_and_keep_to_one_version(stub):
    too_large = (413, {"detail": "Too many."}, {})
    stub.answers = [lambda request: too_large if len(request.json["words"]) > 7 else echo(request)]
    words = [f"w{number}" for number in range(50)]
    reply = Client(stub.url).segment(words, model="mine@staging")
    assert reply["segments"] == [[word] for word in words]
    assert stub.requests[-1].json["model"] == "mine@3"


def test_long_texts_go_in_smaller_batches(stub):
    stub.answers = [(200, {"model": "mine@1", "results": []}, {})]
    Client(stub.url).verify([("w" * 2_000_000, "w" * 1_000_000)] * 3)
    assert [len(request.json["pairs"]) for request in stub.requests] == [2, 1]


def test_an_error_in_a_later_batch_says_where_it_starts(stub):
    stub.answers = [echo, (422, {"detail": "words.1 is too long."}, {})]
    with pytest.raises(ApiError, match=r"words\.1 is too long.*item 8,000 of the input"):
        Client(stub.url).segment(["w"] * 8002)


def test_lists_are_read_to_the_last_page(stub):
    stub.answers = [(200, {"data": page, "total": 101}, {}) for page in ([JOB] * 100, [JOB])]
    assert len(Client(stub.url).jobs()) == 101
    assert stub.requests[1].path.endswith("offset=100")


def test_a_broken_download_leaves_the_old_file(stub, tmp_path):
    stub.answers = [(200, b"Half", {"Content-Length": "100"})]
    (path := tmp_path / "labels.csv").write_text("Old")
    with pytest.raises(UnreachableError):
        Client(stub.url).output("j1", path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["Old"]


def test_a_redirect_is_reported_and_not_followed(stub):
    stub.answers = [(307, b"", {"Location": f"{stub.url}/elsewhere"})]
    with pytest.raises(ApiError, match=r"307.*elsewhere"):
        Client(stub.url, "secret").models()
    assert len(stub.requests) == 1


def test_another_service_on_the_port_is_named_as_such(stub):
    stub.answers = [(200, b"<html>", {})]
    with pytest.raises(UnreachableError, match="not Lexigraph"):
        Client(stub.url).models()


def test_with_no_server_the_message_says_how_to_start_one():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        with pytest.raises(UnreachableError, match="lexigraph serve"):
            Client(f"127.0.0.1:{unused.getsockname()[1]}").models()


@pytest.mark.parametrize("reference", ["news@..", "news@", "news/versions/1", ""])
def test_a_name_cannot_lead_to_another_route(stub, reference):
    with pytest.raises(ValueError, match="not a name"):
        Client(stub.url).delete_model(reference)
    assert not stub.requests


def test_a_server_on_this_machine_gets_the_homes_key_with_no_proxy(stub, tmp_path, monkeypatch):
    monkeypatch.setenv("http_proxy", stub.url)
    (tmp_path / "admin.key").write_text("from-home\n")
    stub.answers = [NO_MODELS]
    Client(stub.url + "/v1/").models()
    assert stub.requests[0].headers["Authorization"] == "Bearer from-home"
    assert stub.requests[0].path.startswith("/v1/models?")


@pytest.mark.parametrize(
    ("url", "key"),
    [
        ("localhost:8000", "from-home"),
        ("http://[::1]:8000", "from-home"),
        ("https://example.org", None),
        ("http://localhost.example.org", None),
        ("http://127.0.0.1.example.org", None),
    ],
)
def test_the_homes_key_is_for_loopback_only(tmp_path, url, key):
    (tmp_path / "admin.key").write_text("from-home")
    assert find_key(None, find_url(url)) == key


@pytest.mark.parametrize("url", ["ftp://a", "http://", "http://example.org\\@localhost"])
def test_an_odd_url_is_refused(url):
    with pytest.raises(ValueError, match="must look like"):
        find_url(url)


def test_the_nearest_key_wins(tmp_path, monkeypatch):
    (tmp_path / "admin.key").write_text("from-home")
    for name in ("LEXIGRAPH_ADMIN_KEY", "LEXIGRAPH_KEY"):
        monkeypatch.setenv(name, name)
        assert find_key(None, "http://localhost") == name
    assert find_key("given", "http://localhost") == "given"


def test_another_machine_is_reached_through_the_environments_proxy(stub, monkeypatch):
    monkeypatch.setenv("https_proxy", stub.url.replace("//", "//ann:s%40cret@"))
    monkeypatch.setenv("no_proxy", "inside.invalid")
    proxied = Client("https://outside.invalid").connection._pool
    assert proxied.proxy.port == stub.server_port
    assert b64decode(proxied.proxy_headers["proxy-authorization"].split()[1]) == b"ann:s@cret"
    assert Client("https://inside.invalid").connection._pool.proxy is None
