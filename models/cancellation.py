"""Cooperative cancellation: a thread cannot be killed, so long work asks whether to go on."""

import math
import time
from collections.abc import Callable
from contextvars import ContextVar
from dataclasses import dataclass
from typing import TypeVar

T = TypeVar("T")


# Not Exceptions, so that no handler of a bad item takes them for one.
class Cancelled(BaseException):
    """Nobody waits for the result any longer."""


class Overrun(BaseException):
    """The work has used more processor time than it was given."""


@dataclass(slots=True)
class CancellationToken:
    cancelled: bool = False
    # On the running thread's processor clock, so that a busy machine causes no overrun.
    deadline: float = math.inf

    def run(self, function: Callable[[], T], seconds: float = math.inf) -> T:
        self.deadline = time.thread_time() + seconds
        previous = _token.set(self)
        try:
            return function()
        finally:
            _token.reset(previous)


_token: ContextVar[CancellationToken | None] = ContextVar("cancellation", default=None)


def cancellation_point() -> None:
    """Stop here if the request is over. Inference calls this at least every half second."""
    if token := _token.get():
        if token.cancelled:
            raise Cancelled
        if time.thread_time() > token.deadline:
            raise Overrun
