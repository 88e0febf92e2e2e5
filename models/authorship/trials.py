"""Pairs of passages by held-out authors, on which a model is calibrated and measured."""

from collections.abc import Sequence

import numpy as np
from scipy.stats import rankdata

from models.arrays import Array, IntArray
from models.authorship.corpus import Work
from models.authorship.odds import CONFIDENT
from models.task import Metrics

# Two to learn from and two to hold out.
MIN_AUTHORS = 4


def author_folds(works: Sequence[Work], most: int) -> IntArray:
    """Assign the authors of several works to folds of two or more; the others get -1."""
    work_counts = np.bincount([work.author for work in works])
    folds = np.full(len(work_counts), -1)
    eligible = np.argsort(-work_counts, kind="stable")[: np.count_nonzero(work_counts > 1)]
    if len(eligible) >= MIN_AUTHORS:
        folds[eligible] = np.arange(len(eligible)) % min(most, len(eligible) // 2)
    return folds


def caution_for(folds: IntArray) -> str | None:
    if folds.max() >= 0:
        return None
    return (
        f"This model was trained on fewer than {MIN_AUTHORS} authors of two or more works, "
        "so its probabilities could not be checked on other authors."
    )


def draw_pairs(
    owners: Sequence[Work], count: int, random: np.random.Generator
) -> tuple[IntArray, IntArray, Array]:
    """Pair passages of different works: up to `count` by one author, and as many by two.

    A pair has one genre: across genres, two authors are too easy to tell apart.
    """
    authors = np.array([work.author for work in owners], np.int64)
    numbers = np.array([work.number for work in owners], np.int64)
    first, second = np.triu_indices(len(owners), 1)
    same = authors[first] == authors[second]
    # A prolific author would otherwise be in most of the pairs.
    sizes = np.bincount(authors)[authors]
    # A genre has as large a share of the pairs by two authors as of those by one.
    genres = np.unique([work.genre for work in owners], return_inverse=True)[1]
    colleagues = np.bincount(genres, 1 / sizes)[genres]
    chances = 1 / (sizes[first] * sizes[second] * np.where(same, 1, colleagues[first]))
    order = np.argsort(random.exponential(size=len(same)) / chances)
    order = order[((numbers[first] != numbers[second]) & (genres[first] == genres[second]))[order]]
    drawn = np.concatenate([order[same[order]][:count], order[~same[order]][:count]])
    return first[drawn], second[drawn], same[drawn]


def auc(scores: Array, same: Array) -> float | None:
    """The chance that a pair by one author outscores a pair by two."""
    ones, others = np.count_nonzero(same), np.count_nonzero(~same)
    if not ones or not others:
        return None
    return float((rankdata(scores)[same].mean() - (ones + 1) / 2) / others)


def pair_metrics(
    probabilities: Array, same: Array, allowed: Array | bool = True, confident: float = CONFIDENT
) -> Metrics:
    """Score verdicts at even prior odds. Where `allowed` is false, a verdict was withheld.

    Cllr is the cross-entropy in bits: 0 is perfect, and always answering 0.5 costs 1.
    """
    decided = (np.maximum(probabilities, 1 - probabilities) >= confident) & allowed
    wrong = decided & ((probabilities > 0.5) != same)
    costs = -np.log2(np.where(same, probabilities, 1 - probabilities))
    kinds = [kind for kind in (same, ~same) if kind.any()]
    return {
        "pairs": len(same),
        "auc": auc(probabilities, same),
        "decided": float(np.mean([decided[kind].mean() for kind in kinds])) if kinds else None,
        "wrong": float(np.mean([wrong[kind].mean() for kind in kinds])) if kinds else None,
        "cllr": float(np.mean([costs[kind].mean() for kind in kinds])) if kinds else None,
    }
