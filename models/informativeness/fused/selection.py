"""Leave out the slow kinds of feature that held-out rows show to add nothing."""

from dataclasses import replace

import numpy as np

from models.arrays import FloatArray
from models.cores import map_on_cores
from models.informativeness.examples import Examples, reading_order, row_weights
from models.informativeness.fused.corpus import Corpus, build_corpus, usable_features
from models.informativeness.fused.validation import fold_trials, joined
from models.informativeness.options import FusedOptions, View
from models.training.calibration import sigmoid
from models.training.run import Run

_SAMPLED_ROWS = 2000
_TIME_SHARE = 0.25
# A kind stays if the fall in the held-out error rate, plus so many standard errors, is over this.
# The Wiener features seldom help, and must prove it; vectors have the benefit of the doubt.
_BURDEN = {"wiener": (-2, 0.0), "vectors": (1, 0.004)}
# Added to the rows on which two models disagree, since agreeing on a few rows proves little.
_ASSUMED_DISAGREEMENTS = 4
# A row within about this margin counts as partly wrong, which takes noise out of the comparison.
_SOFT_MARGIN = 0.1


def choose_features(examples: Examples, options: FusedOptions, run: Run) -> FusedOptions:
    """Give the options with `features` filled in, unless the user chose them."""
    if options.features:
        return options
    usable = usable_features(examples, options)
    kept = list(usable)
    if any(usable.values()):
        order, essential = reading_order(examples, options.seed)
        sample = examples.take(order[: max(_SAMPLED_ROWS, essential)])
        seconds = run.max_seconds and max(run.seconds_left, 0) * _TIME_SHARE + 1e-9
        brief = Run(max_seconds=seconds, vectors=run.vectors)
        trial = options.model_copy(update={"features": kept})
        # The more rows, the more the n-grams learn by themselves, and the less there is to add.
        fading = (len(sample.texts) / len(order)) ** 0.5
        useless = _useless_kinds(build_corpus(sample, trial, brief), fading, trial, brief)
        kept = [kind for kind in kept if kind not in useless]
    return options.model_copy(update={"features": kept})


def _useless_kinds(corpus: Corpus, fading: float, options: FusedOptions, run: Run) -> list[View]:
    useless: list[View] = []
    errors = _held_out_errors(corpus, options, run)
    for kind, columns in corpus.slow_columns.items():
        dense = corpus.matrix.dense.copy()
        dense[:, columns] = 0
        without = replace(corpus, matrix=corpus.matrix._replace(dense=dense))
        others = _held_out_errors(without, options, run)
        gains = (others - errors)[np.isfinite(others - errors)]
        deviation = np.sqrt(gains @ gains + _ASSUMED_DISAGREEMENTS) / len(gains)
        deviations, least = _BURDEN[kind]
        if fading * (gains.mean() + deviations * deviation) <= least:
            useless.append(kind)
            corpus, errors = without, others
    return useless


def _held_out_errors(corpus: Corpus, options: FusedOptions, run: Run) -> FloatArray:
    """Give each example its wrong labels or tags, or its squared error; NaN if time ran out."""
    examples = corpus.examples
    held, scores = joined(map_on_cores(lambda trial: trial(), fold_trials(corpus, options, run)))
    targets = np.empty((len(examples.labels), scores.shape[1]))
    targets[corpus.sources] = corpus.targets
    errors = np.full(len(targets), np.nan)
    if examples.target == "score":
        errors[held] = (targets[held] - scores)[:, 0] ** 2
    else:
        margins = scores * targets[held]
        if examples.target == "label" and scores.shape[1] > 1:
            rival = np.where(targets[held] > 0, -np.inf, scores).max(axis=1, keepdims=True)
            margins = (scores[targets[held] > 0][:, None] - rival) / 2
        errors[held] = sigmoid(-margins / _SOFT_MARGIN).sum(axis=1)
    return errors * row_weights(examples.labels, options.balance and examples.target == "label")
