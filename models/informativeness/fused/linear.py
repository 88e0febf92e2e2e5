"""Fit a linear model to some rows of a corpus."""

from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.examples import row_weights
from models.informativeness.fused.corpus import Corpus
from models.informativeness.fused.ngrams import HASH_BITS
from models.informativeness.fused.svm import count_ngrams, descend, sum_rows
from models.informativeness.options import FusedOptions
from models.training.run import Run

# By kind of n-gram, in the order of `ngrams.KINDS`.
_KIND_WEIGHTS = np.array([1, 1.2, 2, 1, 1.5, 1, 1.25, 2], np.float32)
_EPOCHS = 3
_WARM_START_EPOCHS = 2
# Added to each count in the naive Bayes log-count ratios.
_SMOOTHING = 0.25
_IDF_POWER = 0.5
# Larger datasets need less regularisation. The pairs below hold at these numbers of rows, and are
# interpolated between them on a log scale.
_DATASET_SIZES = (3000, 25_000)
_SVM_C = (0.3, 0.7)
_RATIO_POWER = (0.9, 1.4)
# A share of the mean squared norm, added to every row's. Without it, L2 normalisation would
# inflate a text that has few known n-grams.
_PADDING = 0.05


@dataclass(frozen=True)
class LinearModel:
    """One-vs-rest classifiers, a row for each label; or one row, for the second of two labels."""

    rows: IntArray
    counts: IntArray
    squares: FloatArray
    padding: float
    duals: FloatArray
    weights: FloatArray
    slopes: FloatArray

    def score(self, corpus: Corpus, rows: IntArray) -> FloatArray:
        matrix = corpus.matrix
        lengths = np.sqrt(sum_rows(matrix, rows, self.squares) + self.padding)
        sums = np.array([sum_rows(matrix, rows, weights) for weights in self.weights])
        return for_each_label(sums / lengths + self.slopes @ matrix.dense[rows].T).T


def for_each_label(scores: FloatArray) -> FloatArray:
    """Give a binary classifier's one row a row of zeros for the first label."""
    return np.vstack((np.zeros_like(scores), scores)) if len(scores) == 1 else scores


def fit_linear(
    corpus: Corpus,
    rows: IntArray,
    options: FusedOptions,
    run: Run,
    start: LinearModel | None = None,
) -> LinearModel:
    """With `start`, go on from that model, and add `rows` to those that it was fitted to."""
    matrix, labels = corpus.matrix, corpus.examples.labels[corpus.sources]
    count, size = len(corpus.examples.names), len(corpus.ngrams)
    counts = np.zeros((count, size), np.int32) if start is None else start.counts.copy()
    count_ngrams(matrix, rows, labels, counts)
    rows = rows if start is None else np.append(start.rows, rows)
    squares = _squared_values(counts, len(rows)) * _KIND_WEIGHTS[corpus.ngrams >> HASH_BITS] ** 2
    lengths = sum_rows(matrix, rows, squares)
    padding = _PADDING * float(lengths.mean()) + 1e-6
    inverse_norms, diagonal = np.zeros((2, len(labels)), np.float32)
    inverse_norms[rows] = (lengths + padding) ** -0.5
    diagonal[rows] = 1 / (
        2 * _by_size(len(rows), _SVM_C) * row_weights(labels[rows], options.balance)
    )

    targets = range(count) if count > 2 else [1]
    tables = np.zeros((len(targets), size, 2), np.float32)
    tables[:, :, 0] = squares
    slopes = np.zeros((len(targets), matrix.dense.shape[1]), np.float32)
    duals = np.zeros((len(targets), len(labels)), np.float32)
    if start is not None:
        tables[:, :, 1] = start.weights * (squares / np.maximum(start.squares, 1e-12))
        slopes[:], duals[:] = start.slopes, start.duals
    random = np.random.default_rng(options.seed)
    for _ in range(_EPOCHS if start is None else _WARM_START_EPOCHS):
        order = random.permutation(rows)
        for target, *moved in zip(targets, duals, tables, slopes, strict=True):
            signs = np.where(labels == target, np.float32(1), np.float32(-1))
            descend(matrix, order, signs, diagonal, inverse_norms, *moved)
        if run.expired:
            break
    return LinearModel(rows, counts, squares, padding, duals, tables[:, :, 1].copy(), slopes)


def _by_size(rows: int, values: tuple[float, float]) -> float:
    return float(np.interp(np.log(rows), np.log(_DATASET_SIZES), values))


def _squared_values(counts: IntArray, rows: int) -> FloatArray:
    """Weigh an n-gram by its largest log-count ratio, and a little by its IDF."""
    totals = counts.sum(axis=0, dtype=np.float32)
    ratios = np.zeros_like(totals)
    for line in counts if len(counts) > 2 else counts[:1]:
        own = line.astype(np.float32)
        inside, outside = own + _SMOOTHING, totals - own + _SMOOTHING
        shares = inside / outside * (outside.sum() / max(inside.sum(), _SMOOTHING))
        np.maximum(ratios, np.abs(np.log(shares)), out=ratios)
    idf = np.log((rows + 1) / (totals + 1)) + 1
    return ratios ** _by_size(rows, _RATIO_POWER) * idf**_IDF_POWER * (totals > 0)
