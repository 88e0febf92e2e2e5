"""A network of one hidden layer that gives a candidate's log odds against the word as typed."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.vocabulary.evidence import FEATURES
from models.weights import Weights

# Fitted by the starters' recipe over vocabularies of many sizes and four languages.
GENERAL_RANKER = Path(__file__).with_name("ranker.safetensors")
_MAX_LOG_ODDS = 30


@cache
def general_ranker() -> dict[str, Array]:
    return Weights.from_bytes(GENERAL_RANKER.read_bytes()).arrays


class Ranker:
    def __init__(self, weights: Weights) -> None:
        if "ranker_hidden" not in weights.arrays:
            weights = Weights(general_ranker())
        limits: dict[str, Any] = {"dtype": np.float64, "low": -1e6, "high": 1e6}
        self._hidden = weights.array("ranker_hidden", FEATURES, None, **limits)
        self._bias = weights.array("ranker_bias", self._hidden.shape[1], **limits)
        self._output = weights.array("ranker_output", len(self._bias), **limits)

    def probabilities(self, features: FloatArray, tokens: IntArray) -> FloatArray:
        """Give each candidate's probability among its token's. The rest is the typed word's."""
        hidden = features @ self._hidden
        hidden += self._bias
        log_odds = np.maximum(hidden, 0, out=hidden) @ self._output
        odds = np.exp(log_odds.clip(-_MAX_LOG_ODDS, _MAX_LOG_ODDS))
        return odds / (1 + np.bincount(tokens, odds))[tokens]
