"""Leave out the slow kinds of feature that held-out rows show to add nothing."""

from dataclasses import replace

import numpy as np

from models.arrays import FloatArray
from models.cores import map_on_cores
from models.informativeness.examples import Examples, reading_order, row_weights
from models.informativeness.fused.corpus import Corpus, build_corpus, usable_features
from models.informativeness.fused.validation import fold_trials, joined
from models.informativeness.options import FusedOptions, View
from models.training.run import Run

_SAMPLED_ROWS = 2000
_TIME_SHARE = 0.25
# A kind stays if its gain in held-out loss, plus so many standard errors, is over this share of
# the loss. The Wiener features seldom help, and must prove it; vectors have the benefit of doubt.
_BURDEN = {"wiener": (-2, 0.0), "vectors": (1, 0.01)}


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
        useless = _useless_kinds(build_corpus(sample, trial, brief), trial, brief)
        kept = [kind for kind in kept if kind not in useless]
    return options.model_copy(update={"features": kept})


def _useless_kinds(corpus: Corpus, options: FusedOptions, run: Run) -> list[View]:
    useless: list[View] = []
    losses = _held_out_losses(corpus, options, run)
    for kind, columns in corpus.slow_columns.items():
        dense = corpus.matrix.dense.copy()
        dense[:, columns] = 0
        without = replace(corpus, matrix=corpus.matrix._replace(dense=dense))
        others = _held_out_losses(without, options, run)
        gains = (others - losses)[np.isfinite(others - losses)]
        errors, share = _BURDEN[kind]
        if gains.mean() + errors * gains.std() / len(gains) ** 0.5 <= share * np.nanmean(losses):
            useless.append(kind)
            corpus, losses = without, others
    return useless


def _held_out_losses(corpus: Corpus, options: FusedOptions, run: Run) -> FloatArray:
    """Give each example the loss that the model minimises; NaN if time ran out before it."""
    examples = corpus.examples
    held, scores = joined(map_on_cores(lambda trial: trial(), fold_trials(corpus, options, run)))
    targets = np.empty((len(examples.labels), scores.shape[1]))
    targets[corpus.sources] = corpus.targets
    errors = targets[held] - scores
    if examples.target != "score":
        errors = np.maximum(errors * targets[held], 0)
    losses = np.full(len(targets), np.nan)
    losses[held] = (errors**2).sum(axis=1)
    return losses * row_weights(examples.labels, options.balance and examples.target == "label")
