import asyncio
import gc
import threading
import weakref
from contextlib import suppress
from functools import partial

import pytest
from starlette.requests import ClientDisconnect

from app.errors import UnavailableError
from app.serving.scheduler import Scheduler
from app.settings import Settings
from models.cancellation import cancellation_point
from models.cores import map_on_cores
from models.errors import InputError


def stays():
    return asyncio.Event().wait()


class Endless:
    """Work that ends only when it is stopped or released, and notes the threads that it ran in."""

    def __init__(self):
        self.threads, self.release, self.stops = [], threading.Event(), 0

    def __call__(self):
        self.threads.append(threading.current_thread())
        try:
            while not self.release.is_set():
                cancellation_point()
        finally:
            self.stops += 1
        return "done"


async def until(condition):
    async with asyncio.timeout(120):
        while not condition():
            await asyncio.sleep(0.01)


def test_a_full_queue_refuses_at_once_and_leaves_the_other_lane_free():
    async def scenario():
        scheduler = Scheduler(Settings(max_queued_requests=2, max_wait_seconds=600), threads=1)
        release = threading.Event()
        books = [asyncio.create_task(scheduler.run(10, release.wait, stays)) for _ in range(3)]
        await asyncio.sleep(0.01)
        try:
            with pytest.raises(UnavailableError, match="2 requests waiting"):
                await scheduler.run(10, release.wait, stays)
            assert await scheduler.run(0.01, lambda: "page", stays) == "page"
        finally:
            release.set()
        assert await asyncio.gather(*books) == [True] * 3

    asyncio.run(scenario())


def test_work_that_overruns_its_estimate_gives_way_and_is_still_answered():
    async def scenario():
        scheduler, work = Scheduler(Settings(), threads=1), Endless()
        underrated = asyncio.create_task(scheduler.run(0, work, stays))
        await until(lambda: len(work.threads) == 3)
        assert await scheduler.run(0.01, threading.current_thread, stays) == work.threads[1]
        work.release.set()
        assert await underrated == "done"
        assert len(set(work.threads)) == 3

    asyncio.run(scenario())


@pytest.mark.parametrize("error", [ClientDisconnect, UnavailableError])
def test_work_stops_when_its_client_leaves_or_the_service_stops(error):
    async def scenario():
        scheduler, work, left = Scheduler(Settings(), threads=1), Endless(), asyncio.Event()
        requests = [asyncio.create_task(scheduler.run(10, work, left.wait)) for _ in range(2)]
        await until(lambda: work.threads)
        (left.set if error is ClientDisconnect else scheduler.stop)()
        for request in requests:
            with pytest.raises(error):
                await request
        await until(lambda: work.stops == len(work.threads))

    asyncio.run(scenario())


@pytest.mark.parametrize("in_parts", [False, True])
def test_a_refused_request_is_freed_without_the_garbage_collector(in_parts):
    def refuse(_request):
        raise InputError("no")

    async def scenario():
        scheduler, request = Scheduler(Settings(), threads=1), set()
        held = weakref.ref(request)
        work = (
            partial(map_on_cores, refuse, [request] * 2) if in_parts else partial(refuse, request)
        )
        with suppress(InputError):
            await scheduler.run(10, work, stays)
        del request, work
        await until(lambda: held() is None)

    gc.disable()
    try:
        asyncio.run(scenario())
    finally:
        gc.enable()
