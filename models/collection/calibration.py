"""Turn a text's scores into each candidate's likelihood ratio against a stranger.

A ratio is a weighted sum of the candidate's terms. How much a term is worth depends on the
circumstances, such as the text's length and the number of candidates, so a small network gives the
weights. `models/starters/recipes/collection.py` fits it.
"""

from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import Array, FloatArray
from models.collection.discriminants import Regression
from models.weights import Weights, require

FILE = Path(__file__).with_name("calibration.safetensors")
# How many `Collection.evidence` gives. The first terms can only count for a candidate.
CIRCUMSTANCES = 12
TERMS = 8
RISING_TERMS = 4
_ARRAYS = ("ranges", "hidden", "output", "priors")


@dataclass(frozen=True)
class Evidence:
    circumstances: FloatArray
    # A row for each term, with a value a candidate.
    terms: FloatArray


@dataclass(frozen=True)
class Calibration:
    regression: Regression
    # The least and the most of each circumstance in the fitting. None is extrapolated.
    ranges: FloatArray
    # The layers, each with its bias as the last row.
    hidden: FloatArray
    output: FloatArray
    # An author is named who is this likely among the candidates, as they are against a stranger.
    naming_probability: float
    # Added to that against a stranger, where the verifier's odds count: in a genre that is far
    # from those it knows, they are too high for everyone.
    wariness: float
    # Rows of (words known of each of a few candidates, a stranger's prior probability).
    priors: FloatArray

    def inputs(self, circumstances: FloatArray) -> FloatArray:
        low, high = self.ranges
        return 2 * (np.clip(circumstances, low, high) - low) / (high - low) - 1

    def log_ratios(self, evidence: Evidence) -> FloatArray:
        units = np.tanh(np.append(self.inputs(evidence.circumstances), 1) @ self.hidden)
        weights = np.append(units, 1) @ self.output
        weights[:RISING_TERMS] = np.logaddexp(0, weights[:RISING_TERMS])
        return (weights.astype(np.float32) @ evidence.terms).astype(np.float64)

    def save(self) -> Weights:
        arrays: dict[str, Array] = {name: getattr(self, name) for name in _ARRAYS}
        config = {
            "regression": asdict(self.regression),
            "naming": self.naming_probability,
            "wariness": self.wariness,
        }
        return Weights(arrays, config)

    @classmethod
    def load(cls, weights: Weights) -> "Calibration":
        ranges = weights.array("ranges", 2, CIRCUMSTANCES)
        require((ranges[0] < ranges[1]).all(), "ranges")
        hidden = weights.array("hidden", CIRCUMSTANCES + 1, None)
        output = weights.array("output", hidden.shape[1] + 1, TERMS)
        priors = weights.array("priors", None, 2, low=1e-6)
        require(len(priors) and (priors[:, 1] < 1).all(), "priors")
        regression, naming = Regression(**weights.config["regression"]), weights.config["naming"]
        return cls(
            regression,
            ranges,
            hidden,
            output,
            float(naming),
            float(weights.config["wariness"]),
            priors,
        )


@cache
def shipped_calibration() -> Calibration:
    """Sent candidates use it as it is; a collection keeps a copy."""
    return Calibration.load(Weights.from_bytes(FILE.read_bytes()))
