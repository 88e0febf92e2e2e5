"""The figures that models of labels, tags and scores record, as JSON."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.task import Metrics

_CALIBRATION_BINS = 10
# A wrong answer given with more than this probability counts in `confident_errors`.
_HIGH_CONFIDENCE = 0.9
_NEAR_BEST_F1 = 0.98
# A tag is learned when its rows rank this many standard errors above chance.
_MIN_RANK_Z_SCORE = 2
_THRESHOLDS = (0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99)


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
    recall, f1, labels = _by_label(names, confusion.diagonal(), confusion.sum(axis=0), support)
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
        "labels": labels,
        "confusion": {"labels": list(names), "matrix": confusion.tolist()},
        "calibration": _calibration(confidence, right[answered].astype(np.float64)),
    }


def tag_metrics(
    names: Sequence[str], truth: Array, probabilities: FloatArray, thresholds: FloatArray
) -> Metrics:
    """`truth` and `probabilities` have a column a tag. A row of NaN gives no tag."""
    given = probabilities >= thresholds
    hits, chosen, support = ((given & truth).sum(axis=0), given.sum(axis=0), truth.sum(axis=0))
    _, f1, labels = _by_label(names, hits, chosen, support)
    for figures, threshold in zip(labels.values(), thresholds.tolist(), strict=True):
        figures["threshold"] = threshold
    return {
        "rows": len(truth),
        "macro_f1": float(f1[support > 0].sum() / max(np.count_nonzero(support), 1)),
        "micro_f1": float(2 * hits.sum() / max(chosen.sum() + support.sum(), 1)),
        "exact_match": float((given == truth).all(axis=1).mean()),
        "unanswered": int(np.isnan(probabilities[:, 0]).sum()),
        "labels": labels,
    }


def regression_metrics(truth: FloatArray, scores: FloatArray) -> Metrics:
    """NaN is no answer, and counts as the mean of `truth`."""
    answers = np.where(np.isnan(scores), truth.mean(), scores)
    squared = float(np.mean((answers - truth) ** 2))
    # Rounding leaves equal numbers a variance of 1e-34 or so.
    variance = float(truth.var()) if np.ptp(truth) else 0.0
    varies = variance > 0 and np.ptp(answers) > 0 and answers.var() > 0
    return {
        "rows": len(truth),
        "mean_squared_error": squared,
        "mean_absolute_error": float(np.abs(answers - truth).mean()),
        "baseline_squared_error": variance,
        "r2": 1 - squared / variance if variance else None,
        "correlation": float(np.corrcoef(answers, truth)[0, 1]) if varies else None,
        "unanswered": int(np.isnan(scores).sum()),
    }


def threshold_table(names: Sequence[str], truth: Array, probabilities: FloatArray) -> Metrics:
    """Give each label's figures if it were given from each threshold up; `truth` marks its rows.

    Precision is null where no row would get the label, and recall where no row has it.
    """
    table: Metrics = {name: [] for name in names}
    rows, columns = np.nonzero(probabilities >= _THRESHOLDS[0])
    found, right, support = probabilities[rows, columns], truth[rows, columns], truth.sum(axis=0)
    for threshold in _THRESHOLDS:
        given = found >= threshold
        chosen, hits = (
            np.bincount(columns[own], None, len(names)) for own in (given, given & right)
        )
        for name, hit, count, true in zip(names, hits, chosen, support, strict=False):
            precision, recall = (round(float(hit / of), 4) if of else None for of in (count, true))
            table[name].append({"threshold": threshold, "precision": precision, "recall": recall})
    return table


def best_threshold(truth: Array, probabilities: FloatArray) -> float:
    """Give the middle one of the thresholds whose F1 is near the best, since the peak is noisy.

    A tag that was not learned is given about as often as it occurs: its best F1 would come from
    giving it to every row.
    """
    if not truth.any():
        return 0.5
    order = (-probabilities).argsort(kind="stable")
    if not _leads_beyond_chance(truth[order]):
        return min(float(np.quantile(probabilities, 1 - truth.mean())), 0.5)
    hits = truth[order].cumsum()
    f1 = 2 * hits / (np.arange(1, len(hits) + 1) + hits[-1])
    near = np.flatnonzero(f1 >= _NEAR_BEST_F1 * f1.max())
    last = near[(len(near) - 1) // 2]
    # Halfway to the next row, which leaves a margin where the rows are few.
    return float(np.append(probabilities[order], 0)[last : last + 2].mean())


def _leads_beyond_chance(marks: Array) -> bool:
    """Whether the marked rows come early, by the Mann-Whitney test."""
    ranks, rows = np.flatnonzero(marks), len(marks)
    lead = len(ranks) * (rows - 1) / 2 - ranks.sum()
    deviation = np.sqrt(len(ranks) * (rows - len(ranks)) * (rows + 1) / 12)
    return bool(lead > _MIN_RANK_Z_SCORE * deviation)


def _by_label(
    names: Sequence[str], hits: IntArray, chosen: IntArray, support: IntArray
) -> tuple[FloatArray, FloatArray, Metrics]:
    """Give the recalls, the F1 scores, and each label's figures."""
    precision, recall = hits / np.maximum(chosen, 1), hits / np.maximum(support, 1)
    f1 = 2 * hits / np.maximum(chosen + support, 1)
    figures = {
        name: {
            "precision": float(precision[label]),
            "recall": float(recall[label]),
            "f1": float(f1[label]),
            "rows": int(support[label]),
        }
        for label, name in enumerate(names)
    }
    return recall, f1, figures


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
