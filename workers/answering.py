"""Jobs that call a stored model: evaluations, and the shards of a batch."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice
from pkgutil import resolve_name
from typing import Any

import orjson

from app.settings import settings
from app.store.store import Store
from app.store.tables import Job
from models.choice import ANY_LANGUAGE, Choice, Versioned
from models.errors import InputError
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
    assert job.operation
    loaded = {key: with_retries(load_version, store, used) for key, used in job.uses.items()}
    choice = Choice(loaded.get(ANY_LANGUAGE), loaded, job.options["language"])
    answer = partial(resolve_name(TASKS[job.task].operations[job.operation].answer), choice)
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
    answer: Callable[[list[Row]], list[dict[str, Any]]], rows: list[Row]
) -> Iterator[dict[str, Any]]:
    """Halve the rows until each bad one stands alone."""
    try:
        for row in rows:
            _check_lengths(row)
        yield from answer(rows)
    except InputError as error:
        if len(rows) == 1:
            yield {"error": str(error)}
        else:
            yield from _answer_each(answer, rows[: len(rows) // 2])
            yield from _answer_each(answer, rows[len(rows) // 2 :])


def _check_lengths(row: Row) -> None:
    for column, cell in row.items():
        limit = (
            settings().max_word_characters if column == "word" else settings().max_text_characters
        )
        if len(cell) > limit:
            raise InputError(f"{column}: it has {len(cell):,} characters; the limit is {limit:,}.")
