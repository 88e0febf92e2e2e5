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
    """Pair passages of different works: up to `count` by one author, and as many by two."""
    authors = np.array([work.author for work in owners], np.int64)
    numbers = np.array([work.number for work in owners], np.int64)
    first, second = np.triu_indices(len(owners), 1)
    same = authors[first] == authors[second]
    # A prolific author would otherwise be in most of the pairs.
    sizes = np.bincount(authors)[authors]
    chances = 1 / (sizes[first] * sizes[second])
    order = np.argsort(random.exponential(size=len(same)) / chances)
    order = order[(numbers[first] != numbers[second])[order]]
    drawn = np.concatenate([order[same[order]][:count], order[~same[order]][:count]])
    return first[drawn], second[drawn], same[drawn]


def auc(scores: Array, same: Array) -> float | None:
    """The chance that a pair by one author outscores a pair by two."""
    ones, others = np.count_nonzero(same), np.count_nonzero(~same)
    if not ones or not others:
        return None
    return float((rankdata(scores)[same].mean() - (ones + 1) / 2) / others)


def pair_metrics(probabilities: Array, same: Array, allowed: Array | bool = True) -> Metrics:
    """Score verdicts at even prior odds. Where `allowed` is false, a verdict was withheld."""
    decided = (np.maximum(probabilities, 1 - probabilities) >= CONFIDENT) & allowed
    wrong = decided & ((probabilities > 0.5) != same)
    kinds = [kind for kind in (same, ~same) if kind.any()]
    return {
        "pairs": len(same),
        "auc": auc(probabilities, same),
        "decided": float(np.mean([decided[kind].mean() for kind in kinds])) if kinds else None,
        "wrong": float(np.mean([wrong[kind].mean() for kind in kinds])) if kinds else None,
    }
