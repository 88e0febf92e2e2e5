"""Fit `fused`, and calibrate it on rows that were held out."""

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.informativeness.evaluation import record_metrics
from models.informativeness.examples import read_examples, row_weights
from models.informativeness.fused.corpus import Corpus, build_corpus
from models.informativeness.fused.linear import LinearModel, fit_linear, for_each_label
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.options import FusedOptions
from models.task import Rows
from models.training.calibration import calibrate, softmax
from models.training.run import Run
from models.training.splits import assign_folds, hold_out
from models.weights import Weights

_FOLDS = 5
# Cross-validation stops early once this many rows have out-of-fold scores.
_ENOUGH_HELD_OUT = 2000


def train(rows: Rows, options: FusedOptions, run: Run) -> FusedClassifier:
    corpus = build_corpus(read_examples(rows, options), options, run)
    model, held, probs = fit_fused(corpus, options, run)
    record_metrics(model, corpus.examples, held, probs, run)
    return model


def fit_fused(
    corpus: Corpus, options: FusedOptions, run: Run
) -> tuple[FusedClassifier, IntArray, FloatArray]:
    """Give a model of every example, the examples that were held out, and their probabilities."""
    labels, units = corpus.examples.labels, corpus.examples.units
    if len(labels) > _FOLDS * _ENOUGH_HELD_OUT:
        folds = [hold_out(labels, units, 0.1, options.seed)]
    else:
        fold_of = assign_folds(labels, units, _FOLDS, options.seed)
        folds = [fold_of == fold for fold in np.unique(fold_of)]
    held, scores = np.zeros(0, np.int64), np.zeros((0, len(corpus.examples.names)))
    for done, fold in enumerate(folds, 1):
        linear, rows, found = score_held_out(corpus, fold, options, run)
        held, scores = np.append(held, rows), np.vstack((scores, found))
        run.report(0.4 + 0.55 * done / (len(folds) + 1))
        if run.expired or len(held) >= _ENOUGH_HELD_OUT:
            break
    scale, bias = calibrate(scores, labels[held], row_weights(labels[held], options.balance))
    model = final_model(corpus, linear, scale, bias, options, run)
    return model, held, softmax(scale * scores + bias)


def score_held_out(
    corpus: Corpus, held: Array, options: FusedOptions, run: Run
) -> tuple[LinearModel, IntArray, FloatArray]:
    """Fit to the examples that are not marked, and give the others with their scores."""
    linear = fit_linear(corpus, np.flatnonzero(~held[corpus.sources]), options, run)
    rows = np.flatnonzero(held[corpus.sources] & corpus.written)
    return linear, corpus.sources[rows], linear.score(corpus, rows)


def final_model(
    corpus: Corpus,
    tested: LinearModel,
    scale: float,
    bias: FloatArray,
    options: FusedOptions,
    run: Run,
) -> FusedClassifier:
    """Fit the rows that were held out as well, and build the calibration into the weights."""
    rest = np.setdiff1d(np.arange(len(corpus.sources)), tested.rows, assume_unique=True)
    linear = fit_linear(corpus, rest, options, run, tested)
    weights, slopes = (
        scale * (part[1:] - part[0])
        for part in map(for_each_label, (linear.weights, linear.slopes * corpus.column_weights))
    )
    arrays = {
        "cues": pack_strings([corpus.extractor.cues]),
        "ngrams": corpus.ngrams.astype(np.int32),
        "table": np.column_stack((linear.squares, weights.T)).clip(-6e4, 6e4).astype(np.float16),
        "centre": corpus.centre,
        "scale": corpus.scale,
        "slopes": slopes[:, :-1].copy(),
        "bias": slopes[:, -1] + bias[1:] - bias[0],
    }
    config = {
        "labels": corpus.examples.names,
        "cleaning": corpus.examples.cleaning,
        "graphs": corpus.extractor.graphs,
        "embeds": corpus.extractor.embeds,
        "padding": linear.padding,
    }
    return FusedClassifier(Weights(arrays, config), corpus.extractor.vectors)
