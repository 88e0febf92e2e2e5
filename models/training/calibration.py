"""Turn scores into probabilities that held-out rows bear out."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.cancellation import cancellation_point

# Keeps the optimum unique: softmax is unchanged by a constant added to every bias.
_L2_PENALTY = 1e-3
_MAX_NEWTON_STEPS = 50
# The fall in loss, for each row, that is not worth another step.
_TOLERANCE = 1e-9


def softmax(scores: FloatArray) -> FloatArray:
    raised = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return raised / raised.sum(axis=-1, keepdims=True)


def sigmoid(scores: FloatArray) -> FloatArray:
    return 1 / (1 + np.exp(-scores.clip(-700, 700)))


def balancing_weights(labels: IntArray) -> FloatArray:
    """Weigh the rows so that every label counts the same; the weights average one."""
    counts = np.bincount(labels)
    return len(labels) / (np.count_nonzero(counts) * counts[labels])


def calibrate(
    scores: FloatArray,
    labels: IntArray,
    weights: FloatArray | None = None,
    min_scale: float = 0,
) -> tuple[float, FloatArray]:
    """Fit `softmax(scale * scores + bias)` to rows that the scores' model did not see.

    `scores` has a column for each label; for one score `s` of two labels, pass `[0, s]`. Scores
    that are worse than chance are noise: they get `min_scale`, and the labels' shares as bias.
    """
    rows, count = scores.shape
    # Platt's targets: n rows of a label justify no more certainty than (n + 1) / (n + 2).
    smoothing = 1 / (np.bincount(labels)[labels] + 2)
    targets = np.repeat(smoothing[:, None] / (count - 1), count, axis=1)
    targets[np.arange(rows), labels] = 1 - smoothing
    weights = np.ones(rows) if weights is None else weights
    return _fit_softmax(scores, targets, weights, min_scale)


def calibrate_shares(
    scores: FloatArray, shares: FloatArray, min_scale: float = 0
) -> tuple[FloatArray, FloatArray]:
    """Fit `sigmoid(scale * score + bias)` to each column's shares, from 0 to 1, or its booleans."""
    scales, biases, rows = np.zeros(scores.shape[1]), np.zeros(scores.shape[1]), len(scores)
    for column, (own, wanted) in enumerate(zip(scores.T, shares.T, strict=True)):
        if wanted.dtype == np.bool_:
            wanted = np.where(wanted, 1 - 1 / (wanted.sum() + 2), 1 / ((~wanted).sum() + 2))
        # Labels along the first axis in memory, which makes sums over two of them quick.
        pairs, targets = np.array([np.zeros(rows), own]).T, np.array([1 - wanted, wanted]).T
        scales[column], bias = _fit_softmax(pairs, targets, np.ones(rows), min_scale)
        biases[column] = bias[1] - bias[0]
    return scales, biases


def _fit_softmax(
    scores: FloatArray, targets: FloatArray, weights: FloatArray, min_scale: float
) -> tuple[float, FloatArray]:
    """Minimise the cross-entropy by Newton's method, halving a step that overshoots."""
    scores = scores.astype(np.float64) - scores.mean(axis=1, keepdims=True)
    deviation = scores.std() or 1.0
    scores /= deviation
    # The parameters are the scale and then the biases. The loss is linear in these sums.
    observed = np.append(weights @ np.einsum("rl,rl->r", targets, scores), weights @ targets)
    penalties = np.full(len(observed), _L2_PENALTY)

    def loss_at(parameters: FloatArray) -> tuple[float, FloatArray]:
        cancellation_point()
        raised = parameters[0] * scores
        raised += parameters[1:]
        peaks = raised.max(axis=1, keepdims=True)
        totals = np.exp(np.subtract(raised, peaks, out=raised), out=raised).sum(axis=1)
        raised /= totals[:, None]
        loss = weights @ (np.log(totals) + peaks[:, 0]) - observed @ parameters
        return loss + penalties @ parameters**2 / 2, raised

    def minimise(parameters: FloatArray, free: slice) -> FloatArray:
        loss, predicted = loss_at(parameters)
        for _ in range(_MAX_NEWTON_STEPS):
            expected, hessian = _moments(scores, predicted, weights)
            gradient = expected - observed + penalties * parameters
            step = np.zeros_like(parameters)
            step[free] = np.linalg.solve((hessian + np.diag(penalties))[free, free], gradient[free])
            while gradient @ step > _TOLERANCE * len(scores):
                if (tried := loss_at(parameters - step))[0] < loss:
                    break
                step /= 2
            else:
                break
            parameters, (loss, predicted) = parameters - step, tried
        return parameters

    fitted = minimise(np.append(1.0, np.zeros(scores.shape[1])), slice(None))
    if fitted[0] < min_scale * deviation:
        fitted[0] = min_scale * deviation
        fitted = minimise(fitted, slice(1, None))
    return float(fitted[0] / deviation), fitted[1:]


def _moments(
    scores: FloatArray, predicted: FloatArray, weights: FloatArray
) -> tuple[FloatArray, FloatArray]:
    """Sum over the rows the mean and covariance of the drawn label's score and its indicator."""
    products = predicted * scores
    means = np.column_stack((products.sum(axis=1), predicted))
    expected = weights @ means
    second = np.diag(expected)
    second[0, 0] = weights @ np.einsum("rl,rl->r", products, scores)
    second[0, 1:] = second[1:, 0] = weights @ products
    means *= np.sqrt(weights)[:, None]
    return expected, second - means.T @ means
