"""One attempt at a training: resume, train, checkpoint, publish."""

import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pkgutil import resolve_name

from app.store.database import OUTAGES
from app.store.jobs import GPU
from app.store.store import Store
from app.store.tables import Job, Version
from models.errors import TrainingError
from models.registry import find_method
from models.starters.catalogue import load_starter, starter_weights
from models.task import Metrics
from models.training.baselines import check_fit_for_use
from models.training.run import Run
from models.weights import Weights
from workers.answering import load_version
from workers.retries import with_retries
from workers.time_limit import TimeLimit

# A large checkpoint is saved less often, so that saving takes at most a tenth of the time.
_TRAINING_TO_SAVING = 10


def train(
    store: Store,
    job: Job,
    began: float,
    device: str,
    report: Callable[[float, Metrics], None],
    allow: Callable[[float | None], None],
) -> None:
    """`began` is when the worker handed the job over, on the monotonic clock."""
    method_name, method = find_method(job.task, job.method)
    options = method.options.from_stored(job.options)
    # Imported before the clock starts: torch alone can take longer than a short `max_seconds`.
    fit = resolve_name(method.train)
    import_seconds = time.monotonic() - began

    run = Run(
        device=device if job.queue == GPU else "cpu",
        max_seconds=options.max_seconds,
        starter_vectors=lambda: load_starter("vectors"),
        starter_weights=starter_weights,
        on_progress=report,
        checkpoint_seconds=store.settings.lease_seconds,
    )
    checkpoints = _Checkpoints(store, job, run)
    checkpoints.resume()
    with TimeLimit(run, import_seconds, allow):
        read = partial(with_retries, store.datasets.rows)
        rows = read(job.dataset, method, options.columns)
        if job.validation_dataset and method.takes_validation:
            run.validation = read(job.validation_dataset, method, options.columns)
        elif job.validation_dataset:
            run.metrics["validation_dataset"] = f'not used: the method "{method_name}" takes none'
        if job.uses:
            run.vectors = with_retries(load_version, store, job.input_model).model
        model = fit(rows, options, run)
        check_fit_for_use(run)
    dataset_hash = with_retries(store.datasets.get, job.dataset).sha256 if job.dataset else None

    weights = model.save()
    if not weights.is_finite():
        raise TrainingError("The trained weights hold NaN or infinity. Try a lower learning rate.")
    data = weights.to_bytes()
    # A version that cannot be loaded must fail here, not when it is first called.
    method.restore(Weights.from_bytes(data), run.vectors)
    output = None
    if run.results is not None:
        measured = job.validation_dataset if run.results_are_of_validation else job.dataset
        output = with_retries(store.datasets.save_results, measured, run.results)

    def publish() -> None:
        version = Version(
            name=job.name,
            task=job.task,
            method=method_name,
            blob=store.blobs.put(data),
            size=len(data),
            options=job.options,
            metrics=run.metrics | {"seconds": round(time.monotonic() - run.started, 2)},
            dataset_hash=dataset_hash,
        )
        version.pin(job.input_model if job.uses else None)
        store.leases.finish_training(job, version, output)

    with_retries(publish)
    checkpoints.discard()


class _Checkpoints:
    def __init__(self, store: Store, job: Job, run: Run) -> None:
        self._store, self._job, self._run = store, job, run
        self._latest = job.checkpoint
        run.on_checkpoint = self._save

    def resume(self) -> None:
        if self._latest:
            saved = Weights.from_bytes(
                with_retries(self._store.blobs.path, self._latest).read_bytes()
            )
            self._run.resumed = Weights(saved.arrays, saved.config["state"])
            self._run.started -= saved.config["seconds"]
            self._run.metrics["resumed_at_seconds"] = round(saved.config["seconds"], 2)

    def discard(self) -> None:
        if self._latest:
            with suppress(*OUTAGES):
                self._store.blobs.discard(self._latest)

    def _save(self, state: Weights) -> None:
        began, run = time.monotonic(), self._run
        # The job's id keeps the blob apart from another job's, so that it can be discarded.
        config = {"job": self._job.id, "seconds": began - run.started, "state": state.config}
        with suppress(*OUTAGES):
            blob = self._store.blobs.put(Weights(state.arrays, config).to_bytes())
            self._store.leases.renew(self._job, checkpoint=blob)
            self.discard()
            self._latest = blob
        saving = time.monotonic() - began
        run.checkpoint_seconds = max(
            self._store.settings.lease_seconds, _TRAINING_TO_SAVING * saving
        )
