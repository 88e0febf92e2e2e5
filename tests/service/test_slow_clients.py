"""Clients that send or read slowly, against a server with little patience and little room."""

import select
import socket
import time
from contextlib import suppress
from http.client import HTTPResponse

import orjson
import pytest

from tests.servers import Api, eventually

ENCODE = "/v1/words/encode"
# Under 64 KiB, so always let in; its reply is some 7 MB.
WORDS = orjson.dumps({"words": ["ab"] * 10_000})
MANY_WORDS = orjson.dumps({"words": ["ab"] * 30_000})
LARGE = b'{"words": ["a"]}'.ljust(600_000)


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    limits = {"max_pending_bytes": 1_000_000, "max_silence_seconds": 2}
    with Api(tmp_path_factory.mktemp("strict") / "home", "--no-worker", **limits) as started:
        yield started


def begin(api, length, connection="keep-alive"):
    client = socket.socket()
    client.settimeout(120)
    client.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1 << 16)
    client.connect(("127.0.0.1", api.port))
    head = f"Host: localhost\r\nConnection: {connection}\r\nContent-Length: {length}"
    client.sendall(f"POST {ENCODE} HTTP/1.1\r\n{head}\r\n\r\n".encode())
    return client


def reply_to(client):
    reply = HTTPResponse(client)
    reply.begin()
    return reply


def status(api, body):
    return api.post(ENCODE, content=body).status_code


def test_a_trickling_sender_is_dropped_and_frees_its_share(strict):
    with begin(strict, 900_000) as client:
        client.sendall(LARGE)

        def trickle():
            with suppress(ConnectionError):
                client.send(b" ")
            return select.select([client], [], [], 0.1)[0]

        eventually(trickle)
        reply = reply_to(client)
        assert (reply.status, reply.headers["Connection"]) == (408, "close")
        assert b"8,192 bytes a second" in reply.read()
    assert status(strict, LARGE) == 200


def test_a_reply_that_is_sent_in_pieces_is_whole(strict):
    reply = strict.post(ENCODE, content=MANY_WORDS)
    assert int(reply.headers["Content-Length"]) == len(reply.content) > 16 << 20
    assert reply.json()["vectors"] == strict.post(ENCODE, content=WORDS).json()["vectors"] * 3


@pytest.mark.parametrize(
    ("connection", "words"),
    [("keep-alive", WORDS), ("close", WORDS), ("keep-alive", MANY_WORDS)],
    ids=["keep-alive", "close", "in pieces"],
)
def test_an_unread_reply_counts_until_its_reader_is_dropped(strict, connection, words):
    with begin(strict, len(words), connection) as client:
        client.sendall(words)
        reply = reply_to(client)
        received = 0
        for body in (LARGE, WORDS):
            received += len(reply.read(500_000))
            assert status(strict, body) == 503
        assert status(strict, b'{"words": ["a"]}') == 200
        eventually(lambda: status(strict, LARGE) == 200)
        with suppress(ConnectionError):
            while block := reply.read1():
                received += len(block)
        assert received < int(reply.headers["Content-Length"])


def test_a_slow_but_steady_client_is_served(strict):
    body = WORDS.ljust(300_000)
    with begin(strict, len(body)) as client:
        for start in range(0, len(body), 10_000):
            client.sendall(body[start : start + 10_000])
            time.sleep(0.1)
        reply, blocks = reply_to(client), []
        for _ in range(45):
            blocks.append(reply.read(25_000))
            time.sleep(0.1)
        assert len(orjson.loads(b"".join(blocks) + reply.read())["vectors"]) == 10_000


def test_an_upload_may_be_slower_than_the_minimum_rate(strict):
    def form():
        yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.jsonl"\r\n\r\n'
        for _ in range(25):
            time.sleep(0.1)
            yield b'{"text": "a"}\n'
        yield b"\r\n--b--\r\n"

    headers = {"Content-Type": "multipart/form-data; boundary=b"}
    reply = strict.ask("POST", "/v1/admin/datasets", 201, content=form(), headers=headers)
    assert reply["rows"] == 25
