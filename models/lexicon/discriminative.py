"""`discriminative`: kernel ridge regression, on a bounded number of landmark words."""

import numpy as np
from scipy import linalg

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.lexicon.model import Lexicon
from models.lexicon.polarity import polarity_axes, shrink_to_axis
from models.lexicon.scorers import (
    KernelMachine,
    gaussian_kernel,
    half_square_lengths,
    join_heads,
    state_means,
)
from models.lexicon.task import DiscriminativeOptions
from models.lexicon.training import FOLDS, Sample, train_lexicon
from models.lexicon.views import Views
from models.task import Rows
from models.training.run import Run
from models.vectors.table import Table

_LANDMARKS = 1280
# The Gaussian kernel's inverse squared bandwidth, in units of the vectors' variance.
_KERNEL_PRECISION = 1.5
# Ridge penalties, chosen between by cross-validation.
_PENALTIES = (0.5, 1.5, 4.5)
# The centroids carry the decision until the states have about this many words each.
_CENTROID_WORDS = 150
# How an encoder and the starter table may share the kernel; held-out words decide.
_SHARES = ((0.5, 0.5), (0.85, 0.15))


def train(rows: Rows, options: DiscriminativeOptions, run: Run) -> Lexicon:
    paired = options.add_starter and not isinstance(run.vectors, Table)
    views = Views(run.vectors, run.starter_vectors() if paired else None)

    def fit(sample: Sample) -> tuple[KernelMachine, FloatArray]:
        fits = [
            _fit(sample, views, shares, options.seed)
            for shares in (_SHARES if paired else ((1.0,),))
        ]
        return min(fits, key=lambda fitted: _error(sample, fitted[1]))

    return train_lexicon(rows, options.seed, run, views, fit)


def _fit(
    sample: Sample, views: Views, shares: tuple[float, ...], seed: int
) -> tuple[KernelMachine, FloatArray]:
    blocks = views.split(sample.vectors)
    # An encoder's vectors crowd together, so distances count in units of their own spread.
    spreads = [max(block.var(axis=0).sum(), 0.01) for block in blocks]
    emphasis = np.repeat(np.divide(shares, spreads), views.widths).astype(np.float32)
    scales = np.sqrt(_KERNEL_PRECISION * emphasis)
    points = sample.vectors * scales
    landmarks = points[_landmark_rows(sample, seed)]
    half_squares = half_square_lengths(landmarks)
    # Nyström features, whose dot products approximate the kernel.
    gram = gaussian_kernel(landmarks, landmarks, half_squares)
    whitening = linalg.inv(linalg.cholesky(gram + 0.01 * np.eye(len(gram), dtype=gram.dtype)))
    features = gaussian_kernel(points, landmarks, half_squares) @ whitening

    rated = ~np.isnan(sample.strengths)
    rating = np.zeros((len(rated), int(rated.any())))
    if rated.any():
        rating[rated, 0] = sample.strengths[rated] - sample.strengths[rated].mean()
    contrasts = sample.members - np.average(sample.members, axis=0, weights=sample.weights)
    heads = (contrasts, sample.weights), (sample.members, sample.fit_weights), (rating, 1.0 * rated)
    fitted = [_ridge(features, targets, weights, sample.folds) for targets, weights in heads]
    coefficients, held_out = zip(*fitted, strict=True)

    axes, sizes = polarity_axes(views), sample.members.sum(axis=0)
    # Centroids reduce variance with two states; with many, they are biased toward compact ones.
    trust = _CENTROID_WORDS / sizes.mean() + 1 / max(len(sizes) - 1, 1)

    def directions(rows: Array) -> FloatArray:
        means = (unit_rows(state_means(block[rows], sample.members[rows])) for block in blocks)
        margins = [
            shrink_to_axis(part - part.mean(axis=0), axis, sizes.mean())
            for part, axis in zip(means, axes, strict=True)
        ]
        return (trust * emphasis * np.hstack(margins)).T

    for fold in range(FOLDS):
        inside = sample.folds == fold
        held_out[0][inside] += sample.vectors[inside] @ directions(~inside)
    machine = KernelMachine(
        scales,
        landmarks,
        half_squares,
        directions(sample.has_state),
        *(whitening @ part for part in coefficients),
    )
    return machine, join_heads(*held_out)


def _error(sample: Sample, held_out: FloatArray) -> float:
    """Give minus the correlation of the held-out scores with the truth."""
    count = sample.members.shape[1]
    scores, weights = held_out[:, :count], sample.weights
    if count == 1:
        scores, weights = held_out[:, 1:2], sample.fit_weights
    scores = scores - np.average(scores, axis=0, weights=weights)
    agreement = weights @ (scores * sample.members).sum(axis=1)
    return -agreement / np.sqrt(weights @ (scores**2).sum(axis=1) + 1e-30)


def _landmark_rows(sample: Sample, seed: int) -> IntArray:
    """Draw words evenly from the states, and a quarter as readily from the background."""
    odds = np.where(sample.has_state, sample.weights, 0.25)
    size = min(_LANDMARKS, len(odds), 256 + 2 * sample.has_state.sum())
    return np.random.default_rng(seed).choice(len(odds), size, replace=False, p=odds / odds.sum())


def _ridge(
    features: FloatArray, targets: FloatArray, weights: FloatArray, folds: IntArray
) -> tuple[FloatArray, FloatArray]:
    """Give the coefficients and the held-out predictions, at the penalty that predicts best."""
    if not targets.size:
        return np.zeros((features.shape[1], 0), np.float32), targets
    grams, moments = [], []
    for fold in range(FOLDS):
        rows = (folds == fold) & (weights > 0)
        roots = np.sqrt(weights[rows, None], dtype=np.float32)
        scaled = features[rows] * roots
        grams.append(scaled.T @ scaled)
        moments.append(scaled.T @ (targets[rows] * roots).astype(np.float32))
    gram, moment = np.sum(grams, axis=0), np.sum(moments, axis=0)

    held_out = np.empty((len(_PENALTIES), *targets.shape))
    for fold in range(FOLDS):
        inside = features[folds == fold]
        for predicted, penalty in zip(held_out, _PENALTIES, strict=True):
            solved = _solve(gram - grams[fold], moment - moments[fold], penalty)
            predicted[folds == fold] = inside @ solved
    best = (((held_out - targets) ** 2).sum(axis=2) @ weights).argmin()
    return _solve(gram, moment, _PENALTIES[best]), held_out[best]


def _solve(gram: FloatArray, moment: FloatArray, penalty: float) -> FloatArray:
    gram[np.diag_indices_from(gram)] += penalty
    factor = linalg.cho_factor(gram.T, overwrite_a=True, check_finite=False)
    return linalg.cho_solve(factor, moment, check_finite=False)
