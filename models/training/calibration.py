"""Turn scores into probabilities that held-out rows bear out."""

import numpy as np

from models.arrays import FloatArray, IntArray

_PENALTY = 1e-3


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
    rows, count = scores.shape
    weights = np.ones(rows) if weights is None else weights
    scores = scores.astype(np.float64) - scores.mean(axis=1, keepdims=True)
    spread = scores.std() or 1.0
    scores /= spread
    # Platt's targets: n rows of a label justify no more certainty than (n + 1) / (n + 2).
    doubt = 1 / (np.bincount(labels)[labels] + 2)
    targets = np.repeat(doubt[:, None] / (count - 1), count, axis=1)
    targets[np.arange(rows), labels] = 1 - doubt

    def loss(point: FloatArray) -> float:
        chances = softmax(point[0] * scores + point[1:])
        return -weights @ (targets * np.log(chances + 1e-300)).sum(1) + _PENALTY * point @ point / 2

    point = np.zeros(count + 1)
    for _ in range(50):
        chances = softmax(point[0] * scores + point[1:])
        weighted, errors = weights[:, None] * chances, weights[:, None] * (chances - targets)
        centred = scores - (chances * scores).sum(axis=1, keepdims=True)
        gradient = np.append((errors * scores).sum(), errors.sum(axis=0)) + _PENALTY * point
        hessian = _PENALTY * np.eye(count + 1)
        hessian[0, 0] += (weighted * centred**2).sum()
        hessian[0, 1:] = hessian[1:, 0] = (weighted * centred).sum(axis=0)
        hessian[1:, 1:] += np.diag(weighted.sum(axis=0)) - weighted.T @ chances
        step, before = np.linalg.solve(hessian, gradient), loss(point)
        while loss(point - step) > before and np.abs(step).max() > 1e-6:
            step /= 2
        point -= step
        if np.abs(step).max() <= 1e-5:
            break
    if point[0] < 0:
        # Scores that are worse than chance are noise: answer with the labels' shares.
        return 0.0, np.log(weights @ targets / weights.sum())
    return float(point[0] / spread), point[1:]
