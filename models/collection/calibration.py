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
from models.collection.discriminants import Regression
from models.weights import Weights, require

FILE = Path(__file__).with_name("calibration.safetensors")
# How many `Collection.evidence` gives.
CIRCUMSTANCES = 19
TERMS = 5
# The network gives the line's slope, the terms' weights and the line's intercept. The first few
# are positive, so that a higher score never counts against a candidate.
OUTPUTS = TERMS + 2
POSITIVE_OUTPUTS = 4
_ARRAYS = ("ranges", "hidden", "output")


@dataclass(frozen=True)
class Evidence:
    # A row a text.
    circumstances: FloatArray
    # For each text and term, a value a candidate.
    terms: FloatArray
    # Whether each is more like its likeliest author than a few candidates are like one another.
    is_kindred: Array


@dataclass(frozen=True)
class Naming:
    """When the likeliest candidate is named."""

    # Their probability, with a stranger's taken off, must be over this.
    least_probability: float
    # A search is as likely as not to miss the author. But whoever gathers a book's worth by each
    # of a few candidates has a case against them, and for a kindred text the prior is lower.
    case_candidates: int
    case_words: int
    case_prior: float

    def stranger_priors(self, words: IntArray, evidence: Evidence) -> FloatArray:
        is_case = len(words) <= self.case_candidates and np.median(words) >= self.case_words
        return np.where(evidence.is_kindred & is_case, self.case_prior, 0.5)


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
        found[:, :POSITIVE_OUTPUTS] = np.logaddexp(0, found[:, :POSITIVE_OUTPUTS])
        slopes, weights, intercepts = found[:, 0], found[:, 1:-1].astype(np.float32), found[:, -1]
        logits = np.einsum("tk,tka->ta", weights, evidence.terms).astype(np.float64)
        highest = logits.max(axis=1, keepdims=True)
        totals = highest + np.log(np.exp(logits - highest).sum(axis=1, keepdims=True))
        # The circumstances describe the cohort. Twice as many authors halve each one's prior.
        count = logits.shape[1]
        described = min(count, self.regression.cohort_authors)
        ratios = slopes * (totals[:, 0] - np.log(described)) + intercepts
        return logits - totals, ratios - np.log(count / described)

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
        naming = Naming(**weights.config["naming"])
        chances = naming.least_probability, naming.case_prior
        require(all(0 < chance < 1 for chance in chances), "naming")
        require(min(naming.case_candidates, naming.case_words) > 0, "naming")
        return cls(Regression(**weights.config["regression"]), naming, ranges, hidden, output)


@cache
def shipped_calibration() -> Calibration:
    """Sent candidates use it as it is; a collection keeps a copy."""
    return Calibration.load(Weights.from_bytes(FILE.read_bytes()))
