"""Fit `fused`, and calibrate it on rows that were held out."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.informativeness.corpus import Corpus, build_corpus
from models.informativeness.evaluation import record_metrics
from models.informativeness.examples import read_examples, row_weights
from models.informativeness.fused import Fused
from models.informativeness.ngrams import HASH_BITS
from models.informativeness.options import FusedOptions
from models.informativeness.svm import count_ngrams, descend, sum_rows
from models.task import Rows
from models.training.calibration import calibrate, softmax
from models.training.run import Run
from models.training.splits import assign_folds, hold_out
from models.weights import Weights

# By kind of n-gram, in the order of `ngrams.KINDS`.
_EMPHASIS = np.array([1, 1, 2, 1.5, 1.5, 1, 1.75, 1], np.float32)
_COST, _EPOCHS, _SMOOTHING = 0.5, 5, 1.0
_POWER, _IDF, _PAD = 0.5, 0.25, 0.1
# Folds are held out in turn until this many rows have been.
_FOLDS, _ENOUGH_HELD_OUT = 5, 2000


@dataclass(frozen=True)
class Linear:
    """One label against the rest; or, of two labels, the second against the first."""

    squares: FloatArray
    padding: float
    weights: FloatArray
    slopes: FloatArray

    def score(self, corpus: Corpus, rows: IntArray) -> FloatArray:
        matrix = corpus.matrix
        lengths = np.sqrt(sum_rows(matrix, rows, self.squares) + self.padding)
        sums = np.array([sum_rows(matrix, rows, weights) for weights in self.weights])
        return _for_each_label(sums / lengths + self.slopes @ matrix.measures[rows].T).T


def train(rows: Rows, options: FusedOptions, run: Run) -> Fused:
    corpus = build_corpus(read_examples(rows), options, run)
    model, held, chances = fit_fused(corpus, options, run)
    record_metrics(model, corpus.examples, held, chances, run)
    return model


def fit_fused(
    corpus: Corpus, options: FusedOptions, run: Run
) -> tuple[Fused, IntArray, FloatArray]:
    """Give a model of every example, the examples that were held out, and their probabilities."""
    labels, units = corpus.examples.labels, corpus.examples.units
    if len(labels) > _FOLDS * _ENOUGH_HELD_OUT:
        folds = [hold_out(labels, units, 0.1, options.seed)]
    else:
        dealt = assign_folds(labels, units, _FOLDS, options.seed)
        folds = [dealt == fold for fold in np.unique(dealt)]
    held, scores = np.zeros(0, np.int64), np.zeros((0, len(corpus.examples.names)))
    for done, fold in enumerate(folds, 1):
        rows, found = score_held_out(corpus, fold, options, run)
        held, scores = np.append(held, rows), np.vstack((scores, found))
        run.report(0.4 + 0.55 * done / (len(folds) + 1))
        if run.expired or len(held) >= _ENOUGH_HELD_OUT:
            break
    scale, bias = calibrate(scores, labels[held], row_weights(labels[held], options.balance))
    return final_model(corpus, scale, bias, options, run), held, softmax(scale * scores + bias)


def score_held_out(
    corpus: Corpus, held: Array, options: FusedOptions, run: Run
) -> tuple[IntArray, FloatArray]:
    """Fit to the examples that are not marked, and give the others with their scores."""
    linear = _fit(corpus, np.flatnonzero(~held[corpus.sources]), options, run)
    rows = np.flatnonzero(held[corpus.sources] & corpus.written)
    return corpus.sources[rows], linear.score(corpus, rows)


def final_model(
    corpus: Corpus, scale: float, bias: FloatArray, options: FusedOptions, run: Run
) -> Fused:
    linear = _fit(corpus, np.arange(len(corpus.sources)), options, run)
    weights, slopes = (
        scale * (part[1:] - part[0])
        for part in map(_for_each_label, (linear.weights, linear.slopes * corpus.emphasis))
    )
    arrays = {
        "cues": pack_strings([corpus.reader.cues]),
        "ngrams": corpus.ngrams.astype(np.int32),
        "table": np.column_stack((linear.squares, weights.T)).clip(-6e4, 6e4).astype(np.float16),
        "centre": corpus.centre,
        "scale": corpus.scale,
        "slopes": slopes[:, :-1],
        "bias": slopes[:, -1] + bias[1:] - bias[0],
    }
    config = {
        "labels": corpus.examples.names,
        "graphs": corpus.reader.graphs,
        "embeds": corpus.reader.embeds,
        "padding": linear.padding,
    }
    return Fused(Weights(arrays, config), corpus.reader.vectors)


def _for_each_label(lines: FloatArray) -> FloatArray:
    return np.vstack((np.zeros_like(lines), lines)) if len(lines) == 1 else lines


def _fit(corpus: Corpus, rows: IntArray, options: FusedOptions, run: Run) -> Linear:
    matrix, labels = corpus.matrix, corpus.examples.labels[corpus.sources]
    count = len(corpus.examples.names)
    counts = np.zeros((count, len(corpus.ngrams)), np.int32)
    count_ngrams(matrix, rows, labels, counts)
    squares = _squared_values(counts, len(rows)) * _EMPHASIS[corpus.ngrams >> HASH_BITS] ** 2
    lengths = sum_rows(matrix, rows, squares)
    # Without it, a text with few known n-grams would have them count for too much.
    padding = _PAD * float(lengths.mean()) + 1e-6
    shrink, slack = np.zeros((2, len(labels)), np.float32)
    shrink[rows] = (lengths + padding) ** -0.5
    slack[rows] = 1 / (2 * _COST * row_weights(labels[rows], options.balance))

    targets = range(count) if count > 2 else [1]
    weights = np.zeros((len(targets), len(squares)), np.float32)
    slopes = np.zeros((len(targets), matrix.measures.shape[1]), np.float32)
    duals = np.zeros((len(targets), len(labels)), np.float32)
    random = np.random.default_rng(options.seed)
    for _ in range(_EPOCHS):
        order = random.permutation(rows)
        for target, *moved in zip(targets, duals, weights, slopes, strict=True):
            signs = np.where(labels == target, np.float32(1), np.float32(-1))
            descend(matrix, order, signs, slack, shrink, squares, *moved)
        if run.expired:
            break
    return Linear(squares, padding, weights, slopes)


def _squared_values(counts: IntArray, rows: int) -> FloatArray:
    """Weigh an n-gram by its largest log-count ratio, and a little by its rarity."""
    totals = counts.sum(axis=0).astype(np.float32)
    ratios = np.zeros_like(totals)
    for line in counts if len(counts) > 2 else counts[:1]:
        own = line.astype(np.float32)
        inside, outside = own + _SMOOTHING, totals - own + _SMOOTHING
        shares = inside / outside * (outside.sum() / max(inside.sum(), 1))
        np.maximum(ratios, np.abs(np.log(shares)), out=ratios)
    return (
        ratios ** (2 * _POWER)
        * (np.log((rows + 1) / (totals + 1)) + 1) ** (2 * _IDF)
        * (totals > 0)
    )
