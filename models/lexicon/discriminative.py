"""`discriminative`: kernel ridge regression, on a bounded number of landmark words."""

from functools import partial

import numpy as np
from scipy import linalg

from models.arrays import FloatArray, IntArray
from models.lexicon.model import Lexicon
from models.lexicon.scorers import KernelMachine, closeness, join_heads
from models.lexicon.training import FOLDS, Sample, train_lexicon
from models.task import Rows, VectorOptions
from models.training.run import Run

_LANDMARKS = 1280
_PENALTIES = (0.5, 1.5, 4.5)


def train(rows: Rows, options: VectorOptions, run: Run) -> Lexicon:
    return train_lexicon(rows, options.seed, run, partial(_fit, seed=options.seed))


def _fit(sample: Sample, seed: int) -> tuple[KernelMachine, FloatArray]:
    landmarks = _landmarks(sample, seed)
    # Nyström features, whose dot products approximate the kernel.
    gram = closeness(landmarks, landmarks) + 0.01 * np.eye(len(landmarks), dtype=np.float32)
    whitening = linalg.inv(linalg.cholesky(gram))
    features = closeness(sample.vectors, landmarks) @ whitening

    rated = ~np.isnan(sample.strengths)
    spread = np.zeros((len(rated), int(rated.any())))
    if rated.any():
        spread[rated, 0] = sample.strengths[rated] - sample.strengths[rated].mean()
    contrasts = sample.members - np.average(sample.members, axis=0, weights=sample.weights)
    heads = (contrasts, sample.weights), (sample.members, sample.fit_weights), (spread, 1.0 * rated)
    fitted = [_ridge(features, targets, weights, sample.folds) for targets, weights in heads]
    machine = KernelMachine(landmarks, *(whitening @ coefficients for coefficients, _ in fitted))
    return machine, join_heads(*(held_out for _, held_out in fitted))


def _landmarks(sample: Sample, seed: int) -> FloatArray:
    """Draw words evenly from the states, and a quarter as readily from the background."""
    odds = np.where(sample.has_state, sample.weights, 0.25)
    size = min(_LANDMARKS, len(odds), 256 + 2 * sample.has_state.sum())
    rows = np.random.default_rng(seed).choice(len(odds), size, replace=False, p=odds / odds.sum())
    return sample.vectors[rows]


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
