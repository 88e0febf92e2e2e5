"""Spread one piece of work over the cores that no other such work is using."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import contextmanager
from contextvars import copy_context
from typing import TypeVar

from joblib import cpu_count

from models.cancellation import CancellationToken, cancellation_point

T = TypeVar("T")
R = TypeVar("R")

CORES: int = cpu_count()
_POLL_SECONDS = 0.05

_helpers = ThreadPoolExecutor(max(CORES - 1, 1), "helper")
# The threads that are working through a list.
_busy: set[int] = set()


def map_on_cores(function: Callable[[T], R], items: Sequence[T]) -> list[R]:
    """As `map`, with the first failing item's error. It gains where `function` frees the GIL.

    The calling thread does the work, and helper threads share it while there are cores to spare.
    So a call never waits for a helper to start, and a loaded machine gets no extra threads.
    """
    waiting, results, errors = deque(enumerate(items)), dict[int, R](), dict[int, Exception]()

    def work(helping: bool) -> None:
        with _occupying():
            while not errors and not (helping and len(_busy) > CORES):
                cancellation_point()
                try:
                    index, item = waiting.popleft()
                except IndexError:
                    return
                try:
                    results[index] = function(item)
                except Exception as error:
                    errors[index] = error

    spare = CORES - len(_busy | {threading.get_ident()})
    # A token's deadline is on one thread's clock, so each helper has its own.
    tokens = [CancellationToken() for _ in range(min(spare, len(items) - 1))]
    helpers = [
        _helpers.submit(copy_context().run, token.run, lambda: work(True)) for token in tokens
    ]
    try:
        work(False)
        started = [helper for helper in helpers if not helper.cancel()]
        while wait(started, _POLL_SECONDS).not_done:
            cancellation_point()
        for helper in started:
            helper.result()
        if errors:
            raise errors[min(errors)]
    finally:
        for token in tokens:
            token.cancelled = True
        # An error refers to these frames: the cycle would keep the items in memory.
        errors.clear()
    return [results[index] for index in range(len(items))]


@contextmanager
def _occupying() -> Iterator[None]:
    thread = threading.get_ident()
    nested = thread in _busy
    _busy.add(thread)
    try:
        yield
    finally:
        if not nested:
            _busy.discard(thread)
