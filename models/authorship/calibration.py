"""Fit the lines that turn a pair's scores into log-odds."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit
from sklearn.linear_model import LogisticRegression

from models.arrays import Array, FloatArray
from models.authorship.odds import CONFIDENT, Lines, Odds, probability
from models.authorship.tokens import WINDOW_WORDS
from models.authorship.trials import pair_metrics
from models.task import Metrics
from models.training.calibration import balancing_weights

# A Gaussian prior on the slopes of standardised scores, where one author's pairs count as one
# observation. The first score is the method's own; the others only correct it.
_MAIN_PRIOR_DEVIATION = 20.0
_CORRECTION_PRIOR_DEVIATION = 0.5
# The share of a genre's pairs that may get a wrong verdict, and what any more costs, in bits.
_TOLERATED_WRONG = 0.075
_WRONG_COST = 10
# Tried on a line's log-odds to meet that, the line as it is first.
_FACTORS = np.arange(20, 3, -1) / 20
_SHIFTS = np.array([0, *np.arange(-10, 6) / 10])
# A genre is left out once, and tried in every fold of authors: its authors count this many times.
_UNSEEN_WEIGHT = 2
# So many genres left out show what a new one is like. With fewer, a line must hold on all trials.
_MANY_GENRES = 8
# A genre of fewer authors has no lines of its own.
_MIN_AUTHORS = 10
# Of each class, at a length that is calibrated.
_MIN_PAIRS = 10


@dataclass(frozen=True)
class Trials:
    """Pairs of one length and genre, by authors that their scores' model did not see."""

    words: int
    genre: str
    authors: int
    # A row for each score.
    scores: FloatArray
    same: Array

    def log_odds(self, odds: Odds) -> FloatArray:
        return odds.lines(self.genre).of(self.scores, np.array(self.words))


def by_length(trials: Sequence[Trials]) -> dict[int, list[Trials]]:
    lengths = sorted({found.words for found in trials})
    return {words: [found for found in trials if found.words == words] for words in lengths}


def well_tried(trials: Sequence[Trials]) -> list[Trials]:
    """Keep a greater length only where it has pairs enough of both kinds."""
    kept = []
    for words, parts in by_length(trials).items():
        same = np.concatenate([part.same for part in parts])
        if words == WINDOW_WORDS or min(same.sum(), (~same).sum()) >= _MIN_PAIRS:
            kept += parts
    return kept


def metrics_by_genre(trials: Sequence[Trials], odds: Odds) -> Metrics:
    genres = _by_genre(trials)
    return {genre: held_out_metrics(own, odds) for genre, own in genres.items() if genre}


def fit_genre_odds(
    seen: Sequence[Trials], unseen: Sequence[Trials], scores: int, known: Collection[str]
) -> Odds:
    """Take trials in genres that their space knew, and in genres that it did not.

    The `known` genres may get lines of their own.
    """
    own = {
        genre: fit_odds(well_tried(trials), scores)
        for genre, trials in _by_genre(seen).items()
        if genre in known
        and sum(found.authors for found in trials if found.words == WINDOW_WORDS) >= _MIN_AUTHORS
    }
    unseen = [
        replace(found, genre=f"{found.genre}, left out", authors=_UNSEEN_WEIGHT * found.authors)
        for found in unseen
    ]
    left_out = len(_by_genre(unseen))
    # What holds for the long texts of one genre says little of another's.
    common = [
        found
        for trials in by_length(well_tried([*seen, *unseen])).values()
        if not unseen or len(_by_genre(trials)) > left_out
        for found in trials
    ]
    return Odds(fit_odds(common, scores, unseen if left_out >= _MANY_GENRES else ()), own)


def fit_odds(trials: Sequence[Trials], scores: int, checks: Sequence[Trials] = ()) -> Lines:
    """Fit each length at even prior odds within each genre, and restrain it on `checks`.

    Where there are none, the trials themselves serve.
    """
    usable = [found for found in trials if found.same.any() and not found.same.all()]
    checked = by_length(checks)
    lines = [
        (words, *_restrained(_fit_line(found), checked.get(words, found)))
        for words, found in by_length(usable).items()
    ]
    return Lines(np.array(lines or [(1, *np.zeros(scores + 1))], np.float64))


def held_out_metrics(trials: Sequence[Trials], odds: Odds) -> Metrics:
    """Give the figures for each length."""
    return {
        str(words): pair_metrics(
            probability(np.concatenate([part.log_odds(odds) for part in parts])),
            np.concatenate([part.same for part in parts]),
        )
        for words, parts in by_length(trials).items()
    }


def _by_genre(trials: Sequence[Trials]) -> dict[str, list[Trials]]:
    genres = sorted({found.genre for found in trials})
    return {genre: [found for found in trials if found.genre == genre] for genre in genres}


def _restrained(line: FloatArray, trials: Sequence[Trials]) -> FloatArray:
    """Shrink and shift a line to the least Cllr, counting each genre's excess of wrong verdicts."""
    costs, any_excess = np.zeros((len(_FACTORS), len(_SHIFTS))), False
    for parts in _by_genre(trials).values():
        same = np.concatenate([part.same for part in parts])
        log_odds = np.concatenate([line[:-1] @ part.scores + line[-1] for part in parts])
        weights = balancing_weights(same.astype(np.int64))
        weights = weights / weights.sum()
        tried = _FACTORS[:, None, None] * log_odds + _SHIFTS[:, None]
        against_truth = np.where(same, -tried, tried)
        excess = np.maximum((against_truth > logit(CONFIDENT)) @ weights - _TOLERATED_WRONG, 0)
        cllr = np.logaddexp(0, against_truth) @ weights / np.log(2)
        costs += (cllr + _WRONG_COST * excess) * sum(part.authors for part in parts) ** 0.5
        any_excess |= excess[0, 0] > 0
    if not any_excess:
        return line
    factor, shift = np.unravel_index(costs.argmin(), costs.shape)
    return np.append(_FACTORS[factor] * line[:-1], _FACTORS[factor] * line[-1] + _SHIFTS[shift])


def _fit_line(trials: Sequence[Trials]) -> FloatArray:
    # A genre with more authors says more, but must not drown the others.
    shares = np.sqrt([found.authors for found in trials])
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
