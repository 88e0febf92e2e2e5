import json
import threading
from dataclasses import dataclass
from email.message import Message
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from typer.testing import CliRunner

from lexigraph import Client
from lexigraph.cli import app


@pytest.fixture(autouse=True)
def own_environment(monkeypatch, tmp_path):
    """No test may find a real server's address or key."""
    for name in ("LEXIGRAPH_URL", "LEXIGRAPH_KEY", "LEXIGRAPH_ADMIN_KEY"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("LEXIGRAPH_HOME", str(tmp_path))


@pytest.fixture(scope="session")
def address(api):
    return api.url, api.key


@pytest.fixture
def client(address):
    with Client(*address) as client:
        yield client


@pytest.fixture
def lexigraph(address, monkeypatch, tmp_path):
    """Run a command in an empty folder against the real server, and check its exit code."""
    monkeypatch.chdir(tmp_path)
    environment = dict(zip(("LEXIGRAPH_URL", "LEXIGRAPH_KEY"), address, strict=True))

    def run(*arguments, input=None, code=0):
        result = CliRunner().invoke(app, arguments, input, environment, catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@dataclass
class Request:
    path: str
    headers: Message
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Stub(ThreadingHTTPServer):
    """A server that misbehaves on demand. Each answer is used once, and the last from then on.

    An answer is (status, body, headers), a function of the request that gives one, or None to
    hang up.
    """

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers, self.requests = [], []


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.server.requests.append(request := Request(self.path, self.headers, body))
        answers = self.server.answers
        answer = answers.pop(0) if len(answers) > 1 else answers[0]
        if answer is None:
            return
        status, content, headers = answer(request) if callable(answer) else answer
        if not isinstance(content, bytes):
            content = json.dumps(content).encode()
            headers = {"Content-Type": "application/json", **headers}
        self.send_response(status)
        for name, value in {"Content-Length": len(content), **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_DELETE = do_POST

    def log_message(self, *_):
        pass


@pytest.fixture
def stub():
    with Stub() as server:
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        yield server
        server.shutdown()
