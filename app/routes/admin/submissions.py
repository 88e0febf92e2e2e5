"""Submitting trainings, evaluations and batches. What can be refused is refused here."""

import hashlib
from collections.abc import Callable, Sequence
from typing import Annotated, Any

import orjson
from fastapi import Header, Response
from pydantic import Field, ValidationError

from app.http.problems import invalid
from app.routes.admin.context import Admin, Id, admin_router
from app.routes.admin.jobs import JobReply
from app.store.jobs import CPU, GPU
from app.store.rows import match_columns
from app.store.store import Store
from app.store.tables import Job
from models.choice import ANY_LANGUAGE
from models.errors import InputError
from models.names import ALIAS, NAME
from models.operation import Operation, check_task
from models.operations import find_batch_operation
from models.registry import TASKS, find_method
from models.schemas import ModelRequest, Reference, Schema, example
from models.task import Method, Options

router = admin_router()
IdempotencyKey = Annotated[
    str | None,
    Header(max_length=255, description="Sent again with the same body, it gives the same job."),
]
Renames = Annotated[
    dict[str, str | None], Field(description='Your names for the columns, as {"text": "headline"}.')
]
_DATASET = "the id of an uploaded dataset"
# More than any installation has workers; each of them goes on to the next shard by itself.
_MOST_WORKERS_WOKEN = 64
# A larger one would be copied to every shard, and sent with every report of the job.
_MAX_OPTION_BYTES = 4096


class TrainingRequest(Schema):
    model_config = example(task="informativeness", name="news", dataset=_DATASET)

    task: str = Field(max_length=64)
    name: str = Field(pattern=NAME)
    dataset: Id | None = None
    method: str | None = Field(default=None, max_length=64)
    options: dict[str, Any] | None = Field(default=None, max_length=100)
    validation_dataset: Id | None = None
    alias: str | None = Field(default=None, pattern=ALIAS, description="Moved to the new version.")


class EvaluationRequest(Schema):
    model_config = example(model="informativeness", dataset=_DATASET)

    model: Reference
    dataset: Id
    columns: Renames = Field(default={})


class BatchRequest(ModelRequest):
    model_config = example(operation="informativeness/classify", dataset=_DATASET)

    operation: str = Field(max_length=64)
    dataset: Id
    columns: Renames = Field(default={})
    options: dict[str, Any] = Field(
        default={}, max_length=100, description="The route's other fields, such as `explain`."
    )


@router.post("/jobs", status_code=202)
def submit_training(
    body: TrainingRequest, admin: Admin, response: Response, idempotency_key: IdempotencyKey = None
) -> JobReply:
    """Train a new version of `name`. GET /v1/admin/tasks lists the methods and their options."""
    return _submit(_training, body, admin, response, idempotency_key)


@router.post("/evaluations", status_code=202)
def submit_evaluation(
    body: EvaluationRequest,
    admin: Admin,
    response: Response,
    idempotency_key: IdempotencyKey = None,
) -> JobReply:
    """Score a version on a labelled dataset; the metrics are kept with the version."""
    return _submit(_evaluation, body, admin, response, idempotency_key)


@router.post("/batches", status_code=202)
def submit_batch(
    body: BatchRequest, admin: Admin, response: Response, idempotency_key: IdempotencyKey = None
) -> JobReply:
    """Answer every row of a dataset, spread over the workers."""
    return _submit(_batch, body, admin, response, idempotency_key)


def _submit(
    plan: Callable[[Any, Store], tuple[Job, int]],
    body: Schema,
    admin: Admin,
    response: Response,
    idempotency_key: str | None,
) -> JobReply:
    canonical = orjson.dumps(body.model_dump(), option=orjson.OPT_SORT_KEYS)
    request_hash = hashlib.sha256(canonical).hexdigest()
    job = admin.store.jobs.repeated(idempotency_key or None, request_hash)
    if job is None:
        job, shards = plan(body, admin.store)
        job.idempotency_key, job.request_hash = idempotency_key or None, request_hash
        job = admin.store.jobs.add(job, shards)
        admin.service.broker.wake(job.id, job.queue, min(shards or 1, _MOST_WORKERS_WOKEN))
        admin.record(f"{job.kind}.submit", job=job.id, name=job.name, dataset=job.dataset)
    response.headers["Location"] = f"{admin.service.settings.root_path}/v1/admin/jobs/{job.id}"
    return JobReply.model_validate(job)


def _training(body: TrainingRequest, store: Store) -> tuple[Job, int]:
    method_name, method = find_method(body.task, body.method)
    try:
        options = method.options.model_validate(body.options or {})
    except ValidationError as error:
        raise invalid(error.errors(), within="options") from None
    store.versions.check_name(body.name, body.task)
    _check_datasets(body, method, options, store)
    uses = {}
    if pin := options.pin:
        base = getattr(options, pin.option)
        if base is None and pin.language:
            starters = store.versions.starters(pin.task)
            rows = store.datasets.rows(body.dataset, method, options.columns)
            base = starters[pin.language(rows, starters)]
        uses[ANY_LANGUAGE] = _resolve(store, base, (pin.task,), f"options.{pin.option}")
        setattr(options, pin.option, uses[ANY_LANGUAGE])
    prefers_gpu = options.device == "auto" and method.gains_from_gpu and store.jobs.gpu_is_served()
    job = Job(
        kind="training",
        queue=GPU if options.device == "cuda" or prefers_gpu else CPU,
        method=method_name,
        options=options.model_dump(mode="json"),
        uses=uses,
        **body.model_dump(exclude={"method", "options"}),
    )
    return job, 0


def _mismatch(columns: Sequence[str], method: Method, options: Options) -> InputError | None:
    try:
        match_columns(columns, method.columns, method.optional_columns, options.columns)
    except InputError as error:
        return error
    return None


def _check_datasets(body: TrainingRequest, method: Method, options: Options, store: Store) -> None:
    if not method.columns:
        if body.dataset or body.validation_dataset:
            raise InputError("dataset: this method takes none.")
    elif body.dataset is None:
        raise InputError("dataset: this method needs one. Upload it to /v1/admin/datasets.")
    for dataset in map(store.datasets.get, filter(None, (body.dataset, body.validation_dataset))):
        if error := _mismatch(dataset.columns, method, options):
            # Being told to rename a column of scores to "label" would only mislead.
            for name, other in TASKS[body.task].methods.items():
                if other.columns and not _mismatch(dataset.columns, other, options):
                    raise InputError(
                        f'dataset: its columns are for the method "{name}". This method cannot '
                        "learn them."
                    )
            raise error
    if method.check:
        method.check(store.datasets.rows(body.dataset, method, options.columns), options)


def _evaluation(body: EvaluationRequest, store: Store) -> tuple[Job, int]:
    version = store.versions.resolve(body.model)
    evaluation = TASKS[version.task].evaluation
    if evaluation is None:
        raise InputError(f'model: the task "{version.task}" has no right answer to score against.')
    present = store.datasets.get(body.dataset).columns
    match_columns(present, evaluation.columns, evaluation.optional_columns, body.columns)
    job = Job(
        kind="evaluation",
        queue=CPU,
        task=version.task,
        name=version.name,
        model=version.reference,
        dataset=body.dataset,
        options={"columns": body.columns},
        uses={ANY_LANGUAGE: version.reference},
    )
    return job, 0


def _batch(body: BatchRequest, store: Store) -> tuple[Job, int]:
    operation = find_batch_operation(body.operation.removeprefix("/v1/"))
    assert operation.batch
    options = _batch_options(body, operation)
    dataset = store.datasets.get(body.dataset)
    present, needed = dataset.columns, operation.batch.columns
    # A file with one column needs no mapping, whatever its header.
    only: Renames = {needed[0][0]: present[0]} if len(present) == 1 else {}
    sources = match_columns(present, needed, (), body.columns or only)
    task = operation.tasks[0]
    references = {ANY_LANGUAGE: body.model} if body.model else store.versions.starters(task)
    uses = {
        key: _resolve(store, name, operation.tasks, "model") for key, name in references.items()
    }
    for field, other_task in operation.other_models.items():
        if isinstance(options.get(field), str):
            uses[field] = _resolve(store, options[field], (other_task,), f"options.{field}")
    sizes = {name: len(orjson.dumps(value)) for name, value in options.items()}
    large = {name: f"({size:,} bytes)" for name, size in sizes.items() if size > _MAX_OPTION_BYTES}
    job = Job(
        kind="batch",
        task=task,
        operation=operation.route,
        model=uses.get(ANY_LANGUAGE) or uses.get(body.language or ANY_LANGUAGE),
        dataset=body.dataset,
        options={"columns": sources, "language": body.language} | options | large,
        large_options=store.blobs.put(orjson.dumps(options)) if large else None,
        uses=uses,
    )
    return job, len(dataset.cuts) - 1


def _batch_options(body: BatchRequest, operation: Operation[Any, Any]) -> dict[str, Any]:
    assert operation.batch
    for field in body.options.keys() & {"model", "language", "format", operation.batch.field}:
        raise InputError(
            f"options.{field}: a batch takes its items from `dataset`, its `model` and `language` "
            "beside `options`, and its format when the output is fetched."
        )
    try:
        operation.batch_request(body.options, [])
    except ValidationError as error:
        raise invalid(error.errors(), within="options") from None
    return body.options


def _resolve(store: Store, reference: str, tasks: tuple[str, ...], field: str) -> str:
    version = store.versions.resolve(reference)
    check_task(field, reference, version.task, tasks)
    return version.reference
