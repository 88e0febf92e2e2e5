"""Restore whatever `fused` stored."""

from typing import Any

from models.informativeness.classifier import Classifier
from models.informativeness.fused.independent import Scorer, Tagger
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.starter.multilingual import MultilingualClassifier
from models.weights import Weights, reports_damage


@reports_damage()
def load(weights: Weights, vectors: Any) -> Classifier:
    if "parts" in weights.config:
        return MultilingualClassifier(weights, vectors)
    loaders = {"label": FusedClassifier, "score": Scorer, "labels": Tagger}
    model: Classifier = loaders[weights.config.get("target", "label")](weights, vectors)
    return model
