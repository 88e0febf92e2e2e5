"""Give every work a genre: the one that its rows name, or else a group of near neighbours."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.authorship.corpus import Work, by_genre, passages, sample_passages
from models.authorship.stylometric.features import Plan, learn_features
from models.authorship.trials import MIN_AUTHORS

# Words show a genre best, and nothing else is needed.
_PLAN = Plan({"words": (1500, 0, 1)}, function_words=0)
_SAMPLE_WORDS = 1000
_VOCABULARY_PASSAGES = 500
# A group is a genre when two of its authors share this much of what one author's works share.
_MIN_SHARED = 0.3
_MIN_GROUP_AUTHORS = 8
_MAX_DEPTH = 6


def with_genres(works: Sequence[Work]) -> list[Work]:
    """Works of no named genre, or of one with too few authors to compare, are grouped by words."""
    named = {genre for genre, own in by_genre(works).items() if genre and is_comparable(own)}
    rest = [work for work in works if work.genre not in named]
    groups = _neighbourhoods(rest) if rest else []
    unnamed = "other" if named else ""
    names = {
        author: f"group {number + 1}" if len(groups) > 1 else unnamed
        for number, group in enumerate(groups)
        for author in group.tolist()
    }
    return [w if w.genre in named else replace(w, genre=names[w.author]) for w in works]


def is_comparable(works: Sequence[Work]) -> bool:
    """Say whether enough authors have two works or more."""
    return int(np.count_nonzero(np.bincount([work.author for work in works]) > 1)) >= MIN_AUTHORS


def _neighbourhoods(works: Sequence[Work]) -> list[IntArray]:
    authors, rows = np.unique([work.author for work in works], return_inverse=True)
    if len(authors) < 2 * _MIN_GROUP_AUTHORS:
        return [authors]
    sample = works[:: len(works) // _VOCABULARY_PASSAGES + 1]
    texts, _ = sample_passages(sample, _SAMPLE_WORDS, _VOCABULARY_PASSAGES, whole_if_short=True)
    features = learn_features(texts, _PLAN)
    # Each author's works are dealt to two sides, whose product is what they have in common.
    sides = np.zeros((2, len(authors), len(features)), np.float32)
    counts = np.zeros((2, len(authors)), np.int64)
    for work, row in zip(works, rows, strict=True):
        if (dealt := counts[:, row].sum()) < 8:
            text = (passages(work.tokens, _SAMPLE_WORDS, 1) or [work.tokens])[0]
            sides[dealt % 2, row] += features.profiles([text])[0]
            counts[dealt % 2, row] += 1
    several = counts[1] > 0
    sides /= np.maximum(counts, 1)[..., None]
    sides[1, ~several] = sides[0, ~several]
    sides *= (sides[0].var(axis=0) + 1e-4) ** -0.25
    return [authors[group] for group in _divide(sides, several, np.arange(len(authors)), 0)]


def _divide(sides: FloatArray, several: Array, group: IntArray, depth: int) -> list[IntArray]:
    """Split by 2-means all the way down, and keep the splits that lead to a genre."""
    first, second = sides[:, group] - sides[:, group].mean(axis=(0, 1))
    centres, checked = (first + second) / 2, several[group]
    chosen = _two_means(unit_rows(centres))
    parts = chosen, ~chosen
    if depth == _MAX_DEPTH or min(checked[part].sum() for part in parts) < _MIN_GROUP_AUTHORS:
        return [group]
    leaves = [leaf for part in parts for leaf in _divide(sides, several, group[part], depth + 1)]
    own = np.einsum("ij,ij->i", first, second)
    shared = max(_mean_product(centres[part]) / own[part & checked].mean() for part in parts)
    return leaves if len(leaves) > 2 or shared > _MIN_SHARED else [group]


def _two_means(points: FloatArray) -> Array:
    """Start from the first principal component."""
    direction = points[0]
    for _ in range(20):
        direction = unit_rows(points.T @ (points @ direction))
    chosen = points @ direction > 0
    for _ in range(10):
        if chosen.any() and not chosen.all():
            one, other = points[chosen].mean(axis=0), points[~chosen].mean(axis=0)
            chosen = (points - (one + other) / 2) @ (one - other) > 0
    return chosen


def _mean_product(points: FloatArray) -> float:
    total = points.sum(axis=0)
    return float(total @ total - np.vdot(points, points)) / (len(points) * (len(points) - 1))
