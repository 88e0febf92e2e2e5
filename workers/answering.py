"""Jobs that call a stored model: evaluations, and the shards of a batch."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache, partial
from itertools import islice
from pkgutil import resolve_name
from typing import Any

import orjson

from app.store.store import Store
from app.store.tables import Job
from models.choice import ANY_LANGUAGE, Choice, Versioned
from models.errors import InputError
from models.operations import OPERATIONS
from models.registry import TASKS
from models.task import Row
from workers.retries import with_retries

_ROWS_AT_ONCE = 2000
_LINE = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE


@cache
def load_version(store: Store, reference: str) -> Versioned[Any]:
    version = store.versions.resolve(reference)
    vectors = load_version(store, version.vectors).model if version.vectors else None
    return Versioned(reference, version.task, store.versions.load(version, vectors))


def evaluate(store: Store, job: Job) -> None:
    evaluation = TASKS[job.task].evaluation
    assert evaluation
    rows = with_retries(store.datasets.rows, job.dataset, evaluation, job.options["columns"])
    model = with_retries(load_version, store, job.input_model).model
    metrics = resolve_name(evaluation.score)(model, rows)
    with_retries(store.leases.finish_evaluation, job, metrics)


def answer_shard(store: Store, job: Job) -> None:
    operation = OPERATIONS[job.operation or ""]
    options = {name: value for name, value in job.options.items() if name != "columns"}
    loaded = {key: with_retries(load_version, store, used) for key, used in job.uses.items()}
    others = {field: Choice(loaded.pop(field, None)) for field in operation.other_models}
    choice = Choice(loaded.get(ANY_LANGUAGE), loaded, options["language"], others)
    answer = partial(operation.answer_rows, choice, options=options)
    rows = with_retries(store.datasets.shard, job.dataset, job.shard, job.options["columns"])
    count = errors = 0
    with store.blobs.scratch_file() as path:
        with path.open("wb") as file:
            while some := list(islice(rows, _ROWS_AT_ONCE)):
                for result in _answer_each(answer, some):
                    count += 1
                    errors += "error" in result
                    file.write(orjson.dumps(result, option=_LINE))
        output = with_retries(store.blobs.put_file, path)
    with_retries(store.leases.finish_shard, job, output, count, errors)


def _answer_each(
    answer: Callable[[list[Row]], Sequence[Mapping[str, Any]]], rows: list[Row]
) -> Iterator[Mapping[str, Any]]:
    """Halve the rows until each bad one stands alone."""
    try:
        yield from answer(rows)
    except InputError as error:
        if len(rows) == 1:
            yield {"error": str(error)}
        else:
            yield from _answer_each(answer, rows[: len(rows) // 2])
            yield from _answer_each(answer, rows[len(rows) // 2 :])
