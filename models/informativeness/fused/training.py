"""Fit `fused`, and calibrate it on rows that were held out."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count, islice
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.cores import map_on_cores
from models.errors import InputError
from models.informativeness.evaluation import record_metrics
from models.informativeness.examples import read_examples, row_weights
from models.informativeness.fused.corpus import EMBEDDED_ROWS, Corpus, build_corpus, usable_features
from models.informativeness.fused.independent import Scorer, Tagger
from models.informativeness.fused.linear import LinearModel, fit_linear
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.fused.selection import choose_features
from models.informativeness.fused.validation import fold_trials, joined
from models.informativeness.options import FusedOptions
from models.informativeness.predictions import as_outputs
from models.informativeness.targets import require_target
from models.informativeness.tokens import ARTICLE_CHARACTERS
from models.task import Rows
from models.training.calibration import calibrate, calibrate_shares, sigmoid
from models.training.metrics import best_threshold
from models.training.run import Run
from models.weights import Weights

# A few held-out rows can score below chance by luck, and would silence a model that works.
_MIN_SCALE = 0.3
# Or a rare tag that was barely learned would be given to most texts.
_MIN_THRESHOLD = 0.02
_MAX_FLOAT16 = 6e4


def train(rows: Rows, options: FusedOptions, run: Run) -> FusedClassifier:
    examples = read_examples(rows, options)
    for row in islice(run.validation or (), 1):
        require_target(examples.target, row)
    options = choose_features(examples, options, run)
    if not (kinds := list(usable_features(examples, options))):
        raise InputError(
            f"features: {' and '.join(options.features)} cannot be used on these rows, which "
            f"leaves nothing to learn from. wiener needs texts of over {ARTICLE_CHARACTERS} "
            f"characters, and vectors takes up to {EMBEDDED_ROWS:,} rows, or more of English."
        )
    corpus = build_corpus(examples, options, run)
    model, held, outputs = fit_fused(corpus, options, run)
    record_metrics(model, corpus.examples, held, outputs, run)
    run.metrics["features"] = kinds
    return model


def fit_fused(
    corpus: Corpus, options: FusedOptions, run: Run
) -> tuple[FusedClassifier, IntArray, FloatArray]:
    """Give a model of every example, the examples that were held out, and their outputs."""
    everything, finished = np.arange(len(corpus.sources)), count(1)
    fits: list[Callable[[], Any]] = [lambda: fit_linear(corpus, everything, options, run)]
    fits += fold_trials(corpus, options, run)

    def call(fit: Callable[[], Any]) -> Any:
        result = fit()
        run.report(0.4 + 0.55 * next(finished) / len(fits))
        return result

    # BLAS's own threads would spin against the fits.
    with threadpool_limits(1, "blas"):
        linear, *folds = map_on_cores(call, fits)
    held, scores = joined(folds)
    model: FusedClassifier
    if corpus.examples.target == "label":
        scores, truth = _for_each_label(scores), corpus.examples.labels[held]
        scale, bias = calibrate(scores, truth, row_weights(truth, options.balance), _MIN_SCALE)
        model = _classifier(corpus, linear, scale, bias)
        return model, held, as_outputs(model, scale * scores + bias)
    finish = _scorer if corpus.examples.target == "score" else _tagger
    model, calibrated = finish(corpus, linear, held, scores)
    return model, held, as_outputs(model, calibrated)


def _classifier(
    corpus: Corpus, linear: LinearModel, scale: float, bias: FloatArray
) -> FusedClassifier:
    """Build the calibration into the weights, which are taken relative to the first label's."""
    table, slopes = linear.table, linear.slopes
    if len(slopes) > 1:
        table, slopes = table[:, 1:] - table[:, 1:2], slopes[1:] - slopes[0]
        table[:, 0] = linear.table[:, 0]
    relative = replace(linear, table=table, slopes=slopes)
    weights = _weights(corpus, relative, np.full(len(slopes), scale), bias[1:] - bias[0])
    return FusedClassifier(weights, corpus.extractor.vectors)


def _scorer(
    corpus: Corpus, linear: LinearModel, held: IntArray, scores: FloatArray
) -> tuple[Scorer, FloatArray]:
    values = corpus.examples.truth
    low, high = values.min(), values.max()
    scales, biases = calibrate_shares(scores, (values[held] - low) / (high - low or 1))
    weights = _weights(corpus, linear, scales, biases, range=np.array([low, high]))
    return Scorer(weights, corpus.extractor.vectors), scales * scores + biases


def _tagger(
    corpus: Corpus, linear: LinearModel, held: IntArray, scores: FloatArray
) -> tuple[Tagger, FloatArray]:
    truth = corpus.examples.truth[held]
    scales, biases = calibrate_shares(scores, truth, _MIN_SCALE)
    calibrated = scales * scores + biases
    best = list(map(best_threshold, truth.T, sigmoid(calibrated).T))
    thresholds = np.maximum(best, _MIN_THRESHOLD).round(4)
    weights = _weights(corpus, linear, scales, biases, thresholds=thresholds)
    return Tagger(weights, corpus.extractor.vectors), calibrated


def _for_each_label(scores: FloatArray) -> FloatArray:
    """Give a binary classifier's one column a column of zeros for the first label."""
    return np.pad(scores, ((0, 0), (1, 0))) if scores.shape[1] == 1 else scores


def _weights(
    corpus: Corpus, linear: LinearModel, scales: FloatArray, biases: FloatArray, **more: Array
) -> Weights:
    """Store `scales * outputs + biases`."""
    width, scales = corpus.extractor.width, scales.astype(np.float32)
    slopes = scales[:, None] * linear.slopes * corpus.column_weights
    arrays = {
        "cues": pack_strings([corpus.extractor.cues]),
        "ngrams": corpus.ngrams.astype(np.int32),
        "table": _halved(linear.table * np.append(np.float32(1), scales)),
        "centre": corpus.centre[:width],
        "scale": corpus.scale[:width],
        "slopes": slopes[:, :width].copy(),
        "bias": slopes[:, -1] + biases,
    }
    if corpus.words:
        by_dimension = slopes[:, width:-1] * corpus.scale[width:]
        arrays["bias"] -= by_dimension @ corpus.centre[width:]
        arrays["words"] = corpus.words.index.keys
        arrays["word_table"] = _halved(corpus.words.projected(by_dimension))
    config = {
        "labels": corpus.examples.names,
        "target": corpus.examples.target,
        "graphs": corpus.extractor.graphs,
        "embeds": corpus.extractor.embeds,
        "padding": linear.padding,
        "cleaning": corpus.examples.cleaning,
    }
    return Weights(arrays | more, config)


def _halved(table: FloatArray) -> Array:
    return table.clip(-_MAX_FLOAT16, _MAX_FLOAT16, out=table).astype(np.float16)
