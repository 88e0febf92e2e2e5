"""A worker's end of a child process."""

import math
import os
import queue
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from typing import Any

import orjson

from app.store.tables import Job


class Child:
    def __init__(self, device: str, shares_cores: bool) -> None:
        # -P keeps the current folder, which may have a `models` of its own, off the path.
        command = [sys.executable, "-P", "-m", "workers.child", device]
        # OpenMP's idle threads spin, which would starve both jobs where two share the cores.
        environment = os.environ | ({"OMP_WAIT_POLICY": "passive"} if shares_cores else {})
        self._process = subprocess.Popen(
            command, 0, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment
        )
        self._outcomes: queue.SimpleQueue[dict[str, Any]] = queue.SimpleQueue()
        self.progress: dict[str, Any] = {}
        # On the monotonic clock. Past it, the job is to be killed.
        self.deadline = math.inf
        threading.Thread(target=self._listen, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def begin(self, job: Job) -> None:
        assert self._process.stdin
        self.progress = {}
        with suppress(BrokenPipeError):
            self._process.stdin.write(f"{job.id} {job.token} {time.monotonic()}\n".encode())

    def outcome(self, seconds: float) -> dict[str, Any] | None:
        """Wait for `{"error": None or why}`; give None if the job is still going."""
        with suppress(queue.Empty):
            return self._outcomes.get(timeout=seconds)
        return None

    def kill(self) -> None:
        assert self._process.stdin
        self._process.kill()
        self._process.wait()
        self._process.stdin.close()

    def _listen(self) -> None:
        assert self._process.stdout
        with open(self._process.stdout.fileno(), "rb", closefd=False) as lines:
            for line in lines:
                if line.endswith(b"\n"):
                    message = orjson.loads(line)
                    if "error" in message:
                        self._outcomes.put(message)
                    elif "seconds_allowed" in message:
                        seconds = message["seconds_allowed"]
                        self.deadline = math.inf if seconds is None else time.monotonic() + seconds
                    else:
                        self.progress = message
        self._process.stdout.close()
        self._outcomes.put({"error": _cause_of_death(self._process.wait())})


def _cause_of_death(code: int) -> str:
    if code == -signal.SIGKILL:
        return "The job's process was killed, most likely because it ran out of memory."
    how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
    return f"The job's process stopped ({how}). The worker's log may say why."
