"""The process that runs jobs for a worker.

It reads "ID TOKEN TIME" lines, and answers with JSON lines: progress and the time that it is
allowed, then `{"error": null or why}`. It publishes its own results, under the token, and dies
when its input closes.
"""

import os
import queue
import signal
import sys
import threading
import time
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import IO

import numpy as np
import orjson

from app.errors import is_disk_full
from app.logs import configure_logs, log
from app.settings import settings
from app.store.leases import LeaseLostError
from app.store.store import Store
from app.store.tables import Job
from models.errors import LexigraphError
from models.kernels.hash_table import KeyIndex
from models.task import Metrics
from workers.answering import answer_shard, evaluate
from workers.retries import with_retries
from workers.training import train

_REPORT_SECONDS = 0.1


class _Reporter:
    def __init__(self, channel: IO[bytes]) -> None:
        self._channel, self._next = channel, 0.0

    def progress(self, progress: float, live: Metrics) -> None:
        if time.monotonic() >= self._next:
            self._next = time.monotonic() + _REPORT_SECONDS
            self.send(progress=min(float(progress), 0.99), live=live)

    def allow(self, seconds: float | None) -> None:
        self.send(seconds_allowed=seconds)

    def send(self, **message: object) -> None:
        self._channel.write(orjson.dumps(message, option=orjson.OPT_SERIALIZE_NUMPY) + b"\n")


def main(device: str) -> None:
    # Ctrl-C reaches the whole group; the worker decides what becomes of the job.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Should memory run out, Linux is to kill this process rather than the worker or the API.
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
    # What a library prints must not pass for a message.
    reporter = _Reporter(os.fdopen(os.dup(1), "wb", buffering=0))
    os.dup2(2, 1)
    assignments: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=[assignments], daemon=True).start()

    configure_logs(settings().log_level)
    # On a full disk, it is the job that fails and says so.
    with suppress(OSError):
        _open_store()
        # The first kernel to load sets numba up, which a job need not wait for.
        KeyIndex(np.arange(1))
    while True:
        job_id, token, began = assignments.get().decode().split()
        reporter.send(error=_attempt(job_id, int(token), float(began), device, reporter))


def _listen(assignments: queue.SimpleQueue[bytes]) -> None:
    for line in sys.stdin.buffer:
        assignments.put(line)
    os._exit(0)


@cache
def _open_store() -> Store:
    store = Store(settings())
    store.hold_temporary_files()
    return store


def _attempt(job_id: str, token: int, began: float, device: str, reporter: _Reporter) -> str | None:
    """Run a job, and give the reason if it failed."""
    try:
        store = _open_store()
        job: Job = with_retries(store.leases.held, job_id, token)
        if job.kind == "training":
            train(store, job, began, device, reporter.progress, reporter.allow)
        else:
            (answer_shard if job.kind == "shard" else evaluate)(store, job)
    except LeaseLostError:
        pass
    except LexigraphError as error:
        return str(error)
    except Exception as error:
        log.error("job failed", job=job_id, exc_info=error)
        if is_disk_full(error):
            return "The disk is full. Free some space, and submit the job again."
        if isinstance(error, MemoryError):
            return f"The job ran out of memory. {error}".strip()
        return f"{type(error).__name__}: {error!s:.500}"
    return None


if __name__ == "__main__":
    main(sys.argv[1])
