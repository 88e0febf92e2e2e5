"""Watching and cancelling jobs, and fetching their output."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from fastapi.sse import EventSourceResponse
from pydantic import Field, computed_field

from app.outputs.writing import MEDIA_TYPES, Format, write_output
from app.routes.admin.context import Admin, PathId, Record, Seconds, admin_router
from app.routes.admin.downloads import download
from app.routes.paging import DEFAULT_LIMIT, Limit, Offset, Page
from app.store.database import OUTAGES
from app.store.jobs import GPU, Status

router = admin_router()
_POLL_SECONDS = 0.2


class JobReply(Record):
    id: str
    kind: str = Field(description="`training`, `evaluation` or `batch`.")
    status: Status
    task: str
    name: str | None
    method: str | None
    operation: str | None
    options: dict[str, Any]
    dataset: str | None
    queue: str | None
    progress: float
    live: dict[str, Any] = Field(description="The latest figures of a training, such as `loss`.")
    attempts: int
    model: str | None
    metrics: dict[str, Any] | None
    error: str | None
    created: Seconds
    finished: Seconds | None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def message(self) -> str | None:
        if self.status != "queued":
            return None
        return "Waiting for a GPU worker." if self.queue == GPU else "Waiting for a worker."


@router.get("/jobs")
def list_jobs(
    admin: Admin, limit: Limit = DEFAULT_LIMIT, offset: Offset = 0, status: Status | None = None
) -> Page[JobReply]:
    """List the jobs, newest first."""
    found, total = admin.store.jobs.page(limit, offset, status)
    return Page(data=list(map(JobReply.model_validate, found)), total=total)


@router.get("/jobs/{id}")
def get_job(id: PathId, admin: Admin) -> JobReply:
    """One job."""
    return JobReply.model_validate(admin.store.jobs.get(id))


@router.get("/jobs/{id}/events", response_class=EventSourceResponse)
async def watch_job(
    job: Annotated[JobReply, Depends(get_job)], admin: Admin
) -> AsyncIterator[JobReply]:
    """Server-sent events: the job each time that it changes, until it ends."""
    yield job
    while job.finished is None and not admin.caller.revoked:
        await asyncio.sleep(_POLL_SECONDS)
        with suppress(*OUTAGES):
            before, job = job, await asyncio.to_thread(get_job, job.id, admin)
            if job != before:
                yield job


@router.post("/jobs/{id}/cancel")
def cancel_job(id: PathId, admin: Admin) -> JobReply:
    """Cancel a job. One that has ended stays as it is."""
    job = admin.store.jobs.cancel(id)
    admin.record("job.cancel", job=id)
    return JobReply.model_validate(job)


@router.delete("/jobs/{id}", status_code=204)
def delete_job(id: PathId, admin: Admin) -> None:
    """Forget a job that has ended, and its output. Its model stays."""
    admin.store.jobs.delete(id)
    admin.record("job.delete", job=id)


@router.get(
    "/jobs/{id}/output",
    response_class=Response,
    responses={200: {"content": {media_type: {} for media_type in MEDIA_TYPES.values()}}},
)
def get_output(
    id: PathId,
    admin: Admin,
    request: Request,
    format: Annotated[Format | None, Query(description="By default, as `Accept` says.")] = None,
    limit: Annotated[int | None, Query(ge=1, le=2**31, description="Only the first rows.")] = None,
) -> Response:
    """Each row's own columns, its `row` in the file, and its result.

    A batch's rows are in the input's order. A training or an evaluation of `informativeness` gives
    its held-out rows, the surest mistakes first.
    """
    accepted = request.headers.get("accept", "")
    chosen = format or next((f for f, media in MEDIA_TYPES.items() if media in accepted), "jsonl")
    shards = admin.store.jobs.outputs(id)
    admin.record("job.output", job=id)
    return download(
        admin.store,
        lambda path: write_output(admin.store.blobs, shards, chosen, path, limit),
        f"{id}.{chosen}",
        MEDIA_TYPES[chosen],
    )
