"""Fit a linear model to some rows of a corpus."""

from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.informativeness.examples import row_weights
from models.informativeness.fused.corpus import INTERCEPT_SCALING, Corpus
from models.informativeness.fused.ngrams import HASH_BITS
from models.informativeness.fused.sums import add_normalised_sums
from models.informativeness.fused.svm import (
    Problem,
    count_ngrams,
    descend,
    largest_ratios,
    squared_norms,
)
from models.informativeness.options import FusedOptions
from models.training.run import Run

# By kind of n-gram, in the order of `ngrams.KINDS`.
_KIND_WEIGHTS = np.array([1, 1.2, 2, 1, 1.5, 1, 1.25, 2], np.float32)
_IDF_POWER = 0.5
# Larger datasets need less regularisation. The settings below hold at these numbers of rows, and
# are interpolated between them on a log scale.
_DATASET_SIZES = (100, 3000, 25_000)
_SVM_C = (0.2, 0.3, 0.7)
_MULTICLASS_C = (0.2, 0.6, 1.2)
_TAG_C = (0.3, 0.15, 0.08)
_RATIO_POWER = (0.9, 0.9, 1.4)
_TAG_RATIO_POWER = (0.9, 1.2, 2.0)
_EPOCHS = (8, 3, 3)
# A share of the mean squared norm, added to every row's. Without it, L2 normalisation would
# inflate a text that has few known n-grams.
_PADDING = (0.3, 0.05, 0.05)
_RIDGE_C = 0.2


@dataclass(frozen=True)
class LinearModel:
    """One-vs-rest classifiers, or one for the second of two labels; one a tag; or a regression."""

    # For each n-gram: its squared value, and then its weight in each.
    table: FloatArray
    padding: float
    slopes: FloatArray

    def score(self, corpus: Corpus, rows: IntArray) -> FloatArray:
        positions, starts, dense = corpus.matrix
        scores = dense[rows] @ self.slopes.T
        add_normalised_sums(positions, starts, rows, self.table, self.padding, scores)
        return scores


def fit_linear(corpus: Corpus, rows: IntArray, options: FusedOptions, run: Run) -> LinearModel:
    if corpus.examples.target == "labels":
        return _fit_tags(corpus, rows, options, run)
    targets, is_score = corpus.targets, corpus.examples.target == "score"
    labels: IntArray
    if is_score:
        labels, count = (targets[:, 0] > 0).astype(np.int64), 2
    else:
        labels, count = corpus.examples.labels[corpus.sources], len(corpus.examples.names)
    # The table first holds the counts: fresh memory costs as much as an epoch.
    table = np.zeros((len(corpus.ngrams), 1 + targets.shape[1]), np.float32)
    squares = _squared_values(corpus, rows, labels, count, table)
    inverse_norms, padding = _normalisation(corpus, rows, squares)
    costs = row_weights(labels[rows], options.balance and not is_score)
    costs *= _RIDGE_C if is_score else _by_size(len(rows), _SVM_C if count == 2 else _MULTICLASS_C)
    problem = Problem(targets, not is_score, _diagonal(corpus, rows, costs), inverse_norms)
    slopes = corpus.prior.copy()
    _solve(corpus, rows, problem, squares, table, slopes, options, run)
    return LinearModel(table, padding, slopes)


def _fit_tags(corpus: Corpus, rows: IntArray, options: FusedOptions, run: Run) -> LinearModel:
    """Each tag weighs the n-grams by its own ratios. They share the rows' norms, as answers do."""
    tags = corpus.targets.shape[1]
    table = np.empty((len(corpus.ngrams), 1 + tags), np.float32)
    own, slopes = np.zeros((len(corpus.ngrams), 2), np.float32), corpus.prior.copy()
    count_ngrams(corpus.matrix, rows, np.zeros(len(corpus.sources), np.int64), own)
    table[:, 0] = shared = _rarities(corpus, len(rows), own[:, 0])
    inverse_norms, padding = _normalisation(corpus, rows, shared)
    totals = own[:, 0].astype(np.float64)
    diagonal = _diagonal(corpus, rows, np.full(len(rows), _by_size(len(rows), _TAG_C)))
    for tag in range(tags):
        targets = corpus.targets[:, tag, None].copy()
        labels = (targets[:, 0] > 0).astype(np.int64)
        own[:] = 0
        squares = _squared_values(corpus, rows, labels, 2, own)
        squares *= totals @ shared / (totals @ squares + 1e-9)
        problem = Problem(targets, True, diagonal, inverse_norms)
        _solve(corpus, rows, problem, squares, own, slopes[tag : tag + 1], options, run)
        table[:, 1 + tag] = own[:, 1]
    return LinearModel(table, padding, slopes)


def _solve(
    corpus: Corpus,
    rows: IntArray,
    problem: Problem,
    squares: FloatArray,
    table: FloatArray,
    slopes: FloatArray,
    options: FusedOptions,
    run: Run,
) -> None:
    """Fill `table`, and move `slopes` from their prior."""
    table[:] = 0
    table[:, 0] = squares
    # The intercept starts where no feature would leave it, so that the penalty does not bias it.
    costs = 1 / problem.diagonal[rows]
    slopes[:, -1] = costs @ problem.targets[rows] / costs.sum() / INTERCEPT_SCALING
    duals, random = np.zeros_like(problem.targets), np.random.default_rng(options.seed)
    for _ in range(round(_by_size(len(rows), _EPOCHS))):
        descend(corpus.matrix, random.permutation(rows), problem, duals, table, slopes)
        if run.expired:
            break


def _by_size(rows: int, values: tuple[float, ...]) -> float:
    return float(np.interp(np.log(rows), np.log(_DATASET_SIZES), values))


def _diagonal(corpus: Corpus, rows: IntArray, costs: FloatArray) -> FloatArray:
    diagonal = np.zeros(len(corpus.sources), np.float32)
    diagonal[rows] = 1 / (2 * costs)
    return diagonal


def _normalisation(corpus: Corpus, rows: IntArray, squares: FloatArray) -> tuple[FloatArray, float]:
    lengths = squared_norms(corpus.matrix, rows, squares)
    padding = _by_size(len(rows), _PADDING) * float(lengths.mean()) + 1e-6
    inverse_norms = np.zeros(len(corpus.sources), np.float32)
    inverse_norms[rows] = (lengths + padding) ** -0.5
    return inverse_norms, padding


def _squared_values(
    corpus: Corpus, rows: IntArray, labels: IntArray, count: int, zeros: FloatArray
) -> FloatArray:
    """Weigh an n-gram by its largest log-count ratio. The counts are left in `zeros`."""
    count_ngrams(corpus.matrix, rows, labels, zeros)
    totals, ratios = largest_ratios(zeros, count)
    powers = _TAG_RATIO_POWER if corpus.examples.target == "labels" else _RATIO_POWER
    unevenness = np.log(ratios) ** _by_size(len(rows), powers)
    return unevenness * _rarities(corpus, len(rows), totals)


def _rarities(corpus: Corpus, rows: int, totals: FloatArray) -> FloatArray:
    """Weigh an n-gram by its kind, and a little by its IDF."""
    idf = np.log((rows + 1) / (totals + 1)) + 1
    return idf**_IDF_POWER * (totals > 0) * _KIND_WEIGHTS[corpus.ngrams >> HASH_BITS] ** 2
