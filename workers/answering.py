"""Jobs that call a stored model: evaluations, and the shards of a batch."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from pkgutil import resolve_name
from typing import Any

import orjson

from app.errors import NotFoundError
from app.store.results import Result, write_results
from app.store.rows import parse_rows
from app.store.store import Store
from app.store.tables import Job
from models.choice import ANY_LANGUAGE, Choice, LazyStarters, Versioned
from models.errors import InputError
from models.operations import OPERATIONS
from models.registry import TASKS, find_method
from models.task import Row, Rows
from workers.retries import with_retries

_ROWS_AT_ONCE = 2000


@cache
def load_version(store: Store, reference: str) -> Versioned[Any]:
    version = store.versions.resolve(reference)
    base = load_version(store, version.vectors) if version.vectors else None
    model = store.versions.load(version, base.model if base else None)
    return Versioned(reference, version.task, model, base)


def evaluate(store: Store, job: Job) -> None:
    evaluation = TASKS[job.task].evaluation
    assert evaluation
    rows = with_retries(store.datasets.rows, job.dataset, evaluation, job.options["columns"])
    model = with_retries(load_version, store, job.input_model).model
    score, output = resolve_name(evaluation.score), None
    if evaluation.lists_rows:
        metrics, results = score(model, rows, with_retries(_training_rows, store, job.input_model))
        output = with_retries(store.datasets.save_results, job.dataset, results)
    else:
        metrics = score(model, rows)
    with_retries(store.leases.finish_evaluation, job, metrics, output)


def _training_rows(store: Store, reference: str) -> Rows | None:
    """Give the rows that a version was trained on, if this store still has them."""
    version = store.versions.resolve(reference)
    if dataset := store.datasets.with_hash(version.dataset_hash):
        _, method = find_method(version.task, version.method)
        # It may be deleted just now, and an imported version's columns may be anything.
        with suppress(NotFoundError, InputError):
            return store.datasets.rows(dataset, method, version.options.get("columns", {}))
    return None


def answer_shard(store: Store, job: Job) -> None:
    operation = OPERATIONS[job.operation or ""]
    options = {name: value for name, value in job.options.items() if name != "columns"}
    if job.large_options:
        options |= orjson.loads(with_retries(store.blobs.path, job.large_options).read_bytes())
    load, uses = partial(with_retries, load_version, store), dict(job.uses)
    fields = uses.keys() & {ANY_LANGUAGE, *operation.other_models}
    named = {field: load(uses.pop(field)) for field in fields}
    others = {field: Choice(named.get(field)) for field in operation.other_models}
    choice = Choice(named.get(ANY_LANGUAGE), LazyStarters(uses, load), options["language"], others)
    answer = partial(operation.answer_rows, choice, options=options)
    # Options that the model refuses are the job's fault, not every row's.
    answer([])
    dataset = with_retries(store.datasets.get, job.dataset)
    lines = with_retries(store.datasets.shard, dataset, job.shard)
    rows = parse_rows(lines, dataset.columns, job.options["columns"])
    errors = 0

    def results() -> Iterator[Result]:
        nonlocal errors
        while some := list(islice(rows, _ROWS_AT_ONCE)):
            for result in _answer_each(answer, some):
                errors += "error" in result
                yield result

    with store.blobs.scratch_file() as path:
        write_results(path, dataset.columns, zip(lines, results(), strict=True))
        output = with_retries(store.blobs.put_file, path)
    with_retries(store.leases.finish_shard, job, output, len(lines), errors)


def _answer_each(
    answer: Callable[[list[Row]], Sequence[Result]], rows: list[Row]
) -> Iterator[Result]:
    """Halve the rows until each bad one stands alone."""
    try:
        yield from answer(rows)
    except InputError as error:
        if len(rows) == 1:
            yield {"error": str(error)}
        else:
            yield from _answer_each(answer, rows[: len(rows) // 2])
            yield from _answer_each(answer, rows[len(rows) // 2 :])
