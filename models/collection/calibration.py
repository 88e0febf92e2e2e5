"""Turn a text's scores into each candidate's likelihood ratio against a stranger.

A ratio is a weighted sum of the candidate's terms. How much a term is worth depends on the
circumstances, such as the text's length and the number of candidates, so a small network gives the
weights. `models/starters/recipes/collection.py` fits it.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path

import numpy as np

from models.arrays import Array, FloatArray
from models.collection.discriminants import Regression
from models.weights import Weights, require

FILE = Path(__file__).with_name("calibration.safetensors")
# How many `Collection.evidence` gives. The first terms can only count for a candidate.
CIRCUMSTANCES = 15
TERMS = 8
RISING_TERMS = 5
_ARRAYS = ("ranges", "hidden", "output")


@dataclass(frozen=True)
class Evidence:
    # A row a text.
    circumstances: FloatArray
    # For each text and term, a value a candidate.
    terms: FloatArray


@dataclass(frozen=True)
class Naming:
    """When the likeliest candidate is named."""

    # A stranger must be less likely than the first limit among up to the first number of
    # candidates, and so on. The last limit is for any more.
    sizes: Sequence[int]
    max_strangers: Sequence[float]
    # A search is as likely as not to miss the author. But whoever gathers a book's worth by each
    # of a short list has a case against them. From the first length of each candidate's texts to
    # the second, a stranger's prior odds fall from even to `case_odds`.
    search_words: float
    case_words: float
    case_odds: float
    # Up to this prior the author is taken to be a candidate, and a smaller lead than half will do.
    case_prior: float = 0.1
    case_lead: float = 0.25

    def least_lead(self, stranger_prior: float) -> float:
        return self.case_lead if stranger_prior <= self.case_prior else 0.5

    def max_stranger(self, candidates: int) -> float:
        return self.max_strangers[bisect_left(self.sizes, candidates)]

    def stranger_prior(self, candidates: int, log_words: float) -> float:
        share = np.interp(log_words, np.log([self.search_words, self.case_words]), (0, 1))
        odds = self.case_odds ** float(share * (candidates <= self.sizes[-1]))
        return odds / (1 + odds)


@dataclass(frozen=True)
class Calibration:
    regression: Regression
    naming: Naming
    # The least and the most of each circumstance in the fitting. None is extrapolated.
    ranges: FloatArray
    # The layers, each with its bias as the last row.
    hidden: FloatArray
    output: FloatArray

    def inputs(self, circumstances: FloatArray) -> FloatArray:
        low, high = self.ranges
        return 2 * (np.clip(circumstances, low, high) - low) / (high - low) - 1

    def log_ratios(self, evidence: Evidence) -> FloatArray:
        units = np.tanh(self.inputs(evidence.circumstances) @ self.hidden[:-1] + self.hidden[-1])
        weights = units @ self.output[:-1] + self.output[-1]
        weights[:, :RISING_TERMS] = np.logaddexp(0, weights[:, :RISING_TERMS])
        ratios = np.einsum("tk,tka->ta", weights.astype(np.float32), evidence.terms)
        return ratios.astype(np.float64)

    def save(self) -> Weights:
        arrays: dict[str, Array] = {name: getattr(self, name) for name in _ARRAYS}
        config = {"regression": asdict(self.regression), "naming": asdict(self.naming)}
        return Weights(arrays, config)

    @classmethod
    def load(cls, weights: Weights) -> "Calibration":
        ranges = weights.array("ranges", 2, CIRCUMSTANCES)
        require((ranges[0] < ranges[1]).all(), "ranges")
        hidden = weights.array("hidden", CIRCUMSTANCES + 1, None)
        output = weights.array("output", hidden.shape[1] + 1, TERMS)
        naming = Naming(**weights.config["naming"])
        require(len(naming.max_strangers) == len(naming.sizes) + 1, "naming")
        require((np.hstack([*asdict(naming).values()]) > 0).all(), "naming")
        return cls(Regression(**weights.config["regression"]), naming, ranges, hidden, output)


@cache
def shipped_calibration() -> Calibration:
    """Sent candidates use it as it is; a collection keeps a copy."""
    return Calibration.load(Weights.from_bytes(FILE.read_bytes()))
