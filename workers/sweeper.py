"""Every worker looks for jobs whose worker, or whose message, was lost."""

import os
import secrets
import time

from app.broker import Broker
from app.broker_check import BrokerError, check_broker
from app.logs import log
from app.store.jobs import GPU
from app.store.store import CLEANINGS_PER_PERIOD, Store
from workers.runner import Runner

_SWEEPS_PER_LEASE = 4


def sweep(store: Store, broker: Broker, runner: Runner) -> None:
    leases, settings, worker = store.leases, store.settings, secrets.token_hex(8)
    reachable_since: float | None = None
    cleaned = time.monotonic()
    while not runner.stopping.is_set():
        try:
            # For a container's health check.
            (settings.home / "worker.alive").touch()
            if GPU in runner.queues:
                leases.announce_gpu(worker)
            waiting = leases.waiting(runner.queues)
            now = time.monotonic()
            reachable_since = reachable_since or now
            # Only an idle worker sends: it takes the message itself, so none pile up.
            if waiting and not runner.busy:
                # A broker that was down at the start may have come up with another password.
                check_broker(broker, settings)
                broker.wake(waiting.id, waiting.queue)
            # After an outage the others get one period in which to renew their leases.
            if now - reachable_since >= settings.lease_seconds:
                leases.free_from_gpu_queue()
                for job in leases.requeue_expired():
                    log.warning("lease ran out", job=job.id)
                    broker.wake(job.id, job.queue)
            if now - cleaned >= settings.cleanup_seconds / CLEANINGS_PER_PERIOD:
                cleaned = now
                store.clean()
                broker.forget_delivered()
        except BrokerError as error:
            log.error("the broker refuses this worker", cause=str(error))
            os._exit(1)
        except Exception as error:
            if reachable_since:
                log.error("sweep failed", exc_info=error)
            reachable_since = None
        runner.stopping.wait(settings.lease_seconds / _SWEEPS_PER_LEASE)
