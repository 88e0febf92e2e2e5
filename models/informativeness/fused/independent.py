"""Fused models whose outputs do not compete: tags, and a graded score."""

from typing import Any

import numpy as np

from models.informativeness.fused.model import FusedClassifier
from models.weights import Weights, reports_damage, require


class Tagger(FusedClassifier):
    """A score is the log-odds of its tag, which is given from its own threshold up."""

    _reference_labels = 0

    def __init__(self, weights: Weights, vectors: Any) -> None:
        super().__init__(weights, vectors)
        self.thresholds = weights.array("thresholds", len(self.labels), low=0, high=1)


class Scorer(FusedClassifier):
    """The one score is the logit of a place between the training's lowest and highest value."""

    _reference_labels = 0

    @reports_damage()
    def __init__(self, weights: Weights, vectors: Any) -> None:
        super().__init__(weights, vectors)
        require(len(self.labels) == 1, "labels")
        self.low, self.high = weights.array("range", 2, dtype=np.float64, low=-1e18, high=1e18)
