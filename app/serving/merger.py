"""Small requests that arrive together become one batch. There is no timer to wait for."""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from app.serving.scheduler import INLINE_SECONDS, Scheduler
from models.choice import Choice


@dataclass
class _Batch:
    answer: Callable[[Sequence[Any]], Any]
    requests: list[tuple[Sequence[Any], asyncio.Future[Any]]] = field(default_factory=list)


class Merger:
    def __init__(self, scheduler: Scheduler) -> None:
        self._scheduler = scheduler
        self._open: dict[Hashable, _Batch] = {}

    async def run(
        self,
        seconds: float,
        function: Callable[..., Any],
        choice: Choice[Any],
        items: Sequence[Any],
        arguments: tuple[Hashable, ...],
    ) -> Any:
        if seconds >= INLINE_SECONDS:
            return await self._scheduler.run(seconds, function, choice, items, *arguments)
        loop = asyncio.get_running_loop()
        key = (function, choice.named, choice.language, arguments)
        if key not in self._open:
            self._open[key] = _Batch(lambda merged: function(choice, merged, *arguments))
            # It runs after every request that is already in this turn of the loop has joined.
            loop.call_soon(lambda: _settle(self._open.pop(key)))
        result = loop.create_future()
        self._open[key].requests.append((items, result))
        return await result


def _settle(batch: _Batch) -> None:
    requests = [(items, result) for items, result in batch.requests if not result.done()]
    try:
        answers = batch.answer([item for items, _ in requests for item in items])
    except Exception as error:
        if len(requests) == 1:
            requests[0][1].set_exception(error)
        else:
            # One caller's bad item must not fail the others, nor be named to them.
            for request in requests:
                _settle(_Batch(batch.answer, [request]))
        return
    start = 0
    for items, result in requests:
        result.set_result(answers[start : start + len(items)])
        start += len(items)
