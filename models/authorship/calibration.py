"""Fit the lines that turn a pair's scores into log-odds."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import LogisticRegression

from models.arrays import Array, FloatArray
from models.authorship.odds import Lines, probability
from models.authorship.trials import pair_metrics
from models.task import Metrics
from models.training.calibration import balancing_weights

# A Gaussian prior on the slopes of standardised scores, where one author's pairs count as one
# observation. The first score is the method's own; the others only correct it.
_MAIN_PRIOR_DEVIATION = 20.0
_CORRECTION_PRIOR_DEVIATION = 0.5
# The share of a genre's pairs that may get a wrong verdict before it counts for more.
_TOLERATED_WRONG = 0.085
_MAX_BOOST = 3
_ROUNDS = 3


@dataclass(frozen=True)
class Trials:
    """Pairs of one length and genre, by authors that their scores' model did not see."""

    words: int
    genre: str
    authors: int
    # A row for each score.
    scores: FloatArray
    same: Array

    def log_odds(self, odds: Lines) -> FloatArray:
        return odds.of(self.scores, np.array(self.words))


def by_length(trials: Sequence[Trials]) -> dict[int, list[Trials]]:
    lengths = sorted({found.words for found in trials})
    return {words: [found for found in trials if found.words == words] for words in lengths}


def fit_odds(trials: Sequence[Trials], scores: int) -> Lines:
    """Fit each length at even prior odds within each genre."""
    usable = [found for found in trials if found.same.any() and not found.same.all()]
    lines = [(words, *_fit_cautiously(found)) for words, found in by_length(usable).items()]
    return Lines(np.array(lines or [(1, *np.zeros(scores + 1))], np.float64))


def held_out_metrics(trials: Sequence[Trials], odds: Lines) -> Metrics:
    """Give the figures for each length."""
    return {
        str(words): pair_metrics(
            probability(np.concatenate([part.log_odds(odds) for part in parts])),
            np.concatenate([part.same for part in parts]),
        )
        for words, parts in by_length(trials).items()
    }


def _fit_cautiously(trials: Sequence[Trials]) -> FloatArray:
    """Give more weight to a genre in which too many verdicts are wrong, and fit again."""
    # A genre with more authors says more, but must not drown the others.
    usual = np.sqrt([found.authors for found in trials])
    boosts, genres = np.ones(len(trials)), np.array([found.genre for found in trials])
    for _ in range(_ROUNDS if len(set(genres)) > 1 else 1):
        line = _fit_line(trials, usual * boosts)
        chances = [probability(line[:-1] @ found.scores + line[-1]) for found in trials]
        wrong = np.array(
            [pair_metrics(p, t.same)["wrong"] for p, t in zip(chances, trials, strict=True)]
        )
        for genre in set(genres):
            boosts[genres == genre] *= np.square(wrong[genres == genre].mean() / _TOLERATED_WRONG)
        boosts = boosts.clip(1, _MAX_BOOST)
    return line


def _fit_line(trials: Sequence[Trials], shares: FloatArray) -> FloatArray:
    scores = np.concatenate([found.scores for found in trials], axis=1).T.astype(np.float64)
    same = np.concatenate([found.same for found in trials])
    weights = np.concatenate(
        [
            balancing_weights(found.same.astype(np.int64)) * share / len(found.same)
            for found, share in zip(trials, shares, strict=True)
        ]
    )
    weights *= sum(found.authors for found in trials) / weights.sum()
    priors = np.full(scores.shape[1], _CORRECTION_PRIOR_DEVIATION)
    priors[0] = _MAIN_PRIOR_DEVIATION
    mean, scale = scores.mean(axis=0), priors / (scores.std(axis=0) + 1e-9)
    # Platt's targets: n pairs of a kind justify no more certainty than (n + 1) / (n + 2).
    targets = np.where(same, 1 - 1 / (same.sum() + 2), 1 / ((~same).sum() + 2))
    fitted = LogisticRegression(solver="newton-cholesky").fit(
        np.tile((scores - mean) * scale, (2, 1)),
        np.repeat([True, False], len(same)),
        np.concatenate([weights * targets, weights * (1 - targets)]),
    )
    slopes = fitted.coef_[0] * scale
    if np.cov(scores[:, 0], same, aweights=weights)[0, 1] <= 0:
        # A score that is worse than chance is noise.
        return np.zeros(len(slopes) + 1)
    return np.append(slopes, fitted.intercept_[0] - slopes @ mean)
