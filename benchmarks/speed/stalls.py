"""Send worst-case requests to every operation, and see whether the service stays responsive.

Each request is sent alone to a server that this benchmark starts on loopback. The exit code is 1
if any request breaks a limit. It reads /proc, so it needs Linux.
"""

import argparse
import http.client
import signal
import sys
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlencode

import orjson
import psutil

from benchmarks.harness import resident_megabytes
from benchmarks.worst_cases import worst_cases
from models.operations import OPERATIONS
from tests.request_schemas import examples, send
from tests.servers import Api

MAX_HEALTH_SECONDS = 0.5
MAX_STOP_SECONDS = 2
MEMORY_PER_BODY = 10
MEMORY_ALLOWANCE_MB = 100

HANG_UP_SECONDS = 1
HEALTH_INTERVAL_SECONDS = 0.02
# The server counts as idle when it takes at most one clock tick of CPU in this time.
IDLE_SECONDS = 0.1
IDLE_CPU_SECONDS = 0.015
# Past either, the verdict is clear, and the server is killed to spare the machine.
GIVE_UP_SECONDS = 4
GIVE_UP_MB = 2500
# An operation's own limits are not in its schema, so a request that gets a 413 is halved.
MAX_HALVINGS = 12
INVALID_SHAPES = ("invalid-items", "too-many-items", "unknown-keys")


@dataclass
class Result:
    body_mb: float
    outcome: str = "hung up"
    health_seconds: float = 0
    growth_mb: float = 0
    stop_seconds: float = 0

    @property
    def allowed_mb(self):
        return MEMORY_PER_BODY * self.body_mb + MEMORY_ALLOWANCE_MB

    @property
    def failures(self):
        broken = {
            "health": self.health_seconds > MAX_HEALTH_SECONDS,
            "memory": self.growth_mb > self.allowed_mb,
            "stop": self.stop_seconds > MAX_STOP_SECONDS,
            "error": self.outcome in ("500", "no reply"),
        }
        return [name for name in broken if broken[name]]


class Server:
    """A server that is replaced when a request has left it dead or busy."""

    def __init__(self, home):
        self.home = home
        self.start()

    def start(self):
        self.api = Api(self.home, "--no-worker").__enter__()
        self.process = psutil.Process(self.api.process.popen.pid)
        for route, operation in OPERATIONS.items():
            for body in examples(operation.request):
                send(self.api, route, operation, body).raise_for_status()
        self.fresh_mb, self.is_fresh = resident_megabytes(self.process.pid), True

    def stop(self):
        self.api.close()
        self.api.process.stop(signal.SIGKILL)

    def restart(self):
        self.stop()
        self.start()

    def measure(self, route, body, hang_up_seconds):
        """Memory is counted from the server's start, since what it has kept would hide growth.

        That overstates it, so a request that seems to break the limit is sent to a new server.
        """
        was_fresh, result = self.is_fresh, self._measure(route, body, hang_up_seconds)
        if "memory" in result.failures and not was_fresh:
            self.restart()
            result = self._measure(route, body, hang_up_seconds)
        if self.api.process.popen.poll() is not None or result.stop_seconds >= GIVE_UP_SECONDS:
            self.restart()
        return result

    def _measure(self, route, body, hang_up_seconds):
        self.is_fresh = False
        method, path, content = OPERATIONS[route].http_method, f"/v1/{route}", b""
        if method == "GET":
            path += f"?{urlencode(body)}"
        else:
            content = orjson.dumps(body)
        result = Result(len(content) / (1 << 20))
        # Resets the peak that VmHWM reports.
        Path(f"/proc/{self.process.pid}/clear_refs").write_text("5")
        done = threading.Event()
        watchers = [
            threading.Thread(target=self._watch_health, args=(result, done)),
            threading.Thread(target=self._watch_memory, args=(result, done)),
        ]
        for watcher in watchers:
            watcher.start()
        result.outcome = self._ask(method, path, content, hang_up_seconds)
        if result.outcome == "hung up":
            result.stop_seconds = self._seconds_until_idle()
        done.set()
        for watcher in watchers:
            watcher.join()
        self._note_memory(result)
        return result

    def _ask(self, method, path, content, hang_up_seconds):
        connection = http.client.HTTPConnection("127.0.0.1", self.api.port, timeout=GIVE_UP_SECONDS)
        try:
            # A server that refuses early may stop reading.
            with suppress(ConnectionError):
                connection.request(method, path, content, {"Content-Type": "application/json"})
            connection.sock.settimeout(hang_up_seconds)
            reply = connection.getresponse()
            while reply.read(1 << 20):
                pass
            return str(reply.status)
        except TimeoutError:
            return "hung up"
        except (OSError, http.client.HTTPException):
            return "no reply"
        finally:
            connection.close()

    def _watch_health(self, result, done):
        connection = http.client.HTTPConnection("127.0.0.1", self.api.port, timeout=GIVE_UP_SECONDS)
        while not done.wait(HEALTH_INTERVAL_SECONDS):
            started = time.perf_counter()
            try:
                connection.request("GET", "/health/live")
                connection.getresponse().read()
            except (OSError, http.client.HTTPException):
                connection.close()
            result.health_seconds = max(result.health_seconds, time.perf_counter() - started)
        connection.close()

    def _watch_memory(self, result, done):
        while not done.wait(HEALTH_INTERVAL_SECONDS) and self.api.process.popen.poll() is None:
            self._note_memory(result)
            if result.growth_mb > GIVE_UP_MB:
                self.api.process.popen.kill()

    def _note_memory(self, result):
        # A process that is exiting has no figure.
        with suppress(TypeError, FileNotFoundError):
            result.growth_mb = resident_megabytes(self.process.pid, "VmHWM") - self.fresh_mb

    def _seconds_until_idle(self):
        started = time.perf_counter()
        with suppress(psutil.NoSuchProcess):
            while (waited := time.perf_counter() - started) < GIVE_UP_SECONDS:
                used = sum(self.process.cpu_times()[:2])
                time.sleep(IDLE_SECONDS)
                if sum(self.process.cpu_times()[:2]) - used <= IDLE_CPU_SECONDS:
                    break
        return waited


def run(routes, shapes=(), hang_up_seconds=HANG_UP_SECONDS):
    """Print a line for each request, and give the results of each route."""
    results = {route: [] for route in routes}
    with TemporaryDirectory() as folder:
        server = Server(Path(folder, "home"))
        try:
            for shape, route, field, build in _cases(routes, shapes):
                for halvings in range(MAX_HALVINGS + 1):
                    result = server.measure(route, build(0.5**halvings), hang_up_seconds)
                    results[route].append(result)
                    _print(f"{route} {shape} ({field})", result)
                    if result.outcome != "413" or shape in INVALID_SHAPES:
                        break
        finally:
            server.stop()
    return results


def _cases(routes, shapes):
    cases = [
        (shape, route, field, build)
        for route in routes
        for shape, field, build in worst_cases(OPERATIONS[route].request)
        if shape in (shapes or [shape])
        and not (OPERATIONS[route].http_method == "GET" and shape in INVALID_SHAPES)
    ]
    # The largest bodies go last: the memory that they leave behind would count against the rest.
    return sorted(cases, key=lambda case: case[0] == "full-body")


def _print(case, result):
    verdict = f"  FAILS: {', '.join(result.failures)}" if result.failures else ""
    print(
        f"{case:62} {result.body_mb:5.1f} MB {result.outcome:>8}  "
        f"health {result.health_seconds:.2f} s  "
        f"memory {result.growth_mb:4.0f} of {result.allowed_mb:3.0f} MB  "
        f"stop {result.stop_seconds:.1f} s{verdict}",
        flush=True,
    )


def measure(bench):
    bench.heading(
        "Operation",
        "Requests",
        "Slowest `/health/live`",
        "Most memory, of ten times the body plus 100 MB",
        "Longest work after a hang-up",
    )
    for route, results in run(list(OPERATIONS)).items():
        bench.row(
            f"`{route}`",
            str(len(results)),
            f"{max(result.health_seconds for result in results):.2f} s",
            f"{max(result.growth_mb / result.allowed_mb for result in results):.0%}",
            f"{max(result.stop_seconds for result in results):.1f} s",
        )


def main():
    shapes = {case[0] for entry in OPERATIONS.values() for case in worst_cases(entry.request)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--operations", nargs="+", choices=OPERATIONS, default=list(OPERATIONS))
    parser.add_argument("--shapes", nargs="+", choices=sorted(shapes), default=())
    parser.add_argument("--hang-up", type=float, default=HANG_UP_SECONDS, metavar="SECONDS")
    arguments = parser.parse_args()
    # Exiting normally stops the server too.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit("Stopped."))
    by_route = run(arguments.operations, arguments.shapes, arguments.hang_up)
    results = [result for results in by_route.values() for result in results]
    failed = sum(bool(result.failures) for result in results)
    print(f"{failed} of {len(results)} requests broke a limit.")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
