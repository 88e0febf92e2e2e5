"""The embedded worker's side lanes, in which a job with little data passes a long one."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from app.broker import Broker
from app.store.database import OUTAGES
from app.store.jobs import CPU
from app.store.store import Store
from workers.runner import Runner

# A small dataset can still make a long training, which then fills one.
_LANES = 2
# A lane opens once every job ahead has run this long, so that quick jobs keep their order.
_OPENING_DELAY_SECONDS = 3
_POLL_SECONDS = 0.5


@contextmanager
def side_lanes(store: Store, broker: Broker, main: Runner) -> Iterator[None]:
    runners = [main]
    opening = threading.Lock()

    def is_needed() -> bool:
        if min(runner.job_seconds for runner in runners) < _OPENING_DELAY_SECONDS:
            return False
        with suppress(*OUTAGES):
            return store.leases.waiting([CPU], passing=True) is not None
        return False

    def serve() -> None:
        while not main.stopping.wait(_POLL_SECONDS):
            with opening:
                if not is_needed():
                    continue
                # Made only now: an idle runner holds a process.
                runner = Runner(store, broker, "cpu", beside=main)
                runners.append(runner)
            try:
                runner.work()
            finally:
                runner.close()
                with opening:
                    runners.remove(runner)

    threads = [threading.Thread(target=serve) for _ in range(_LANES)]
    for thread in threads:
        thread.start()
    try:
        yield
    finally:
        main.stopping.set()
        for thread in threads:
            thread.join()
