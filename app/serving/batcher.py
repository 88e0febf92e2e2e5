"""Dynamic batching: small requests that arrive together are answered as one, with no timer."""

import asyncio
from collections.abc import Hashable, Mapping
from contextlib import suppress
from itertools import accumulate, pairwise
from typing import Any

from pydantic import BaseModel

from app.serving.scheduler import run_inline
from models.cancellation import Overrun
from models.choice import Choice
from models.operation import Document, Operation, as_document

_Waiting = list[tuple[BaseModel, asyncio.Future[Document | None]]]


class DynamicBatcher:
    def __init__(self) -> None:
        self._open: dict[Hashable, _Waiting] = {}

    async def join(
        self, operation: Operation[Any, Any], request: BaseModel, choice: Choice[Any]
    ) -> Document | None:
        """Give the request's part of a joint answer, or None if it must be answered alone."""
        options = [value for name, value in vars(request).items() if name != operation.items]
        # A limited key has its own view of the starters, and must not be answered by another's.
        key = (operation.route, choice.named or id(choice.starters), repr(options))
        loop = asyncio.get_running_loop()
        if key not in self._open:
            self._open[key] = []
            # It runs after every request that is already in this turn of the loop has joined.
            loop.call_soon(lambda: _settle(operation, choice, self._open.pop(key)))
        result = loop.create_future()
        self._open[key].append((request, result))
        return await result


def _settle(operation: Operation[Any, Any], choice: Choice[Any], waiting: _Waiting) -> None:
    documents: list[Document | None] = [None] * len(waiting)
    if len(waiting) > 1:
        # One caller's bad item must not fail the others, nor be named to them.
        with suppress(Exception, Overrun):
            requests = [request for request, _ in waiting]
            documents = run_inline(lambda: _answer_jointly(operation, choice, requests))
    for (_, result), document in zip(waiting, documents, strict=True):
        if not result.done():
            result.set_result(document)


def _answer_jointly(
    operation: Operation[Any, Any], choice: Choice[Any], requests: list[BaseModel]
) -> list[Document | None]:
    assert operation.items
    lists = [getattr(request, operation.items) for request in requests]
    joint = operation.with_items(requests[0], [item for items in lists for item in items])
    reply = operation.run(joint, choice)
    if isinstance(reply, Document):
        return [None] * len(requests)
    bounds = pairwise(accumulate(map(len, lists), initial=0))
    return [as_document(_part(reply, slice(*own)), choice) for own in bounds]


def _part(reply: Mapping[str, Any], items: slice) -> dict[str, Any]:
    return {key: value[items] if isinstance(value, list) else value for key, value in reply.items()}
