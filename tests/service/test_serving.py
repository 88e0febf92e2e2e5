import asyncio
import socket
import sqlite3
import ssl
from contextlib import closing

import pytest
import uvicorn
from fastapi import Request
from uvicorn.server import ServerState

from app.broker import Broker
from app.errors import StalledError, UnavailableError
from app.http.connections import BoundedProtocol
from app.http.gate import Gate
from app.service import Service
from app.settings import Settings


def test_a_stalled_body_gives_up_its_share_of_the_budget(tmp_path):
    async def read(scope, receive, _send):
        await Request(scope, receive).body()

    async def post(more_body):
        messages = asyncio.Queue()
        messages.put_nowait({"type": "http.request", "body": b" " * 99_999, "more_body": more_body})
        await gate({"type": "http", "path": "/", "headers": [], "state": {}}, messages.get, None)

    async def scenario():
        stalled = asyncio.create_task(post(more_body=True))
        await asyncio.sleep(0)
        with pytest.raises(UnavailableError, match="large requests"):
            await post(more_body=False)
        with pytest.raises(StalledError):
            await stalled
        await post(more_body=False)
        with pytest.raises(StalledError):
            await gate(
                {"type": "http", "path": "/", "headers": [], "state": {}}, asyncio.Queue().get, None
            )

    limits = Settings(home=tmp_path, max_pending_bytes=150_000, max_silence_seconds=0.1)
    gate = Gate(read, Service(limits), on_loopback=True)
    asyncio.run(scenario())


def test_the_file_broker_forgets_delivered_messages_only(tmp_path):
    broker = Broker(Settings(home=tmp_path))
    broker.wake("job", "cpu", workers=3)
    broker.close()
    with broker.celery.connection_for_read() as connection:
        assert connection.default_channel.basic_get("cpu", no_ack=True)
    broker.forget_delivered()
    with closing(sqlite3.connect(tmp_path / "broker.db")) as database:
        assert database.execute("SELECT visible FROM kombu_message").fetchall() == [(1,), (1,)]


def test_a_connection_that_stops_within_its_headers_is_closed():
    async def scenario():
        config = uvicorn.Config(lambda *_: None, timeout_keep_alive=0.05, log_config=None)
        ours, theirs = socket.socketpair()
        loop = asyncio.get_running_loop()
        await loop.create_connection(
            lambda: BoundedProtocol(config, ServerState(), {}), sock=theirs
        )
        reader, writer = await asyncio.open_connection(sock=ours)
        writer.write(b"GET /health HTTP/1.1\r\nHo")
        assert await asyncio.wait_for(reader.read(), 60) == b""
        writer.close()

    asyncio.run(scenario())


def test_the_broker_is_ours_and_its_certificate_is_checked(monkeypatch):
    monkeypatch.setenv("CELERY_BROKER_URL", "redis://127.0.0.1:1/9")
    connection = Broker(Settings(broker_url="rediss://127.0.0.1:2/0")).celery.connection_for_write()
    assert (connection.port, connection.ssl["ssl_cert_reqs"]) == (2, ssl.CERT_REQUIRED)
