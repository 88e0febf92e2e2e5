"""Remove the passages that two texts share: they show a common source, not a common author."""

import numpy as np

from models.arrays import Array, IntArray
from models.authorship.ngrams import grams
from models.authorship.tokens import Tokens
from models.cancellation import cancellation_point
from models.kernels.hash_table import KeyIndex

# Shorter runs are shared by chance, as stock phrases.
SHARED_WORDS = 8


def without_shared(first: Tokens, second: Tokens) -> tuple[Tokens, Tokens]:
    ours, theirs = (grams(text.keys[text.is_word], SHARED_WORDS) for text in (first, second))
    quoted = _found(ours, theirs)
    return _without(first, quoted), _without(second, _found(theirs, ours[quoted]))


def _found(runs: IntArray, among: IntArray) -> Array:
    cancellation_point()
    return (KeyIndex(among).find(runs) >= 0) & (runs != 0)


def _without(text: Tokens, opens_run: Array) -> Tokens:
    if not opens_run.any():
        return text
    shared = np.convolve(opens_run, np.ones(SHARED_WORDS, np.int8))[: len(opens_run)] > 0
    # A mark goes with the word before it.
    return text.keep(~shared[np.maximum(text.is_word.cumsum() - 1, 0)])
