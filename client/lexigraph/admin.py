"""Datasets, jobs, versions and keys: the part of the client that needs an admin key."""

import math
import os
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal
from urllib.parse import quote

from lexigraph.connection import Connection
from lexigraph.errors import ApiError, JobError, UnreachableError
from lexigraph.files import AnyPath, Data, as_file
from lexigraph.replies import Audit, Dataset, Import, Job, Key, Model, NewKey, Task

OUTPUT_FORMATS = ("jsonl", "csv", "parquet", "xlsx")

_PAGE_SIZE = 1000
# Jobs survive a restart of the server, so `wait` keeps polling through an outage this long.
_MAX_OUTAGE_SECONDS = 60


class Admin:
    connection: Connection

    def upload(
        self,
        data: Data,
        *,
        encoding: str | None = None,
        sheet: str | None = None,
        header_row: int | None = None,
    ) -> Dataset:
        """Store a file, a folder of texts, a frame, or rows given as dicts or strings.

        The reply's `warnings` say what was left out, and which rows look wrong.
        """
        header = None if header_row is None else str(header_row)
        with as_file(data) as path:
            return self.connection.upload(
                _admin("datasets"), path, encoding=encoding, sheet=sheet, header_row=header
            )

    def datasets(self, limit: int | None = None) -> list[Dataset]:
        return self._list(_admin("datasets"), limit)

    def dataset(self, dataset: str) -> Dataset:
        return self.connection.get(_admin("datasets", dataset))

    def delete_dataset(self, dataset: str) -> None:
        self._delete("datasets", dataset)

    def tasks(self) -> list[Task]:
        """What can be trained: each task's methods, columns and option schemas."""
        return self.connection.get(_admin("tasks"))["data"]

    def train(
        self,
        task: str,
        dataset: str | None = None,
        *,
        name: str,
        method: str | None = None,
        options: Mapping[str, Any] | None = None,
        validation_dataset: str | None = None,
        alias: str | None = None,
    ) -> Job:
        """Start training on an uploaded dataset; `wait` follows the job."""
        return self._submit(
            "jobs",
            task=task,
            dataset=dataset,
            name=name,
            method=method,
            options=options,
            validation_dataset=validation_dataset,
            alias=alias,
        )

    def evaluate(self, model: str, dataset: str, **fields: Any) -> Job:
        """Start measuring a version on an uploaded dataset."""
        return self._submit("evaluations", model=model, dataset=dataset, **fields)

    def batch(self, operation: str, dataset: str, **fields: Any) -> Job:
        """Start running a route such as "words/encode" on every row; `output` has the results."""
        return self._submit("batches", operation=operation, dataset=dataset, **fields)

    def jobs(self, limit: int | None = None) -> list[Job]:
        return self._list(_admin("jobs"), limit)

    def job(self, job: Job | str) -> Job:
        return self.connection.get(_job(job))

    def cancel(self, job: Job | str) -> Job:
        return self.connection.call("POST", _job(job, "cancel"))

    def delete_job(self, job: Job | str) -> None:
        """Forget a job that has ended, and its output."""
        self.connection.call("DELETE", _job(job), idempotent=False)

    def wait(
        self,
        job: Job | str,
        *,
        timeout: float = math.inf,
        on_progress: Callable[[Job], object] | None = None,
    ) -> Job:
        """Return the job once it has succeeded. Raises JobError, or TimeoutError."""
        state = self.job(job)
        started = last_reply = time.monotonic()
        while True:
            if on_progress:
                on_progress(state)
            if state["status"] == "succeeded":
                return state
            if state["status"] in ("failed", "cancelled"):
                raise JobError(state)
            waited = time.monotonic() - started
            if waited > timeout:
                raise TimeoutError(f"Job {state['id']} is still {state['status']}, and goes on.")
            time.sleep(min(0.05 + waited / 50, 1))
            try:
                state, last_reply = self.job(job), time.monotonic()
            except (UnreachableError, ApiError) as error:
                # A proxy gives one of these statuses while the server restarts.
                refused = isinstance(error, ApiError) and error.status not in (502, 503, 504)
                if refused or time.monotonic() - last_reply > _MAX_OUTAGE_SECONDS:
                    raise

    def output(self, job: Job | str, path: AnyPath, *, limit: int | None = None) -> Path:
        """Save a job's rows and results, or the first few, in the format of the file's name."""
        query = {"format": output_format(path), "limit": limit}
        return self.connection.download(_job(job, "output"), Path(path), **query)

    def promote(self, reference: str, alias: str = "default") -> Model:
        """Point an alias at a version, such as "news@2". Promoting an older one rolls back."""
        name, version = self._version(reference)
        route = _admin("models", name, "aliases", alias)
        return self.connection.call("PUT", route, {"version": version})

    def delete_model(self, reference: str) -> None:
        """Delete a version ("news@2"), an alias ("news@staging") or a whole model ("news")."""
        name, at, tag = reference.partition("@")
        part = ("versions" if tag.isdecimal() else "aliases", tag) if at else ()
        self._delete("models", name, *part)

    def export_model(self, reference: str, path: AnyPath) -> Path:
        """Save a version as one file that `import_model` takes."""
        name, version = self._version(reference)
        route = _admin("models", name, "versions", str(version), "archive")
        return self.connection.download(route, Path(path))

    def import_model(self, path: AnyPath, *, name: str | None = None) -> Import:
        return self.connection.upload(_admin("models", "import"), Path(path), name=name)

    def create_key(
        self,
        name: str,
        scope: Literal["admin", "inference"] = "inference",
        *,
        requests_per_minute: int | None = None,
        models: list[str] | None = None,
    ) -> NewKey:
        """The reply's `key` is never shown again. With `models`, it may use only those."""
        body = {"name": name, "scope": scope, "requests_per_minute": requests_per_minute}
        limited = {} if models is None else {"models": models}
        return self.connection.call("POST", _admin("keys"), body | limited, idempotent=False)

    def api_keys(self, limit: int | None = None) -> list[Key]:
        return self._list(_admin("keys"), limit)

    def delete_key(self, key_id: str) -> None:
        self._delete("keys", key_id)

    def audit(self, limit: int | None = None) -> list[Audit]:
        """What admins have done, newest first."""
        return self._list(_admin("audit"), limit)

    def _submit(self, route: str, **fields: Any) -> Job:
        # A retry carries the same key, so the job is made once.
        headers = {"Idempotency-Key": os.urandom(16).hex()}
        return self.connection.call("POST", _admin(route), fields, headers=headers)

    def _delete(self, *parts: str) -> None:
        self.connection.call("DELETE", _admin(*parts), idempotent=False)

    def _list(self, route: str, limit: int | None = None) -> list[Any]:
        # A list, not an iterator: deleting while paging would shift the pages.
        found: list[Any] = []
        while limit is None or len(found) < limit:
            size = _PAGE_SIZE if limit is None else min(_PAGE_SIZE, limit - len(found))
            page = self.connection.get(route, limit=size, offset=len(found))
            found += page["data"]
            if len(found) >= page["total"] or not page["data"]:
                break
        return found

    def _version(self, reference: str) -> tuple[str, int]:
        name, _, tag = reference.partition("@")
        if tag.isdecimal():
            return name, int(tag)
        aliases = self.connection.get("/v1" + route_to("models", name))["aliases"]
        if (alias := tag or "default") not in aliases:
            raise ValueError(f'"{name}" has no alias "{alias}". It has: {", ".join(aliases)}.')
        return name, aliases[alias]


def output_format(path: AnyPath) -> str:
    format = Path(path).suffix.lower().removeprefix(".")
    if format not in OUTPUT_FORMATS:
        raise ValueError(f'The name "{path}" must end in one of: {", ".join(OUTPUT_FORMATS)}.')
    return format


def route_to(*parts: str) -> str:
    # Prevents path traversal: deleting the alias ".." must not delete the model.
    for part in parts:
        if not part.strip(".") or "/" in part:
            raise ValueError(f'"{part}" is not a name or an id.')
    return "".join(f"/{quote(part)}" for part in parts)


def _admin(*parts: str) -> str:
    return "/v1/admin" + route_to(*parts)


def _job(job: Job | str, *parts: str) -> str:
    return _admin("jobs", job if isinstance(job, str) else job["id"], *parts)
