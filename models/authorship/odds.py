"""Put a pair's scores on a common scale, by a line for each length of text."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray
from models.weights import require

# A verdict needs this probability or more. A training stores it with its weights.
CONFIDENT = 0.77
# No set of held-out authors is large enough to bear out more than about 999 to 1.
MAX_LOG_ODDS = 7.0


@dataclass(frozen=True)
class Lines:
    """A linear calibration for each text length, interpolated by log length."""

    # Rows of (words, a slope for each score, intercept), by rising length.
    rows: FloatArray

    def __post_init__(self) -> None:
        require(len(self.rows) and (self.rows[:, 0] >= 1).all(), "calibration")

    @property
    def longest(self) -> float:
        return float(self.rows[-1, 0])

    def of(self, scores: Iterable[Array], words: Array) -> FloatArray:
        place = np.interp(np.log(words), np.log(self.rows[:, 0]), np.arange(len(self.rows)))
        row = place.astype(np.int64)
        share, steps = place - row, np.diff(self.rows, axis=0, append=self.rows[-1:])
        total = self.rows[row, -1] + share * steps[row, -1]
        for score, column in zip(scores, range(1, self.rows.shape[1] - 1), strict=True):
            total = total + (self.rows[:, column][row] + share * steps[:, column][row]) * score
        return total


def checked_threshold(confident: float) -> float:
    require(0.5 < confident < 1, "confident")
    return confident


def bounded(values: Array | float, limit: float) -> FloatArray:
    """Squeeze values under a limit smoothly, so that they keep their order."""
    return values / (1 + (np.abs(values) / limit) ** 3) ** (1 / 3)


def probability(log_odds: Array | float) -> FloatArray:
    return 1 / (1 + np.exp(-bounded(log_odds, MAX_LOG_ODDS)))


def log_likelihood_ratio(log_odds: float) -> float:
    """Give it in base 10. At even prior odds it is the log-odds of `probability`."""
    return float(bounded(log_odds, MAX_LOG_ODDS) / np.log(10))
