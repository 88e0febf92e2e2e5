"""Turn a text's scores into a ranking, and into the odds of the candidates against a stranger.

A candidate's log-probability is a weighted sum of their terms. How much a term is worth depends on
the circumstances, such as the text's length and the number of candidates, so a small network gives
the weights. It also gives the line from the candidates' mean likelihood to the odds.
`models/starters/recipes/collection.py` fits it.
"""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.authorship.odds import MAX_LOG_ODDS
from models.collection.discriminants import Regression
from models.weights import Weights, require

FILE = Path(__file__).with_name("calibration.safetensors")
# How many `Collection.evidence` gives.
CIRCUMSTANCES = 22
TERMS = 4
# The network gives the line's slope, the terms' weights and the line's intercept. All but the last
# are positive, so that a higher score never counts against a candidate.
OUTPUTS = TERMS + 2
_ARRAYS = ("ranges", "hidden", "output")


@dataclass(frozen=True)
class Evidence:
    # A row a text.
    circumstances: FloatArray
    # For each text and term, a value a candidate.
    terms: FloatArray
    # Who scores highest on each. The circumstances describe that candidate.
    leaders: IntArray
    # How varied each text is, as a share of what is usual among the candidates.
    variety: FloatArray


@dataclass(frozen=True)
class Naming:
    """When the likeliest candidate is named."""

    # Their probability, with a stranger's taken off, must be over this.
    least_probability: float
    # A less varied text is a list or a repetition, and would go to whoever lacks most features.
    least_variety: float


@dataclass(frozen=True)
class Calibration:
    regression: Regression
    naming: Naming
    # The least and the most of each circumstance in the fitting. None is extrapolated.
    ranges: FloatArray
    # The layers, each with its bias as the last row. The second reads the inputs too.
    hidden: FloatArray
    output: FloatArray

    def inputs(self, circumstances: FloatArray) -> FloatArray:
        low, high = self.ranges
        return 2 * (np.clip(circumstances, low, high) - low) / (high - low) - 1

    def weigh(self, evidence: Evidence) -> tuple[FloatArray, FloatArray]:
        """Give candidates' log-probabilities, and their log-likelihood ratio to a stranger."""
        inputs = self.inputs(evidence.circumstances)
        units = np.tanh(inputs @ self.hidden[:-1] + self.hidden[-1])
        found = np.hstack([units, inputs]) @ self.output[:-1] + self.output[-1]
        found[:, :-1] = np.logaddexp(0, found[:, :-1])
        slopes, weights, intercepts = found[:, 0], found[:, 1:-1].astype(np.float32), found[:, -1]
        logits = np.einsum("tk,tka->ta", weights, evidence.terms).astype(np.float64)
        highest = logits.max(axis=1, keepdims=True)
        totals = highest + np.log(np.exp(logits - highest).sum(axis=1, keepdims=True))
        # The circumstances describe the cohort. Twice as many authors halve each one's prior.
        count = logits.shape[1]
        described = min(count, self.regression.cohort_authors)
        ratios = slopes * (totals[:, 0] - np.log(described)) + intercepts
        ratios -= np.log(count / described)
        ratios[evidence.variety < self.naming.least_variety] = -2 * MAX_LOG_ODDS
        return logits - totals, ratios

    def save(self) -> Weights:
        arrays: dict[str, Array] = {name: getattr(self, name) for name in _ARRAYS}
        config = {"regression": asdict(self.regression), "naming": asdict(self.naming)}
        return Weights(arrays, config)

    @classmethod
    def load(cls, weights: Weights) -> "Calibration":
        ranges = weights.array("ranges", 2, CIRCUMSTANCES)
        require((ranges[0] < ranges[1]).all(), "ranges")
        hidden = weights.array("hidden", CIRCUMSTANCES + 1, None)
        output = weights.array("output", hidden.shape[1] + CIRCUMSTANCES + 1, OUTPUTS)
        regression = Regression(**weights.config["regression"])
        require(all(0 < value < 1e6 for value in asdict(regression).values()), "regression")
        require(max(regression.variance_power, regression.phrasing_power) <= 1, "regression")
        naming = Naming(**weights.config["naming"])
        require(all(0 < share < 1 for share in asdict(naming).values()), "naming")
        return cls(regression, naming, ranges, hidden, output)


@cache
def shipped_calibration() -> Calibration:
    """Sent candidates use it as it is; a collection keeps a copy."""
    return Calibration.load(Weights.from_bytes(FILE.read_bytes()))
