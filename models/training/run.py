"""What a training may use and must report, whether a worker, a recipe or a test runs it."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any

from models.errors import TrainingError
from models.task import Metrics, Results, Rows
from models.weights import Weights

# A method that paces itself stops with up to this share of its time left.
_LAST_SHARE = 0.1


def _no_starter() -> Any:
    raise TrainingError("This training needs the starter vectors, and was not given them.")


@dataclass
class Run:
    device: str = "cpu"
    max_seconds: float | None = None
    # The loaded model that the options pin: word vectors, or a collection's authorship model.
    vectors: Any = None
    # Loads the starter table, for a method that reads it beside `vectors`.
    starter_vectors: Callable[[], Any] = _no_starter
    # Reads a task's starters, by language, for a method that takes over a part of one.
    starter_weights: Callable[[str], Iterable[tuple[str | None, Weights]]] = lambda task: ()
    validation: Rows | None = None
    # The last checkpoint of an earlier attempt at this job.
    resumed: Weights | None = None
    on_progress: Callable[[float, Metrics], None] | None = None
    on_checkpoint: Callable[[Weights], None] | None = None
    checkpoint_seconds: float = 30
    # Filled in by the training, and kept with the version.
    metrics: Metrics = field(default_factory=dict)
    # Held-out rows with their predictions, which become the job's output.
    results: Results | None = None
    results_are_of_validation: bool = False
    # Set back by the time that earlier attempts used, and forward by that of compiling kernels.
    started: float = field(default_factory=time.monotonic)
    _checkpointed: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float:
        if self.max_seconds is None:
            return math.inf
        return self.max_seconds - (time.monotonic() - self.started)

    @property
    def expired(self) -> bool:
        return self.seconds_left <= 0

    @property
    def cut_short(self) -> bool:
        """Whether the deadline, rather than the work, ended a training that has just returned."""
        return self.max_seconds is not None and self.seconds_left <= _LAST_SHARE * self.max_seconds

    def report(self, progress: float, **live: float) -> None:
        """Note progress from 0 to 1, with figures such as `loss`. Cheap enough for every step."""
        if self.on_progress:
            self.on_progress(progress, live)

    def checkpoint(self, state: Callable[[], Weights]) -> None:
        """Save `state()` if a checkpoint is due."""
        if self.on_checkpoint and time.monotonic() - self._checkpointed >= self.checkpoint_seconds:
            self.on_checkpoint(state())
            self._checkpointed = time.monotonic()
