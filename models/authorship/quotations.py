"""Remove the passages that two texts share: they show a common source, not a common author."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csc_array

from models.arrays import Array, IntArray
from models.authorship.ngrams import grams
from models.authorship.tokens import Tokens
from models.cancellation import cancellation_point
from models.kernels.hash_table import KeyIndex

# Shorter runs are shared by chance, as stock phrases.
SHARED_WORDS = 8
_CHUNK_TEXTS = 16


def without_shared(first: Tokens, second: Tokens) -> tuple[Tokens, Tokens]:
    ours, theirs = _runs(first), _runs(second)
    quoted = _found(ours, theirs)
    return _without(first, quoted), _without(second, _found(theirs, ours[quoted]))


def shared_runs(texts: Sequence[Tokens]) -> IntArray:
    """Count, for every pair of texts, the distinct runs of words that both have."""
    runs, owners = _repeated_runs(texts)
    counts = np.zeros((len(texts), len(texts)), np.int64)
    if len(runs):
        starts = np.flatnonzero(np.diff(runs, prepend=runs[0] - 1))
        holders = csc_array((np.ones(len(runs), np.int32), owners, np.append(starts, len(runs))))
        # The runs of one passage have the same holders, and are multiplied once.
        marks = np.random.default_rng(0).integers(1 << 52, size=len(texts))
        sets = np.add.reduceat(marks[owners], starts)
        _, kept, repeats = np.unique(sets, return_index=True, return_counts=True)
        rows, columns = (holders[:, kept] * repeats).tocsr(), holders[:, kept].T
        for first in range(0, rows.shape[0], _CHUNK_TEXTS):
            cancellation_point()
            found = (rows[first : first + _CHUNK_TEXTS] @ columns).toarray()
            counts[first : first + len(found), : found.shape[1]] = found
    return counts


def without_any_shared(texts: Sequence[Tokens]) -> list[Tokens]:
    runs = _repeated_runs(texts)[0]
    index, bits = KeyIndex(runs[np.diff(runs, prepend=0) != 0]), len(texts).bit_length()
    stripped = []
    for text in texts:
        cancellation_point()
        stripped.append(_without(text, index.find(_runs(text) >> bits) >= 0))
    return stripped


def _runs(text: Tokens) -> IntArray:
    return grams(text.keys[text.is_word], SHARED_WORDS)


def _repeated_runs(texts: Sequence[Tokens]) -> tuple[IntArray, IntArray]:
    """Give the sorted runs that several texts have, without their low bits, and whose each is."""
    bits = len(texts).bit_length()
    entries, end = np.empty(sum(text.words for text in texts), np.int64), 0
    for owner, text in enumerate(texts):
        cancellation_point()
        runs = _runs(text)[: max(text.words - SHARED_WORDS + 1, 0)]
        own = np.sort(runs >> bits << bits | owner)
        own = own[np.diff(own, prepend=own[:1] - 1) != 0]
        entries[end : end + len(own)] = own
        end += len(own)
    entries = entries[:end]
    entries.sort()
    repeated = np.zeros(end + 1, np.bool_)
    repeated[1:-1] = (entries[1:] ^ entries[:-1]).view(np.uint64) < 1 << bits
    entries = entries[repeated[1:] | repeated[:-1]]
    return entries >> bits, entries & (1 << bits) - 1


def _found(runs: IntArray, among: IntArray) -> Array:
    cancellation_point()
    return (KeyIndex(among).find(runs) >= 0) & (runs != 0)


def _without(text: Tokens, opens_run: Array) -> Tokens:
    if not opens_run.any():
        return text
    shared = np.convolve(opens_run, np.ones(SHARED_WORDS, np.int8))[: len(opens_run)] > 0
    # A mark goes with the word before it.
    return text.keep(~shared[np.maximum(text.is_word.cumsum() - 1, 0)])
