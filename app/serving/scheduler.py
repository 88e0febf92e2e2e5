"""Where work runs: on the event loop if it is brief, or else in a thread, if there is room."""

import asyncio
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from app.errors import UnavailableError
from app.settings import Settings

T = TypeVar("T")

# Below this, the trip to a thread and back costs more than it spares the other requests.
INLINE_SECONDS = 0.002
_LONG_SECONDS = 0.25


class Scheduler:
    def __init__(self, settings: Settings, threads: int) -> None:
        # Two lanes, so that a page never waits behind books.
        self._short, self._long = _Lane(settings, threads), _Lane(settings, threads)

    async def run(self, seconds: float, function: Callable[..., T], *arguments: Any) -> T:
        if seconds < INLINE_SECONDS:
            return function(*arguments)
        return await (self._short if seconds < _LONG_SECONDS else self._long).run(
            function, arguments
        )


class _Lane:
    def __init__(self, settings: Settings, threads: int) -> None:
        self._settings = settings
        self._pool = ThreadPoolExecutor(threads, "inference")
        self._turns = asyncio.Semaphore(threads)
        self._waiting_since: deque[float] = deque()

    async def run(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
        now, waiting = time.monotonic(), self._waiting_since
        if waiting and (
            len(waiting) >= self._settings.max_queued_requests
            or now - waiting[0] > self._settings.max_wait_seconds
        ):
            raise UnavailableError(
                f"The service is at capacity, with {len(waiting)} requests waiting. Try again."
            )
        waiting.append(now)
        try:
            await self._turns.acquire()
        finally:
            waiting.remove(now)
        try:
            return await asyncio.wrap_future(self._pool.submit(function, *arguments))
        finally:
            self._turns.release()
