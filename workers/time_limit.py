"""A training's `max_seconds`: the method keeps to its clock, and the worker enforces a bound."""

import time
from collections.abc import Callable

from numba.core import event

from models.training.run import Run

# A job may overrun by the larger of these, to end its last step and to measure the model.
_OVERRUN_SHARE = 0.2
_OVERRUN_SECONDS = 10
# Of that, the worker takes up to this long to notice, and to record the failure.
_REACTION_SECONDS = 1
# However slow the imports were, they leave the method half of the overrun.
_MAX_IMPORT_SECONDS = 4


class TimeLimit(event.Listener):
    """Tells the worker how long the job has left. Compiling, done once for all jobs, is free."""

    def __init__(
        self, run: Run, import_seconds: float, allow: Callable[[float | None], None]
    ) -> None:
        self._run, self._allow = run, allow
        overrun = max(_OVERRUN_SHARE * (run.max_seconds or 0), _OVERRUN_SECONDS)
        self._overrun = overrun - _REACTION_SECONDS - min(import_seconds, _MAX_IMPORT_SECONDS)
        # A kernel compiles those that it calls.
        self._depth, self._paused = 0, 0.0

    def __enter__(self) -> None:
        event.register("numba:compile", self)
        self._announce()

    def __exit__(self, *_: object) -> None:
        event.unregister("numba:compile", self)
        self._allow(None)

    def on_start(self, _event: event.Event) -> None:
        self._depth += 1
        if self._depth == 1:
            self._paused = time.monotonic()
            self._allow(None)

    def on_end(self, _event: event.Event) -> None:
        self._depth -= 1
        if self._depth == 0:
            self._run.started += time.monotonic() - self._paused
            self._announce()

    def _announce(self) -> None:
        if self._run.max_seconds is not None:
            self._allow(self._run.seconds_left + self._overrun)
