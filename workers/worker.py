"""One Celery worker."""

import os
import signal
import socket
import sys
import threading
from contextlib import nullcontext

from celery import signals

from app.broker import TASK_NAME, Broker
from app.logs import configure_logs, log
from app.settings import settings
from app.store.store import Store
from workers.lanes import side_lanes
from workers.runner import Runner
from workers.sweeper import sweep


def run_worker(store: Store, device: str, embedded: bool = False) -> None:
    broker = Broker(store.settings)
    runner = Runner(store, broker, device)

    @broker.celery.task(name=TASK_NAME)
    def look_at_job(_job_id: str) -> None:
        runner.work()

    # Celery's own shutdown waits for the task, which now hands its job back.
    signals.worker_shutting_down.connect(lambda **_: runner.stopping.set(), weak=False)
    signals.setup_logging.connect(lambda **_: None, weak=False)
    threading.Thread(target=sweep, args=[store, broker, runner], daemon=True).start()
    log.info("worker started", device=device, queues=runner.queues)
    worker = broker.celery.Worker(
        hostname=f"{os.getpid()}@{socket.gethostname()}",
        queues=runner.queues,
        pool_cls="threads",
        concurrency=1,
        quiet=True,
        redirect_stdouts=False,
        without_gossip=True,
        without_mingle=True,
        without_heartbeat=True,
    )
    with side_lanes(store, broker, runner) if embedded else nullcontext():
        worker.start()
    runner.stopping.set()
    broker.close()


def _stop_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)
    os.kill(os.getpid(), signal.SIGTERM)


if __name__ == "__main__":
    # The worker of `lexigraph serve`: it yields the CPU to the API, and never outlives it.
    from workers.devices import choose_device

    os.nice(10)
    threading.Thread(target=_stop_with_parent, daemon=True).start()
    configure_logs(settings().log_level)
    run_worker(Store(settings()), choose_device("auto"), embedded=True)
