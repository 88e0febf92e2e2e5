"""The one torch training loop: device, precision, schedule, checkpoints and the deadline."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeVar

import torch
from torch import Tensor, nn

from models.arrays import Array
from models.cancellation import cancellation_point
from models.errors import TrainingError
from models.training.run import Run
from models.weights import Weights

Batch = TypeVar("Batch")

# Cosine annealing ends at this share of the peak learning rate.
_FINAL_RATE_SHARE = 0.01


@dataclass(frozen=True)
class Schedule:
    steps: int
    learning_rate: float
    weight_decay: float = 0.0
    warmup: float = 0.03
    clip_norm: float | None = None
    # How many times `error` is measured, evenly over the steps.
    validations: int = 10
    # The part of the job's progress that this fit covers. It also tells one fit's checkpoints
    # from another's, and sets this fit's share of the time that is left.
    span: tuple[float, float] = (0.0, 0.95)

    def rate_at(self, progress: float) -> float:
        """Linear warm-up, then cosine annealing."""
        warmup = min(1.0, (progress + 1 / self.steps) / self.warmup) if self.warmup else 1.0
        cosine = (1 + math.cos(math.pi * progress)) / 2
        return self.learning_rate * warmup * (_FINAL_RATE_SHARE + (1 - _FINAL_RATE_SHARE) * cosine)


def fit(
    network: nn.Module,
    batches: Callable[[int], Iterable[Batch]],
    loss_of: Callable[[Batch], Tensor],
    schedule: Schedule,
    run: Run,
    error: Callable[[], float] | None = None,
) -> None:
    """Train `network` on `run.device`, and leave it on the CPU in evaluation mode.

    `batches(step)` yields the batches from that step on, so that a resumed job goes on where it
    stopped; `loss_of` moves its batch to the device. With `error`, which measures held-out rows,
    the best weights are kept. Seed torch before building the network.
    """
    network.to(run.device).train()
    trained = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.AdamW(trained, weight_decay=schedule.weight_decay, fused=True)
    state = _TrainingState(network, optimiser, schedule.span)
    if run.resumed and run.resumed.config.get("span") == list(schedule.span):
        state.restore(run.resumed)

    first, last = schedule.span
    seconds = max(run.seconds_left * (last - first) / (1 - first), 1e-9)
    started, resumed_at = time.monotonic(), state.progress
    validate_every = max(1, schedule.steps // schedule.validations)
    on_gpu = run.device.startswith("cuda")
    for batch in batches(state.step):
        # The a2d method trains a network while it answers a request.
        cancellation_point()
        for group in optimiser.param_groups:
            group["lr"] = schedule.rate_at(state.progress)
        with torch.autocast("cuda" if on_gpu else "cpu", torch.bfloat16, enabled=on_gpu):
            loss = loss_of(batch)
        value = loss.item()
        if not math.isfinite(value):
            raise TrainingError(
                f"The loss became {value} at step {state.step}. Try a lower learning rate."
            )
        optimiser.zero_grad()
        loss.backward()
        if schedule.clip_norm:
            nn.utils.clip_grad_norm_(trained, schedule.clip_norm)
        optimiser.step()

        state.step += 1
        # Under a deadline the clock drives the schedule, so the rate still anneals to its end.
        by_clock = resumed_at + (1 - resumed_at) * (time.monotonic() - started) / seconds
        state.progress = min(1.0, max(state.step / schedule.steps, by_clock))
        run.report(first + (last - first) * state.progress, loss=value, step=state.step)
        if state.progress == 1:
            break
        if error and state.step % validate_every == 0:
            state.keep_if_best(error)
        run.checkpoint(state.save)

    if error:
        state.keep_if_best(error)
        load_arrays(network, state.best)
    network.cpu().eval()


def to_arrays(network: nn.Module) -> dict[str, Array]:
    return _to_numpy(network.state_dict())


def load_arrays(network: nn.Module, arrays: Mapping[str, Array]) -> None:
    network.load_state_dict({name: torch.tensor(array) for name, array in arrays.items()})


def _to_numpy(tensors: Mapping[str, Tensor]) -> dict[str, Array]:
    return {name: tensor.detach().cpu().numpy().copy() for name, tensor in tensors.items()}


class _TrainingState:
    """All that a resumed fit needs."""

    def __init__(
        self, network: nn.Module, optimiser: torch.optim.Optimizer, span: tuple[float, float]
    ) -> None:
        self.network, self.optimiser, self.span = network, optimiser, span
        self.step = 0
        self.progress = 0.0
        self.best: dict[str, Array] = {}
        self.best_error: float | None = None

    def keep_if_best(self, error: Callable[[], float]) -> None:
        self.network.eval()
        with torch.no_grad():
            measured = float(error())
        self.network.train()
        if self.best_error is None or measured <= self.best_error:
            self.best_error, self.best = measured, to_arrays(self.network)

    def save(self) -> Weights:
        moments = self.optimiser.state_dict()["state"]
        parts = {
            "network": to_arrays(self.network),
            "best": self.best,
            "random": _to_numpy({"cpu": torch.get_rng_state()}),
            **{str(index): _to_numpy(tensors) for index, tensors in moments.items()},
        }
        return Weights(
            {f"{part}/{name}": array for part in parts for name, array in parts[part].items()},
            {"span": self.span, "step": self.step, "done": self.progress, "error": self.best_error},
        )

    def restore(self, weights: Weights) -> None:
        parts: dict[str, dict[str, Array]] = {}
        for path, array in weights.arrays.items():
            part, name = path.split("/", 1)
            parts.setdefault(part, {})[name] = array
        load_arrays(self.network, parts.pop("network"))
        self.best = parts.pop("best", {})
        torch.set_rng_state(torch.tensor(parts.pop("random")["cpu"]))
        moments = {
            int(index): {name: torch.tensor(array) for name, array in arrays.items()}
            for index, arrays in parts.items()
        }
        self.optimiser.load_state_dict(self.optimiser.state_dict() | {"state": moments})
        config = weights.config
        self.step, self.progress, self.best_error = config["step"], config["done"], config["error"]
