"""What every speed benchmark is given: a running service, timers, and a table to fill."""

import re
import socket
import statistics
import subprocess
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import httptools
import orjson

_BUDGET_SECONDS, _FEWEST_ROUNDS, _MOST_ROUNDS = 1.5, 3, 300


class Connection:
    """One kept-alive HTTP connection, so light that the figures are the server's."""

    def __init__(self, port, key):
        self._socket = socket.create_connection(("127.0.0.1", port))
        self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._parser, self._key = httptools.HttpResponseParser(self), key

    def prepare(self, route, body):
        data = orjson.dumps(body, option=orjson.OPT_SERIALIZE_NUMPY)
        head = (
            f"POST {route} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {self._key}\r\n"
            f"Content-Type: application/json\r\nContent-Length: {len(data)}\r\n\r\n"
        )
        return head.encode() + data

    def send(self, request):
        """Give the status and the body."""
        self._parts, self._complete = [], False
        self._socket.sendall(request)
        while not self._complete:
            received = self._socket.recv(1 << 18)
            assert received, "the server closed the connection"
            self._parser.feed_data(received)
        return self._parser.get_status_code(), b"".join(self._parts)

    def on_body(self, part):
        self._parts.append(part)

    def on_message_complete(self):
        self._complete = True


class Bench:
    def __init__(self, api, data):
        self.api, self.data, self.url, self.key = api, data, api.url, api.key
        self.lines = []

    def post(self, route, body):
        """Give a callable that makes this request and returns the reply's bytes."""
        connection = Connection(self.api.port, self.key)
        request = connection.prepare(route, body)

        def call():
            status, reply = connection.send(request)
            assert status == 200, reply
            return reply

        return call

    def run(self, program, *arguments, input=b""):
        """Run a program of this Python's, which finds the service in its environment."""
        # An installed package has its bytecode, whatever this environment says about writing it.
        environment = self.api.process.environment | {
            "LEXIGRAPH_URL": self.url,
            "PYTHONDONTWRITEBYTECODE": "",
            "PYTHONPYCACHEPREFIX": f"{self.api.process.home}.bytecode",
        }
        command = [Path(sys.executable).with_name(program), *arguments]
        subprocess.run(command, input=input, env=environment, capture_output=True, check=True)

    def train(self, task, rows, method=None, **options):
        job = self.api.train(task, rows, method, **options)
        assert job["status"] == "succeeded", job["error"]
        return job

    def rate(self, route, body, url=None, seconds=5):
        """Give the requests a second that wrk gets at 32 connections."""
        with TemporaryDirectory() as folder:
            Path(folder, "body").write_bytes(orjson.dumps(body))
            script = Path(folder, "post.lua")
            script.write_text(
                f'wrk.method = "POST"\nwrk.body = io.open("{folder}/body"):read("*a")\n'
                'wrk.headers["Content-Type"] = "application/json"\n'
            )
            command = [
                "wrk",
                "-t1",
                "-c32",
                f"-d{seconds}s",
                "-s",
                script,
                (url or self.url) + route,
            ]
            report = subprocess.run(command, check=True, capture_output=True, text=True).stdout
        assert "Non-2xx" not in report, report
        return float(re.search(r"Requests/sec:\s*([\d.]+)", report)[1])

    def compare(self, name, ours, peer=None, peer_name="", once=False):
        """Record the median time of each; with `once`, the time of a single cold call."""
        medians = [call and median_seconds(call, once) for call in (ours, peer)]
        scale, unit = (1, "s") if medians[0] >= 1 else (1000, "ms")
        self.record(name, medians[0] * scale, unit, peer and medians[1] * scale, peer_name)

    def record(self, name, ours, unit, peer=None, peer_name=""):
        """Add a row. More is better where the unit is a rate, and less elsewhere."""
        cells = [name, f"{_figure(ours)} {unit}".strip(), peer_name, "", ""]
        if peer is not None:
            is_rate = unit.endswith(("/s", "a second"))
            ratio = ours / peer if is_rate else peer / ours
            cells[3:] = f"{_figure(peer)} {unit}".strip(), f"{_figure(ratio, 2)}x"
        if not self.lines:
            self.heading("Measured", "Lexigraph", "Peer", "Peer's figure", "Ratio")
        self.row(*cells)

    def heading(self, *names):
        self.lines += ["", f"| {' | '.join(names)} |", "|---" * len(names) + "|"]

    def row(self, *cells):
        self.lines.append(f"| {' | '.join(cells)} |")
        print(self.lines[-1], flush=True)


def resident_megabytes(pid, field="VmRSS"):
    """Give a process's memory now, or with "VmHWM" at its peak."""
    return int(re.search(rf"{field}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024


def median_seconds(call, once=False, budget=_BUDGET_SECONDS):
    if not once:
        call()
    times = []
    while len(times) < (1 if once else _FEWEST_ROUNDS) or (
        not once and sum(times) < budget and len(times) < _MOST_ROUNDS
    ):
        started = time.perf_counter()
        call()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def growth(small, large):
    return duration(small), duration(large), f"{large / small:.1f}x"


def duration(seconds):
    return f"{seconds:.3g} s" if seconds >= 1 else f"{1000 * seconds:.3g} ms"


def _figure(value, digits=3):
    return f"{value:,.0f}" if value >= 10 ** (digits - 1) else f"{value:.{digits}g}"
