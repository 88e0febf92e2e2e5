"""Put a pair's scores on a common scale, by a line for each length of text."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray
from models.training.calibration import balancing_weights, calibrate
from models.weights import require

# A verdict needs this probability or more.
CONFIDENT = 0.77
# No set of held-out authors is large enough to bear out more than about 999 to 1.
MAX_LOG_ODDS = 7.0


@dataclass(frozen=True)
class Lines:
    """A linear calibration for each text length, interpolated by log length."""

    # Rows of (words, slope, intercept), by rising length.
    rows: FloatArray

    def __post_init__(self) -> None:
        require(len(self.rows) and (self.rows[:, 0] >= 1).all(), "calibration")

    @property
    def longest(self) -> float:
        return float(self.rows[-1, 0])

    def of(self, scores: Array, words: Array) -> FloatArray:
        at, lengths = np.log(words), np.log(self.rows[:, 0])
        slope, intercept = (np.interp(at, lengths, column) for column in self.rows.T[1:])
        return slope * scores + intercept


def fit_odds(trials: Mapping[int, tuple[Array, Array]]) -> Lines:
    """Fit each length's (scores, same author) at even prior odds."""
    lines = []
    for words, (scores, same) in sorted(trials.items()):
        if same.any() and not same.all():
            labels = same.astype(np.int64)
            both = np.stack([np.zeros(len(scores)), scores], axis=1)
            slope, bias = calibrate(both, labels, balancing_weights(labels))
            lines.append((words, slope, bias[1] - bias[0]))
    return Lines(np.array(lines or [(1, 0, 0)], np.float64))


def fit_deviations(trials: Mapping[int, Array]) -> Lines:
    """Fit each length's values to their distance from the mean, in standard deviations."""
    spreads = {words: max(values.std(), 1e-6) for words, values in sorted(trials.items())}
    lines = [(n, 1 / spread, -trials[n].mean() / spread) for n, spread in spreads.items()]
    return Lines(np.array(lines or [(1, 0, 0)], np.float64))


def bounded(values: Array | float, limit: float) -> FloatArray:
    """Squeeze values under a limit smoothly, so that they keep their order."""
    return values / (1 + (np.abs(values) / limit) ** 3) ** (1 / 3)


def probability(log_odds: Array | float) -> FloatArray:
    return 1 / (1 + np.exp(-bounded(log_odds, MAX_LOG_ODDS)))
