"""Workers' leases on jobs. A write counts only if the writer has the current fencing token."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from sqlalchemy import ColumnElement, and_, delete, exists, func, or_, select, update
from sqlalchemy.orm import Session, aliased

from app.store.blobs import CHUNK_BYTES
from app.store.database import Database
from app.store.jobs import CPU, GPU, ending, with_shards
from app.store.tables import Chunk, Dataset, GpuWorker, Job, Score, Version
from app.store.versions import Versions, find_version
from models.task import Metrics

MAX_LOST_LEASES = 3
# Two jobs with larger datasets might not fit in memory together.
_MAX_PASSING_BYTES = 16 << 20


class LeaseLostError(Exception):
    """The job was cancelled, has ended, or belongs to another worker."""


class Leases:
    def __init__(self, database: Database, versions: Versions, seconds: float) -> None:
        self._database, self._versions, self._seconds = database, versions, seconds

    def claim(self, queues: Sequence[str], passing: bool = False) -> Job | None:
        """Take the job that has waited longest; `passing`, of those that may pass a running one."""
        oldest = (
            select(Job.id)
            .where(_waits(queues, passing))
            .order_by(Job.created, Job.shard)
            .limit(1)
            .with_for_update(skip_locked=True)
        )
        started = {"status": "running", "attempts": Job.attempts + 1}
        with self._database.write() as session:
            job = session.scalar(
                update(Job)
                .where(Job.id == session.scalar(oldest), Job.status == "queued")
                .values(token=Job.token + 1, lease_until=self._renewed, **started)
                .returning(Job)
            )
        if job and job.batch:
            # A separate transaction avoids a deadlock: all others lock a batch before its shards.
            with self._database.write() as session:
                session.execute(
                    update(Job).filter_by(id=job.batch, status="queued").values(started)
                )
        return job

    def held(self, job_id: str, token: int) -> Job:
        with self._database.read() as session:
            job = session.scalar(select(Job).where(_own(Job(id=job_id, token=token))))
        if job is None:
            raise LeaseLostError
        return job

    def renew(self, job: Job, **values: Any) -> None:
        """Extend the lease, and note progress or a checkpoint."""
        with self._holding(job) as session:
            session.execute(
                update(Job).where(_own(job)).values(lease_until=self._renewed, **values)
            )

    def hand_back(self, job: Job) -> None:
        with self._holding(job) as session:
            session.execute(update(Job).where(_own(job)).values(status="queued"))

    def fail(self, job: Job, error: str) -> None:
        with self._holding(job) as session:
            self._fail(session, job, error)

    def finish_training(self, job: Job, version: Version, output: str | None = None) -> None:
        with self._holding(job) as session:
            self._versions.publish(session, version, job.alias)
            self._succeed(
                session, job.id, model=version.reference, metrics=version.metrics, output=output
            )

    def finish_evaluation(self, job: Job, metrics: Metrics, output: str | None = None) -> None:
        with self._holding(job) as session:
            version = find_version(session, job.input_model)
            score = Score(
                job=job.id,
                name=version.name,
                number=version.number,
                dataset=job.dataset,
                dataset_hash=session.get_one(Dataset, job.dataset).sha256,
                metrics=metrics,
            )
            session.add(score)
            self._succeed(session, job.id, metrics=metrics, output=output)

    def finish_shard(self, job: Job, output: str, rows: int, errors: int) -> None:
        assert job.batch
        with self._holding(job) as session:
            self._succeed(session, job.id, output=output)
            batch = session.get_one(Job, job.batch)
            before: Metrics = batch.metrics or {"rows": 0, "errors": 0}
            batch.metrics = {"rows": before["rows"] + rows, "errors": before["errors"] + errors}
            counts = select(func.count(Job.output), func.count()).where(Job.batch == job.batch)
            done, total = session.execute(counts).one()
            batch.progress = done / total
            session.flush()
            if done == total:
                self._succeed(session, job.batch)

    def requeue_expired(self) -> list[Job]:
        """Take jobs from silent workers, and give those that may run again."""
        expired = and_(Job.status == "running", Job.lease_until < self._database.now)
        with self._database.read() as session:
            suspects = session.scalars(select(Job).where(expired)).all()
        requeued = []
        for job in suspects:
            with self._database.write() as session:
                if not _lock(session, job, expired):
                    continue
                lost = job.lost_leases + 1
                session.execute(
                    update(Job).where(_own(job)).values(status="queued", lost_leases=lost)
                )
                if lost < MAX_LOST_LEASES:
                    requeued.append(job)
                else:
                    self._fail(session, job, f"Its worker died or fell silent {lost} times.")
        return requeued

    def waiting(self, queues: Sequence[str], passing: bool = False) -> Job | None:
        with self._database.read() as session:
            return session.scalar(select(Job).where(_waits(queues, passing)).limit(1))

    def announce_gpu(self, worker: str) -> None:
        with self._database.write() as session:
            session.execute(delete(GpuWorker).where(GpuWorker.alive_until < self._database.now))
            session.merge(GpuWorker(id=worker, alive_until=self._renewed))

    def free_from_gpu_queue(self) -> None:
        """Jobs that only preferred a GPU go back to the CPUs once no GPU worker is alive."""
        unserved = ~exists().where(GpuWorker.alive_until > self._database.now)
        waiting = select(Job).filter_by(status="queued", queue=GPU).where(unserved)
        with self._database.write() as session:
            for job in session.scalars(waiting.with_for_update(of=Job)):
                if job.options["device"] == "auto":
                    job.queue = CPU

    @property
    def _renewed(self) -> ColumnElement[float]:
        return self._database.now + self._seconds

    @contextmanager
    def _holding(self, job: Job) -> Iterator[Session]:
        with self._database.write() as session:
            if not _lock(session, job):
                raise LeaseLostError
            yield session

    def _succeed(self, session: Session, job_id: str, **values: object) -> None:
        session.execute(ending(self._database, Job.id == job_id, "succeeded", progress=1, **values))

    def _fail(self, session: Session, job: Job, error: str) -> None:
        session.execute(
            ending(self._database, with_shards(job.batch or job.id), "failed", error=error)
        )


def _waits(queues: Sequence[str], passing: bool) -> ColumnElement[bool]:
    queued = and_(Job.status == "queued", Job.queue.in_(queues))
    if not passing:
        return queued
    large = exists().where(
        or_(Dataset.id == Job.dataset, Dataset.id == Job.validation_dataset),
        Chunk.blob == Dataset.blob,
        Chunk.position == _MAX_PASSING_BYTES // CHUNK_BYTES,
    )
    # Trainings of one name keep their order, and so their versions' numbers.
    earlier = aliased(Job)
    follows = exists().where(
        Job.kind == "training",
        earlier.kind == "training",
        earlier.name == Job.name,
        earlier.finished.is_(None),
        earlier.created < Job.created,
    )
    return and_(queued, or_(Job.kind == "shard", ~large), ~follows)


def _own(job: Job) -> ColumnElement[bool]:
    return and_(Job.id == job.id, Job.token == job.token, Job.status == "running")


def _lock(session: Session, job: Job, *conditions: ColumnElement[bool]) -> bool:
    if job.batch:
        session.execute(select(Job.id).filter_by(id=job.batch).with_for_update())
    return bool(session.scalar(select(Job.id).where(_own(job), *conditions).with_for_update()))
