"""Restore whatever `fused` stored."""

from typing import Any

from models.informativeness.classifier import Classifier
from models.informativeness.fused import multilingual
from models.informativeness.fused.independent import Scorer, Tagger
from models.weights import Weights, reports_damage


@reports_damage()
def load(weights: Weights, vectors: Any) -> Classifier:
    loaders = {"label": multilingual.load, "score": Scorer, "labels": Tagger}
    model: Classifier = loaders[weights.config.get("target", "label")](weights, vectors)
    return model
