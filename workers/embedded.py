"""Keep one worker running beside `lexigraph serve`."""

import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from app.logs import log

_STOP_SECONDS = 10


@contextmanager
def embedded_worker() -> Iterator[None]:
    stopping = threading.Event()
    supervisor = threading.Thread(target=_supervise, args=[stopping])
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()


def _supervise(stopping: threading.Event) -> None:
    command = [sys.executable, "-P", "-m", "workers.worker"]
    while not stopping.is_set():
        # In a session of its own, so that Ctrl-C does not ask it to stop a second time.
        with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as worker:
            while not stopping.wait(1) and worker.poll() is None:
                pass
            if worker.poll() is not None:
                log.error("the worker stopped, and is started again", code=worker.returncode)
            try:
                # It stops when its input closes.
                worker.communicate(timeout=_STOP_SECONDS)
            except subprocess.TimeoutExpired:
                worker.kill()
