"""Where work runs: on the event loop if it is brief, or else in a thread, if there is room.

An estimate only says where work starts. Work that overruns its place is stopped at its next
cancellation point and begun again in the next, which is safe since answering changes nothing.
"""

import asyncio
import math
import time
from collections import deque
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from starlette.requests import ClientDisconnect

from app.errors import UnavailableError
from app.settings import Settings
from models.cancellation import CancellationToken, Overrun

T = TypeVar("T")
# Returns when the client has left.
Disconnect = Callable[[], Awaitable[object]]

# Below this, the trip to a thread and back costs more than it spares the other requests.
INLINE_SECONDS = 0.002
_INLINE_OVERRUN_SECONDS = 0.02
_SHORT_SECONDS = 0.25
_SHORT_OVERRUN_SECONDS = 0.75


class Scheduler:
    def __init__(self, settings: Settings, threads: int) -> None:
        # Separate lanes, so that neither a page nor the refusal of a body waits behind books.
        self._parsing = _Lane(settings, threads)
        self._short = _Lane(settings, threads, _SHORT_OVERRUN_SECONDS)
        self._long = _Lane(settings, threads)
        self._documents = _Lane(settings, threads)
        self._stopped = asyncio.Event()

    async def run(self, seconds: float, work: Callable[[], T], disconnect: Disconnect) -> T:
        """Do `work`, whose cost is about `seconds`."""
        if seconds < INLINE_SECONDS:
            with suppress(Overrun):
                return run_inline(work)
        if seconds < _SHORT_SECONDS:
            with suppress(Overrun):
                return await self._until_cancelled(self._short, work, disconnect)
        return await self._until_cancelled(self._long, work, disconnect)

    async def parse(self, work: Callable[[], T], disconnect: Disconnect) -> T:
        return await self._until_cancelled(self._parsing, work, disconnect)

    async def extract(self, work: Callable[[], T], disconnect: Disconnect) -> T:
        """Wait for a document's parser, in a lane where one that hangs holds up no inference."""
        return await self._until_cancelled(self._documents, work, disconnect)

    def stop(self) -> None:
        """Refuse all work that waits or runs in a thread."""
        self._stopped.set()

    async def _until_cancelled(
        self, lane: "_Lane", work: Callable[[], T], disconnect: Disconnect
    ) -> T:
        running = asyncio.create_task(lane.run(work))
        left = asyncio.ensure_future(disconnect())
        tasks = (running, left, asyncio.create_task(self._stopped.wait()))
        try:
            await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
            if running.done():
                return running.result()
            if left.done():
                raise ClientDisconnect from left.exception()
            raise UnavailableError("The service is stopping. Try again.")
        finally:
            for task in tasks:
                task.cancel()
            # A task's error refers to this frame: the cycle would keep the request in memory.
            del running, left, tasks, task


def run_inline(work: Callable[[], T]) -> T:
    """Work on the event loop, until `Overrun`."""
    return CancellationToken().run(work, _INLINE_OVERRUN_SECONDS)


class _Lane:
    def __init__(self, settings: Settings, threads: int, overrun_seconds: float = math.inf) -> None:
        self._settings, self._overrun_seconds = settings, overrun_seconds
        self._pool = ThreadPoolExecutor(threads, "inference")
        self._turns = asyncio.Semaphore(threads)
        self._waiting_since: deque[float] = deque()

    async def run(self, work: Callable[[], T]) -> T:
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
        token = CancellationToken()
        try:
            return await asyncio.wrap_future(
                self._pool.submit(token.run, work, self._overrun_seconds)
            )
        finally:
            token.cancelled = True
            self._turns.release()
