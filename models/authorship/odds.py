"""Put a pair's scores on a common scale, by a line for each length of text."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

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

    def of(self, scores: Sequence[Array] | Array, words: Array) -> FloatArray:
        place = np.interp(np.log(words), np.log(self.rows[:, 0]), np.arange(len(self.rows)))
        below, lines = place.astype(np.int64), self.rows[:, 1:]
        above, share = np.minimum(below + 1, len(lines) - 1), (place - below)[..., None]
        lines = (1 - share) * lines[below] + share * lines[above]
        return lines[..., -1] + np.einsum("...k,k...->...", lines[..., :-1], np.asarray(scores))


@dataclass(frozen=True)
class Odds:
    """Lines for texts of any genre, and others for each genre that a model was trained on."""

    general: Lines
    by_genre: Mapping[str, Lines] = field(default_factory=dict)

    def lines(self, genre: str) -> Lines:
        return self.by_genre.get(genre, self.general)


def mixed(log_odds: FloatArray, weights: FloatArray) -> FloatArray:
    """Give the log-odds of the weighted mean of probabilities, along the first axis."""
    with np.errstate(divide="ignore"):
        priors = np.log(weights)
    one, two = (np.logaddexp.reduce(priors - np.logaddexp(0, x)) for x in (-log_odds, log_odds))
    return one - two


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
