"""The figures that every classifier records, as JSON."""

from collections.abc import Sequence

import numpy as np

from models.arrays import FloatArray, IntArray
from models.task import Metrics

_CALIBRATION_BINS = 10
# A wrong answer given with more than this probability counts in `confident_errors`.
_HIGH_CONFIDENCE = 0.9


def classification_metrics(
    names: Sequence[str],
    truth: IntArray,
    probabilities: FloatArray,
    predicted: IntArray | None = None,
) -> Metrics:
    """Score one or more rows. `truth`, `predicted` and the columns index `names`.

    `predicted` defaults to the likeliest label. -1, or a row of NaN, is no answer and is wrong.
    `confusion[true][predicted]` leaves such rows out.
    """
    count = len(names)
    if predicted is None:
        predicted = np.where(np.isnan(probabilities[:, 0]), -1, probabilities.argmax(axis=1))
    answered, right = predicted >= 0, predicted == truth
    cells = truth[answered] * count + predicted[answered]
    confusion = np.bincount(cells, minlength=count * count).reshape(count, count)
    support = np.bincount(truth, minlength=count)
    hits, chosen = confusion.diagonal(), confusion.sum(axis=0)
    precision, recall = hits / np.maximum(chosen, 1), hits / np.maximum(support, 1)
    f1 = 2 * hits / np.maximum(chosen + support, 1)
    confidence = probabilities[answered, predicted[answered]]
    return {
        "rows": len(truth),
        "accuracy": float(right.mean()),
        "balanced_accuracy": float(recall[support > 0].mean()),
        "macro_f1": float(f1[support > 0].mean()),
        "majority_baseline": float(support.max() / len(truth)),
        "unanswered": int((~answered).sum()),
        "confident_errors": float(
            ((confidence > _HIGH_CONFIDENCE) & ~right[answered]).sum() / len(truth)
        ),
        "labels": {
            name: {
                "precision": float(precision[label]),
                "recall": float(recall[label]),
                "f1": float(f1[label]),
                "rows": int(support[label]),
            }
            for label, name in enumerate(names)
        },
        "confusion": {"labels": list(names), "matrix": confusion.tolist()},
        "calibration": _calibration(confidence, right[answered].astype(np.float64)),
    }


def _calibration(confidence: FloatArray, right: FloatArray) -> Metrics:
    """Give the expected calibration error, and the bins of a reliability diagram."""
    bins = np.minimum(confidence * _CALIBRATION_BINS, _CALIBRATION_BINS - 1).astype(np.int64)
    rows, claimed, hits = (
        np.bincount(bins, part, _CALIBRATION_BINS) for part in (None, confidence, right)
    )
    return {
        "expected_error": float(np.abs(claimed - hits).sum() / max(len(right), 1)),
        "bins": [
            {
                "rows": int(rows[index]),
                "probability": float(claimed[index] / rows[index]),
                "accuracy": float(hits[index] / rows[index]),
            }
            for index in np.flatnonzero(rows)
        ],
    }
