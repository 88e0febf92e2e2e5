"""Run a long kernel in slices, between which its request can be cancelled."""

from collections.abc import Callable
from typing import Any

from models.cancellation import cancellation_point

# A step is one turn of an inner loop, of a few nanoseconds at most.
SLICE_STEPS = 20_000_000


def run_in_slices(resumable: Callable[..., int], start: int, stop: int, *state: Any) -> None:
    """Call `resumable(start, stop, steps, *state)` until it returns `stop`.

    It works on from position `start` for about `steps`, keeps its results in the arrays of `state`,
    and returns the position to go on from. It must make some progress on every call.
    """
    while (start := resumable(start, stop, SLICE_STEPS, *state)) < stop:
        cancellation_point()
    cancellation_point()
