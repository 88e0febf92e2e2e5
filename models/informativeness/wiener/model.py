"""`wiener`: the paper's classifiers over its four features, evaluated from arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.informativeness.classifier import Attributions, stored_labels
from models.informativeness.cleaning import stored_cleaning
from models.informativeness.standardisation import standardise
from models.weights import Weights, reports_damage, require
from models.wiener.features import paper_features

WIENER_NAMES = ("sentence_wiener", "sentence_detour", "word_wiener", "word_mst_wiener")
NEIGHBOURS = 5
_WIDTH = len(WIENER_NAMES)
# Gaussian densities fall too fast in the tails, which would make outliers certain.
_MAX_LOG_ODDS = 8
# The SVM and k-NN compare each text with thousands of stored points.
_BLOCK_ROWS = 128

# Standardised features -> a score for each label.
DecisionFunction = Callable[[FloatArray], FloatArray]


class WienerClassifier:
    seconds_per_character = 2e-6

    @reports_damage()
    def __init__(self, weights: Weights, vectors: Any) -> None:
        self.labels, self.weights, self.vectors = stored_labels(weights), weights, vectors
        self.cleaning = stored_cleaning(weights)
        self.decision_function = load_decision_function(weights, len(self.labels))
        self.centre = weights.array("centre", _WIDTH)
        self.scale = weights.array("scale", _WIDTH)
        self.slope = weights.array("slope", 1)
        self.bias = weights.array("bias", len(self.labels))

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        features, scores = self._features(texts, language), []
        for start in range(0, len(texts), _BLOCK_ROWS):
            cancellation_point()
            scores.append(self.decision_function(features[start : start + _BLOCK_ROWS]))
        return self.slope * np.vstack(scores) + self.bias

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        """By ablation: a feature's effect is what is lost when it is set to its mean."""
        features = self._features([text], language)
        scores = self.slope * self.decision_function(
            np.vstack((features, features * (1 - np.eye(_WIDTH))))
        )
        odds = (scores[:, label] - scores[:, runner_up]).tolist()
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
    return _LOADERS[weights.config["classifier"]](weights, count)


def _gaussians(weights: Weights, count: int) -> DecisionFunction:
    means, offsets = weights.array("means", count, _WIDTH), weights.array("offsets", count)
    whiteners = weights.array("whiteners", count, _WIDTH, _WIDTH)

    def log_odds(features: FloatArray) -> FloatArray:
        whitened = np.einsum("nkd,kde->nke", features[:, None] - means, whiteners)
        densities = offsets - (whitened**2).sum(axis=2) / 2
        return np.maximum(densities - densities.max(axis=1, keepdims=True), -_MAX_LOG_ODDS)

    return log_odds


def _support_vectors(weights: Weights, count: int) -> DecisionFunction:
    points, gamma = weights.array("points", None, _WIDTH), abs(weights.array("gamma", 1))
    duals, offsets = weights.array("duals", count, len(points)), weights.array("offsets", count)
    return lambda features: np.array(
        [duals @ np.exp(-gamma * ((points - row) ** 2).sum(axis=1)) + offsets for row in features]
    )


def _neighbours(weights: Weights, count: int) -> DecisionFunction:
    points = weights.array("points", None, _WIDTH)
    votes = weights.array("votes", len(points), count)

    def shares(row: FloatArray) -> FloatArray:
        nearest = ((points - row) ** 2).sum(axis=1).argsort(kind="stable")[:NEIGHBOURS]
        return votes[nearest].sum(axis=0) / NEIGHBOURS

    return lambda features: np.array([shares(row) for row in features])


def _trees(weights: Weights, count: int) -> DecisionFunction:
    """A leaf is its own child on both sides; other nodes precede their children."""
    thresholds = weights.array("thresholds", None)
    size = len(thresholds)
    votes = weights.array("votes", size, count)
    roots = weights.array("roots", None, dtype=np.int64, low=0, high=size - 1)
    columns = weights.array("columns", size, dtype=np.int64, low=0, high=_WIDTH - 1)
    children = weights.array("children", size, 2, dtype=np.int64, high=size - 1)
    require(len(roots), "roots")
    require((children >= np.arange(size)[:, None]).all(), "children")

    def shares(features: FloatArray) -> FloatArray:
        # scikit-learn compares in float32.
        features, nodes = features.astype(np.float32), np.tile(roots, (len(features), 1))
        while True:
            right = np.take_along_axis(features, columns[nodes], axis=1) > thresholds[nodes]
            nodes, parents = children[nodes, right.astype(np.int64)], nodes
            if (nodes == parents).all():
                return votes[nodes].mean(axis=1, dtype=np.float64)

    return shares


_LOADERS = {
    "bayes": _gaussians,
    "svm": _support_vectors,
    "knn": _neighbours,
    "tree": _trees,
    "qda": _gaussians,
    "forest": _trees,
}
