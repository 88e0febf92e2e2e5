"""Each scored row with its prediction, the surest mistakes first."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.answers import choose_tags

# A row among those given, and its result.
Listing = Iterator[tuple[int, dict[str, Any]]]

# With more labels, a row has the probabilities of only those that matter to it.
_MAX_LISTED_LABELS = 10
_TINY = 1e-300


@dataclass(frozen=True)
class ListedRows:
    """A listing as a job's output, made a row at a time whenever it is read."""

    listing: Callable[[], Listing]
    # For each row: its position in the dataset, and whether the model was trained on its text.
    positions: list[int]
    in_training: list[bool] | None = None

    def __iter__(self) -> Listing:
        for row, result in self.listing():
            if self.in_training:
                result["in_training"] = self.in_training[row]
            yield self.positions[row], result


def list_labels(names: list[str], truth: IntArray, probabilities: FloatArray) -> Listing:
    """Order by the odds of the likeliest other label against the given one."""
    rows, others = np.arange(len(truth)), probabilities.copy()
    others[rows, truth] = 0
    odds = np.log(others.max(axis=1) + _TINY) - np.log(probabilities[rows, truth] + _TINY)
    chosen, answered = probabilities.argmax(axis=1), ~np.isnan(odds)
    correct = answered & (chosen == truth)
    for row in _ordered(odds, correct):
        label, own = int(chosen[row]), probabilities[row]
        found = {"label": names[label], "probability": own.item(label)}
        found["probabilities"] = _relevant(names, own, [label, truth[row]])
        yield row, _result(names[truth[row]], correct[row], found, answered[row])


def list_tags(
    names: list[str], truth: Array, probabilities: FloatArray, bars: FloatArray
) -> Listing:
    """Order by the tag that lies furthest on the wrong side of its threshold, in log-odds."""
    beyond = _logit(probabilities) - _logit(bars)
    odds = np.where(truth, -beyond, beyond).max(axis=1)
    given, answered = probabilities >= bars, ~np.isnan(odds)
    correct = answered & (given == truth).all(axis=1)
    tags = choose_tags(names, probabilities, bars)
    for row in _ordered(odds, correct):
        columns = np.flatnonzero(truth[row] | given[row]).tolist()
        found = {
            "labels": tags[row],
            "probabilities": _relevant(names, probabilities[row], columns),
        }
        expected = [names[column] for column in columns if truth[row, column]]
        yield row, _result(expected, correct[row], found, answered[row])


def list_scores(truth: FloatArray, scores: FloatArray) -> Listing:
    differences = scores - truth
    for row in (-np.abs(differences)).argsort(kind="stable").tolist():
        # JSON writes NaN as null.
        found = {"score": scores.item(row), "difference": differences.item(row)}
        yield row, {"expected": truth.item(row)} | found


def _ordered(odds: FloatArray, correct: Array) -> list[int]:
    """The mistakes, then the rows without an answer, then the right ones from the least sure."""
    return np.lexsort((-odds, correct)).tolist()


def _result(
    expected: object, correct: bool, found: dict[str, Any], answered: bool
) -> dict[str, Any]:
    answer = found if answered else dict.fromkeys(found)
    return {"expected": expected, "correct": bool(correct)} | answer


def _relevant(names: list[str], probabilities: FloatArray, columns: list[int]) -> dict[str, float]:
    if len(names) <= _MAX_LISTED_LABELS:
        return dict(zip(names, probabilities.tolist(), strict=True))
    return {names[column]: probabilities.item(column) for column in columns}


def _logit(probabilities: FloatArray) -> FloatArray:
    return np.log(probabilities + _TINY) - np.log(1 - probabilities + _TINY)
