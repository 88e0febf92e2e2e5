"""Turn scores into probabilities that held-out rows bear out."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point

# Keeps the optimum unique: softmax is unchanged by a constant added to every bias.
_L2_PENALTY = 1e-3


def softmax(scores: FloatArray) -> FloatArray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def balancing_weights(labels: IntArray) -> FloatArray:
    """Weigh the rows so that every label counts the same; the weights average one."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def calibrate(
    scores: FloatArray, labels: IntArray, weights: FloatArray | None = None
) -> tuple[float, FloatArray]:
    """Fit `softmax(scale * scores + bias)` to rows that the scores' model did not see.

    `scores` has a column for each label; for one score `s` of two labels, pass `[0, s]`.
    """
    # Imported here, so that a process that only needs `softmax` starts without it.
    from scipy.optimize import minimize

    rows, count = scores.shape
    weights = np.ones(rows) if weights is None else weights
    scores = scores.astype(np.float64) - scores.mean(axis=1, keepdims=True)
    deviation = scores.std() or 1.0
    scores /= deviation
    # Platt's targets: n rows of a label justify no more certainty than (n + 1) / (n + 2).
    smoothing = 1 / (np.bincount(labels)[labels] + 2)
    targets = np.repeat(smoothing[:, None] / (count - 1), count, axis=1)
    targets[np.arange(rows), labels] = 1 - smoothing

    def loss_and_gradient(parameters: FloatArray) -> tuple[float, FloatArray]:
        cancellation_point()
        predicted = softmax(parameters[0] * scores + parameters[1:])
        cross_entropy = -weights @ (targets * np.log(predicted + 1e-300)).sum(axis=1)
        errors = weights[:, None] * (predicted - targets)
        gradient = np.append((errors * scores).sum(), errors.sum(axis=0))
        decay = _L2_PENALTY * parameters
        return cross_entropy + decay @ parameters / 2, gradient + decay

    fitted = minimize(
        loss_and_gradient, np.zeros(count + 1), jac=True, method="L-BFGS-B", tol=1e-12
    )
    scale, bias = fitted.x[0], fitted.x[1:]
    if scale < 0:
        # Scores that are worse than chance are noise: answer with the labels' shares.
        return 0.0, np.log(weights @ targets / weights.sum())
    return float(scale / deviation), bias
