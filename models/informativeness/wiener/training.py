"""Fit one of the paper's six classifiers, and test it on repeated 2:1 splits as the paper does."""

from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.evaluation import record_metrics
from models.informativeness.examples import Examples, read_examples, reading_order, row_weights
from models.informativeness.options import WienerOptions
from models.informativeness.standardisation import centre_and_scale, standardise
from models.informativeness.wiener.model import WienerClassifier, load_decision_function
from models.task import Rows
from models.training.calibration import calibrate, softmax
from models.training.run import Run
from models.training.splits import hold_out
from models.weights import Weights
from models.wiener.features import paper_features

# Four features learn nothing from more rows, and the SVM's time is quadratic in them.
_MAX_ROWS = 6000
_CHUNK_ROWS = 100
_MIN_VARIANCE = 1e-4
_MAX_LEAVES = 500


def train(rows: Rows, options: WienerOptions, run: Run) -> WienerClassifier:
    examples = read_examples(rows, options)
    order, essential = reading_order(examples, options.seed)
    order, parts, reserve = order[:_MAX_ROWS], [], max(run.seconds_left / 2, 0)
    for start in range(0, len(order), _CHUNK_ROWS):
        texts = [examples.texts[row] for row in order[start : start + _CHUNK_ROWS]]
        parts.append(paper_features(texts, run.vectors))
        run.report(0.5 * start / len(order))
        if run.seconds_left < reserve and start + _CHUNK_ROWS >= essential:
            break
    features = np.vstack(parts)
    return fit_wiener(examples.take(order[: len(features)]), features, options, run)


def fit_wiener(
    examples: Examples, features: FloatArray, options: WienerOptions, run: Run
) -> WienerClassifier:
    labels, count, features = examples.labels, len(examples.names), features.copy()
    centre, scale = centre_and_scale(features)
    standardise(features, centre, scale)
    # Each row's score from the first split that held it out.
    scores, accuracies = np.full((len(labels), count), np.nan), []
    for repeat in range(options.repeats):
        held = hold_out(labels, examples.units, 1 / 3, options.seed + repeat)
        weights = fit_decision_function(features[~held], labels[~held], count, options)
        found = load_decision_function(weights, count)(features[held])
        accuracies.append(np.mean(found.argmax(axis=1) == labels[held]))
        scores[held] = np.where(np.isnan(scores[held]), found, scores[held])
        run.report(0.5 + 0.45 * (repeat + 1) / options.repeats)
        if run.expired:
            break
    tested = np.flatnonzero(~np.isnan(scores[:, 0]))
    scores, truth = scores[tested], labels[tested]
    slope, bias = calibrate(scores, truth, row_weights(truth, options.balance))

    weights = fit_decision_function(features, labels, count, options)
    arrays = weights.arrays | {
        "centre": centre,
        "scale": scale,
        "slope": np.array([slope]),
        "bias": bias,
    }
    model = WienerClassifier(
        Weights(arrays, weights.config | {"labels": examples.names, "cleaning": examples.cleaning}),
        run.vectors,
    )
    record_metrics(model, examples, tested, softmax(slope * scores + bias), run)
    run.metrics["repeated_splits"] = {
        "repeats": len(accuracies),
        "mean_accuracy": float(np.mean(accuracies)),
        "deviation": float(np.std(accuracies)),
    }
    return model


def fit_decision_function(
    features: FloatArray, labels: IntArray, count: int, options: WienerOptions
) -> Weights:
    """A label may be missing from the rows, where its groups all went to the other side."""
    weights, name = row_weights(labels, options.balance), options.classifier
    if name in ("bayes", "qda"):
        arrays = _gaussians(features, labels, np.bincount(labels, weights, count), name == "bayes")
    elif name == "svm":
        arrays = _support_vectors(features, labels, weights, count)
    elif name == "knn":
        arrays = {"points": features, "votes": np.eye(count, dtype=np.uint8)[labels]}
    else:
        estimator = DecisionTreeClassifier if name == "tree" else RandomForestClassifier
        model = estimator(random_state=options.seed, max_leaf_nodes=_MAX_LEAVES)
        arrays = _flatten(model.fit(features, labels, weights), count)
    return Weights(arrays, {"classifier": name})


def _gaussians(
    features: FloatArray, labels: IntArray, shares: Array, naive: bool
) -> dict[str, Array]:
    """scikit-learn's QDA refuses a constant feature, which all headlines have."""
    groups = [
        features[labels == label] if share else features for label, share in enumerate(shares)
    ]
    covariances = np.array([np.cov(group.T, bias=naive or len(group) < 2) for group in groups])
    identity = np.eye(features.shape[1])
    values, axes = np.linalg.eigh(
        covariances * (identity if naive else 1) + _MIN_VARIANCE * identity
    )
    return {
        "means": np.array([group.mean(axis=0) for group in groups]),
        "whiteners": axes / np.sqrt(values)[:, None],
        "offsets": np.log(shares + 1e-9) - np.log(values).sum(axis=1) / 2,
    }


def _support_vectors(
    features: FloatArray, labels: IntArray, weights: FloatArray, count: int
) -> dict[str, Array]:
    gamma = 1 / features.shape[1]
    duals, offsets = np.zeros((count, len(labels))), np.zeros(count)
    for label in range(count) if count > 2 else [1]:
        own = labels == label
        if own.all() or not own.any():
            offsets[label] = 1 if own.any() else -1
            continue
        model = SVC(gamma=gamma).fit(features, own, weights)
        duals[label, model.support_], offsets[label] = model.dual_coef_[0], model.intercept_[0]
    used = duals.any(axis=0)
    return {
        "points": features[used],
        "duals": duals[:, used],
        "offsets": offsets,
        "gamma": np.array([gamma]),
    }


def _flatten(model: Any, count: int) -> dict[str, Array]:
    trees = [estimator.tree_ for estimator in getattr(model, "estimators_", [model])]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum(sizes) - sizes
    children = np.vstack([np.c_[tree.children_left, tree.children_right] for tree in trees])
    nodes = np.arange(len(children))[:, None]
    votes = np.zeros((len(children), count), np.float32)
    votes[:, model.classes_] = np.vstack([tree.value[:, 0] for tree in trees])
    return {
        "roots": roots,
        "children": np.where(children < 0, nodes, children + np.repeat(roots, sizes)[:, None]),
        "columns": np.concatenate([np.maximum(tree.feature, 0) for tree in trees]),
        "thresholds": np.concatenate([tree.threshold for tree in trees]),
        "votes": votes,
    }
