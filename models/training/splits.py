"""Seeded, stratified splits that never divide a group or a text's copies."""

from collections.abc import Hashable, Iterable

import numpy as np
from numpy.typing import NDArray

from models.arrays import IntArray

_CLOSING_MARKS = " .…!?。"


def copy_key(text: str) -> str:
    """Give what a text shares with its copies in another letter case, spacing or closing mark."""
    return " ".join(text.casefold().split()).rstrip(_CLOSING_MARKS)


def find_units(texts: Iterable[str], groups: Iterable[Hashable] = ()) -> IntArray:
    """Number the sampling units: copies, and rows of one group, share a number.

    Units are connected components (by union-find), so a copy in another group joins both groups.
    An empty group is no group.
    """
    first_copy: dict[str, int] = {}
    parents = [first_copy.setdefault(copy_key(text), row) for row, text in enumerate(texts)]

    def root(row: int) -> int:
        while parents[row] != row:
            parents[row] = parents[parents[row]]
            row = parents[row]
        return row

    first_of_group: dict[Hashable, int] = {}
    for row, group in enumerate(groups):
        if group != "":
            parents[root(row)] = root(first_of_group.setdefault(group, row))
    roots = np.fromiter(map(root, range(len(parents))), np.int64, len(parents))
    return np.unique(roots, return_inverse=True)[1]


def assign_folds(labels: IntArray, units: IntArray, count: int, seed: int) -> IntArray:
    """Give each row a fold below `count`. With few units, some folds may be empty."""
    order, _ = _stratified_order(labels, units, seed)
    folds = np.empty(len(order), np.int64)
    folds[order] = np.arange(len(order)) % count
    return folds[units]


def hold_out(labels: IntArray, units: IntArray, share: float, seed: int) -> NDArray[np.bool_]:
    """Mark about `share` of each label's rows. A label with two units has one on each side."""
    order, strata = _stratified_order(labels, units, seed)
    sizes = np.bincount(strata)
    rank = np.arange(len(order)) - (sizes.cumsum() - sizes)[strata]
    quota = np.minimum(np.maximum(np.round(sizes * share), 1), sizes - 1).astype(np.int64)
    # Evenly spaced ranks, never the first: the largest unit stays on the training side.
    wanted, among = quota[strata], sizes[strata]
    held = np.empty(len(order), np.bool_)
    held[order] = (rank + 1) * wanted // among > rank * wanted // among
    return held[units]


def _stratified_order(labels: IntArray, units: IntArray, seed: int) -> tuple[IntArray, IntArray]:
    """Order the units by their rarest label, then largest first, then by chance."""
    sizes = np.bincount(units)
    rarity = np.bincount(labels).argsort(kind="stable").argsort()
    strata = np.full(len(sizes), len(rarity))
    np.minimum.at(strata, units, rarity[labels])
    order = np.lexsort((np.random.default_rng(seed).random(len(sizes)), -sizes, strata))
    return order, strata[order]
