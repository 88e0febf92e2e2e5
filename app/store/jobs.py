"""Jobs as admins see them: submitted, listed, cancelled. Workers use `leases`."""

from typing import Literal, get_args

from sqlalchemy import ColumnElement, Update, exists, func, or_, select, update
from sqlalchemy.exc import IntegrityError
from sqlalchemy.orm import Session

from app.errors import ConflictError, NotFoundError
from app.store.database import Database
from app.store.datasets import find_dataset
from app.store.tables import LIVE, GpuWorker, Job
from app.store.versions import find_version

# The queues.
CPU = "cpu"
GPU = "gpu"
Status = Literal["queued", "running", "succeeded", "failed", "cancelled"]
STATUSES = get_args(Status)


class Jobs:
    def __init__(self, database: Database) -> None:
        self._database = database

    def add(self, job: Job, shards: int = 0) -> Job:
        """Accept a job, or give the one that its idempotency key already stands for."""
        try:
            with self._database.write() as session:
                # Locked, so that nothing that the job reads is deleted as it goes in.
                for dataset in sorted(filter(None, (job.dataset, job.validation_dataset))):
                    find_dataset(session, dataset, lock=True)
                for reference in sorted(job.uses.values()):
                    find_version(session, reference, lock=True)
                session.add(job)
                session.flush()
                session.add_all(_shard(job, index) for index in range(shards))
        except IntegrityError:
            if earlier := self.repeated(job.idempotency_key, job.request_hash):
                return earlier
            raise
        return job

    def repeated(self, idempotency_key: str | None, request_hash: str | None) -> Job | None:
        if idempotency_key is None:
            return None
        with self._database.read() as session:
            job = session.scalar(select(Job).filter_by(idempotency_key=idempotency_key))
        if job and job.request_hash != request_hash:
            raise ConflictError(f"Idempotency-Key: it was sent with another request, job {job.id}.")
        return job

    def get(self, job_id: str) -> Job:
        with self._database.read() as session:
            return _find(session, job_id)

    def page(self, limit: int, offset: int, status: str | None) -> tuple[list[Job], int]:
        query = select(Job).where(Job.batch.is_(None)).order_by(Job.created.desc())
        return self._database.page(
            query.filter_by(status=status) if status else query, limit, offset
        )

    def counts(self) -> dict[str, int]:
        query = select(Job.status, func.count()).where(Job.batch.is_(None)).group_by(Job.status)
        with self._database.read() as session:
            return dict(session.execute(query).all())

    def cancel(self, job_id: str) -> Job:
        """Cancel a live job; its worker notices at the next heartbeat. Others stay as they are."""
        with self._database.write() as session:
            _find(session, job_id, lock=True)
            session.execute(ending(self._database, with_shards(job_id), "cancelled"))
        return self.get(job_id)

    def delete(self, job_id: str) -> None:
        """Forget a finished job, and so free its output."""
        with self._database.write() as session:
            job = _find(session, job_id, lock=True)
            if job.finished is None:
                raise ConflictError(f"Job {job_id} is {job.status}. Cancel it first.")
            for shard in session.scalars(select(Job).filter_by(batch=job_id)):
                session.delete(shard)
            session.flush()
            session.delete(job)

    def outputs(self, job_id: str) -> list[str]:
        """Give the blobs of a job's output, in order."""
        with self._database.read() as session:
            job = _find(session, job_id)
            if job.output:
                return [job.output]
            if (job.kind, job.status) != ("batch", "succeeded"):
                raise ConflictError(
                    f"This {job.status} {job.kind} has no output. Batches that succeeded have, and "
                    "since 0.2.0 trainings and evaluations of informativeness."
                )
            blobs = select(Job.output).filter_by(batch=job_id).order_by(Job.shard)
            return [blob for blob in session.scalars(blobs) if blob]

    def gpu_is_served(self) -> bool:
        with self._database.read() as session:
            alive = exists().where(GpuWorker.alive_until > self._database.now)
            return bool(session.scalar(select(alive)))


def with_shards(job_id: str) -> ColumnElement[bool]:
    return or_(Job.id == job_id, Job.batch == job_id)


def ending(database: Database, which: ColumnElement[bool], status: str, **values: object) -> Update:
    """End the chosen jobs, if they are still live."""
    ended = update(Job).where(which, LIVE).execution_options(synchronize_session=False)
    freed = {"checkpoint": None, "large_options": None}
    return ended.values(status=status, finished=database.now, **freed, **values)


def _find(session: Session, job_id: str, *, lock: bool = False) -> Job:
    job = session.get(Job, job_id, with_for_update=lock or None)
    if job is None or job.batch:
        raise NotFoundError(f'There is no job "{job_id}".')
    return job


def _shard(batch: Job, index: int) -> Job:
    shared = ("task", "operation", "options", "dataset", "uses", "large_options", "created")
    inherited = {field: getattr(batch, field) for field in shared}
    return Job(kind="shard", queue=CPU, batch=batch.id, shard=index, **inherited)
