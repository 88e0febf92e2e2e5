"""Hash n-grams, and choose a vocabulary of them."""

from collections.abc import Sequence

import numpy as np

from models.arrays import IntArray
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.kernels.hash_table import KeyIndex

# Stored vocabularies hold hashes made with it.
_MULTIPLIER = 0x2545F4914F6CDD1D


@kernel
def grams(symbols: IntArray, order: int) -> IntArray:
    """Hash the run of `order` symbols that starts at each position; 0 where none fits."""
    keys = np.zeros(len(symbols), np.int64)
    whole = keys[: max(0, len(symbols) - order + 1)]
    for offset in range(order):
        shifted = symbols[offset:]
        for at in range(len(whole)):
            whole[at] = (whole[at] + shifted[at]) * _MULTIPLIER
    return keys


def most_widespread(authors: Sequence[IntArray], limit: int) -> KeyIndex:
    """Rank keys by their summed root counts. What one author alone uses is a name or a topic."""
    histograms = []
    for keys in authors:
        cancellation_point()
        histograms.append(np.unique(keys, return_counts=True))
    used, counts = zip(*histograms, strict=True)
    keys, which, users = np.unique(np.concatenate(used), return_inverse=True, return_counts=True)
    spread = np.bincount(which, np.sqrt(np.concatenate(counts)))
    shared = np.flatnonzero((users > 1) & (keys != 0))
    return KeyIndex(keys[shared[np.argsort(-spread[shared], kind="stable")[:limit]]])
