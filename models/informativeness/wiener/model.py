"""`wiener`: the paper's classifiers over its four features, evaluated from arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.errors import InputError
from models.informativeness.classifier import Attributions, stored, stored_labels
from models.informativeness.fused.features import WIENER_NAMES, standardise
from models.weights import Weights
from models.wiener.features import paper_features

NEIGHBOURS = 5
_WIDTH = len(WIENER_NAMES)
# Normal tails are far too thin to trust.
_MOST_LOG_ODDS = 8

# Standardised features -> a score for each label.
DecisionFunction = Callable[[FloatArray], FloatArray]


class WienerClassifier:
    seconds_per_character = 2e-6

    def __init__(self, weights: Weights, vectors: Any) -> None:
        self.labels, self.weights, self.vectors = stored_labels(weights), weights, vectors
        self.rule = load_decision_function(weights, len(self.labels))
        self.centre, self.scale = (stored(weights, name, _WIDTH) for name in ("centre", "scale"))
        self.slope, self.bias = (
            stored(weights, "slope", 1),
            stored(weights, "bias", len(self.labels)),
        )

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        return self.slope * self.rule(self._features(texts, language)) + self.bias

    def effects(self, text: str, language: str | None, label: int, rival: int) -> Attributions:
        """A feature's effect is what is lost when it takes its usual value."""
        features = self._features([text], language)
        scores = self.slope * self.rule(np.vstack((features, features * (1 - np.eye(_WIDTH)))))
        odds = (scores[:, label] - scores[:, rival]).tolist()
        effects = {
            f"{name} ({'high' if value > 0 else 'low'})": odds[0] - without
            for name, value, without in zip(WIENER_NAMES, features[0], odds[1:], strict=True)
        }
        return Attributions(np.zeros(len(text)), effects)

    def refusal(self, text: str, language: str | None = None) -> str:
        return "The model gives no finite value for this text."

    def save(self) -> Weights:
        return self.weights

    def _features(self, texts: Sequence[str], language: str | None) -> FloatArray:
        features = paper_features(texts, self.vectors, [language] * len(texts))
        standardise(features, self.centre, self.scale)
        return features


def load_decision_function(weights: Weights, count: int) -> DecisionFunction:
    rule = _RULES.get(str(weights.config.get("classifier")))
    if rule is None:
        raise InputError(f"These weights name none of the classifiers {', '.join(_RULES)}.")
    return rule(weights, count)


def _normal(weights: Weights, count: int) -> DecisionFunction:
    means, offsets = stored(weights, "means", count, _WIDTH), stored(weights, "offsets", count)
    whiteners = stored(weights, "whiteners", count, _WIDTH, _WIDTH)

    def log_odds(features: FloatArray) -> FloatArray:
        whitened = np.einsum("nkd,kde->nke", features[:, None] - means, whiteners)
        densities = offsets - (whitened**2).sum(axis=2) / 2
        return np.maximum(densities - densities.max(axis=1, keepdims=True), -_MOST_LOG_ODDS)

    return log_odds


def _support_vectors(weights: Weights, count: int) -> DecisionFunction:
    points, gamma = stored(weights, "points", None, _WIDTH), abs(stored(weights, "gamma", 1))
    duals, offsets = stored(weights, "duals", count, len(points)), stored(weights, "offsets", count)
    return lambda features: np.array(
        [duals @ np.exp(-gamma * ((points - row) ** 2).sum(axis=1)) + offsets for row in features]
    )


def _neighbours(weights: Weights, count: int) -> DecisionFunction:
    points = stored(weights, "points", None, _WIDTH)
    votes = stored(weights, "votes", len(points), count)

    def shares(row: FloatArray) -> FloatArray:
        nearest = ((points - row) ** 2).sum(axis=1).argsort(kind="stable")[:NEIGHBOURS]
        return votes[nearest].sum(axis=0) / NEIGHBOURS

    return lambda features: np.array([shares(row) for row in features])


def _trees(weights: Weights, count: int) -> DecisionFunction:
    """A leaf is its own child on both sides; other nodes precede their children."""
    thresholds = stored(weights, "thresholds", None)
    size = len(thresholds)
    votes = stored(weights, "votes", size, count)
    roots = stored(weights, "roots", None).astype(np.int64)
    columns = stored(weights, "columns", size).astype(np.int64)
    children = stored(weights, "children", size, 2).astype(np.int64)
    if not (
        len(roots)
        and ((roots >= 0) & (roots < size)).all()
        and ((columns >= 0) & (columns < _WIDTH)).all()
        and ((children >= np.arange(size)[:, None]) & (children < size)).all()
    ):
        raise InputError("These weights are damaged: their trees point outside themselves.")

    def shares(features: FloatArray) -> FloatArray:
        # scikit-learn compares in float32.
        features, nodes = features.astype(np.float32), np.tile(roots, (len(features), 1))
        while True:
            right = np.take_along_axis(features, columns[nodes], axis=1) > thresholds[nodes]
            nodes, parents = children[nodes, right.astype(np.int64)], nodes
            if (nodes == parents).all():
                return votes[nodes].mean(axis=1, dtype=np.float64)

    return shares


_RULES = {
    "bayes": _normal,
    "svm": _support_vectors,
    "knn": _neighbours,
    "tree": _trees,
    "qda": _normal,
    "forest": _trees,
}
