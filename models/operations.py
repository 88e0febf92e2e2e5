"""The table of operations, read by the API, by batches and by the benchmarks."""

from typing import Any

from models import embeddings
from models.authorship import operations as authorship
from models.collection import operations as collection
from models.errors import InputError
from models.informativeness import operations as informativeness
from models.lexicon import operations as lexicon
from models.operation import Operation
from models.patterns import operations as patterns
from models.vocabulary import operations as vocabulary
from models.wiener import operations as wiener
from models.words import operations as words

OPERATIONS: dict[str, Operation[Any, Any]] = {
    operation.route: operation
    for module in (
        authorship,
        collection,
        embeddings,
        informativeness,
        lexicon,
        patterns,
        wiener,
        words,
        vocabulary,
    )
    for operation in module.OPERATIONS
}


def batch_operations(task: str | None = None) -> dict[str, Operation[Any, Any]]:
    """Give the operations that run as a batch: all, or those that take a model of `task`."""
    return {
        route: operation
        for route, operation in OPERATIONS.items()
        if operation.batch and (task is None or task in operation.tasks)
    }


def find_batch_operation(route: str) -> Operation[Any, Any]:
    known = batch_operations()
    if route not in known:
        raise InputError(f'operation: "{route}" cannot run as a batch. Use {", ".join(known)}.')
    return known[route]
