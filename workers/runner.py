"""Claim jobs, run each in a child process, and keep its lease."""

import math
import threading
import time
from contextlib import suppress

from app.broker import Broker
from app.logs import log
from app.store.database import OUTAGES
from app.store.jobs import CPU, GPU
from app.store.leases import LeaseLostError
from app.store.store import Store
from app.store.tables import Job
from workers.process import Child

_HEARTBEAT_SECONDS = 0.25
# A signal to the whole group may reach the child a moment before the worker.
_SIGNAL_SECONDS = 1


class Runner:
    def __init__(
        self, store: Store, broker: Broker, device: str, beside: "Runner | None" = None
    ) -> None:
        """A runner `beside` another takes only jobs that may pass its job, and stops with it."""
        self._leases, self._broker, self._device = store.leases, broker, device
        self.queues = [CPU] if device == "cpu" else [GPU, CPU]
        self.stopping: threading.Event = beside.stopping if beside else threading.Event()
        self.busy = False
        self._passing = beside is not None
        self._job_started = math.inf
        # Started ahead of its job, which then does not wait for the imports.
        self._child = Child(device, shares_cores=self._passing)

    @property
    def job_seconds(self) -> float:
        """How long the current job has run."""
        return max(time.monotonic() - self._job_started, 0)

    def close(self) -> None:
        self._child.kill()

    def work(self) -> None:
        """Run jobs, oldest first, until none is waiting."""
        self.busy = True
        batch = None
        try:
            while not self.stopping.is_set() and (
                job := self._leases.claim(self.queues, self._passing)
            ):
                # Only the shards of one batch share a process, and so its loaded model.
                if (batch and batch != job.batch) or not self._child.alive:
                    self._replace_child()
                batch = job.batch
                self._run(job)
        except OUTAGES as error:
            log.error("database unreachable", exc_info=error)
        finally:
            if batch:
                self._replace_child()
            self.busy = False

    def _run(self, job: Job) -> None:
        self._job_started, reusable = time.monotonic(), False
        log.info("job started", job=job.id, kind=job.kind, attempt=job.attempts)
        try:
            with suppress(LeaseLostError):
                error = self._watch(job)
                if error is None:
                    reusable = job.batch is not None
                elif self.stopping.wait(0 if self._child.alive else _SIGNAL_SECONDS):
                    self._child.kill()
                    self._leases.hand_back(job)
                    self._broker.wake(job.id, job.queue)
                else:
                    self._fail(job, error)
        finally:
            if not reusable:
                self._replace_child()
            log.info("job left", job=job.id, seconds=round(self.job_seconds, 2))
            self._job_started = math.inf

    def _watch(self, job: Job) -> str | None:
        """Give the reason why the job did not succeed."""
        self._child.begin(job)
        while not self.stopping.is_set():
            if outcome := self._child.outcome(_HEARTBEAT_SECONDS):
                return outcome["error"]
            if time.monotonic() > self._child.deadline:
                return _out_of_time(job, self._child.progress.get("progress", 0))
            try:
                self._leases.renew(job, **self._child.progress)
            except OUTAGES:
                continue
            except LeaseLostError:
                # The child may have just published, and be about to say so.
                if self._child.outcome(_HEARTBEAT_SECONDS) != {"error": None}:
                    raise
                return None
        return "The worker is stopping."

    def _fail(self, job: Job, error: str) -> None:
        while not self.stopping.is_set():
            with suppress(*OUTAGES):
                return self._leases.fail(job, error)
            self.stopping.wait(1)
        return None

    def _replace_child(self) -> None:
        self._child.kill()
        if not self.stopping.is_set():
            self._child = Child(self._device, shares_cores=self._passing)


def _out_of_time(job: Job, progress: float) -> str:
    return (
        f"The training ran out of time at {progress:.0%} of its work, before it had a model. Raise "
        f"max_seconds, which is {job.options['max_seconds']:g}, or train on less data."
    )
