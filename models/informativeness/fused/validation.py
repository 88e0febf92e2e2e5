"""Score each example by a model that did not see it."""

from collections.abc import Callable
from functools import partial

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.fused.corpus import Corpus
from models.informativeness.fused.linear import fit_linear
from models.informativeness.options import FusedOptions
from models.training.run import Run
from models.training.splits import assign_folds, hold_out

# Examples, and the linear model's outputs for each.
Scored = tuple[IntArray, FloatArray]

_FOLDS = 5
# Up to these sizes every row is held out once. A rare tag needs all its rows for its threshold.
_CROSS_VALIDATED_ROWS = {"label": 20_000, "score": 20_000, "labels": 100_000}
_HELD_OUT_SHARE = 0.1


def fold_trials(corpus: Corpus, options: FusedOptions, run: Run) -> list[Callable[[], Scored]]:
    """Give independent calls. All but the first score nothing once time is up."""
    labels, units = corpus.examples.labels, corpus.examples.units
    folds = []
    if len(labels) > _CROSS_VALIDATED_ROWS[corpus.examples.target]:
        folds = [hold_out(labels, units, _HELD_OUT_SHARE, options.seed)]
    if not np.any(folds):
        fold_of = assign_folds(labels, units, _FOLDS, options.seed)
        folds = [fold_of == fold for fold in np.unique(fold_of)]

    def trial(number: int) -> Scored:
        if number and run.expired:
            return np.zeros(0, np.int64), corpus.targets[:0]
        return _score_held_out(corpus, folds[number], options, run)

    return [partial(trial, number) for number in range(len(folds))]


def joined(parts: list[Scored]) -> Scored:
    return np.concatenate([held for held, _ in parts]), np.vstack([scores for _, scores in parts])


def _score_held_out(corpus: Corpus, held: Array, options: FusedOptions, run: Run) -> Scored:
    """Fit to the examples that are not marked, and give the others with their scores."""
    linear = fit_linear(corpus, np.flatnonzero(~held[corpus.sources]), options, run)
    rows = np.flatnonzero(held[corpus.sources] & corpus.written)
    return corpus.sources[rows], linear.score(corpus, rows)
