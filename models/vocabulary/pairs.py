"""Which words follow one another, and the listed words that each may be a slip for."""

from collections.abc import Iterable

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels.hash_table import KeyIndex
from models.text import pieces
from models.vocabulary.channel import STEPS_PER_NAT
from models.vocabulary.tokens import read_tokens
from models.vocabulary.word_list import WordList, match_key
from models.weights import Weights, require

# Added to a pair's count and to its count by chance, so that a rare pair's absence says little.
_SMOOTHING = 0.1
_PAIRS_AT_ONCE = 4_000_000
_MAX_RIVALS = 5
_MAX_RIVAL_NATS = 7.7
# A rival is common, and less likely than the word itself by no more than context can make up.
_RIVAL_RANKS = 10_000
_MAX_RIVAL_DEFICIT = 8.0


def _narrow(values: IntArray) -> IntArray:
    return values.astype(np.min_scalar_type(int(values.max(initial=0))))


def _read_lists(weights: Weights, name: str, size: int) -> tuple[IntArray, IntArray]:
    """Read a list of words for each word, as how many each has and all of them in a row."""
    if name not in weights.arrays:
        return np.zeros(0, np.int64), np.zeros(0, np.int64)
    sizes = weights.array(f"{name}_sizes", None, dtype=np.int64, low=0, high=size)
    require(len(sizes) <= size, f"{name}_sizes")
    return sizes, weights.array(name, int(sizes.sum()), dtype=np.int64, low=0, high=size - 1)


class Pairs:
    def __init__(self, weights: Weights, size: int) -> None:
        sizes, seconds = _read_lists(weights, "pairs", size)
        self._index = KeyIndex(np.arange(len(sizes)).repeat(sizes) << 32 | seconds)
        # Each ends with a zero, for a pair or a word that was not seen.
        self._counts = np.zeros(len(seconds) + 1, np.float32)
        self._roots = np.zeros(size + 1, np.float32)
        if self:
            logs = weights.array("pair_counts", len(seconds), dtype=np.uint8)
            self._counts[:-1] = np.exp(logs / STEPS_PER_NAT)
            roots = weights.array("pair_roots", None, dtype=np.float32, low=0, high=1e9)
            self._roots[: len(roots)] = roots

    def __bool__(self) -> bool:
        return len(self._index) > 0

    def counted_words(self) -> Array:
        """Mark the words that the counted text had."""
        return self._roots[:-1] > 0

    def lifts(self, firsts: IntArray, seconds: IntArray) -> tuple[FloatArray, Array]:
        """Give the log of how much oftener than by chance each pair occurs, and whether it does.

        A word may be -1, for none.
        """
        counts = self._counts[self._index.find(firsts << 32 | seconds)]
        by_chance = self._roots[firsts] * self._roots[seconds]
        return np.log((counts + _SMOOTHING) / (by_chance + _SMOOTHING)), counts > 0


class Rivals:
    def __init__(self, weights: Weights, size: int) -> None:
        sizes, self._words = _read_lists(weights, "rivals", size)
        self._sizes = np.pad(sizes, (0, size - len(sizes)))
        require(sizes.max(initial=0) <= _MAX_RIVALS, "rivals_sizes")
        self._starts = self._sizes.cumsum() - self._sizes
        self._steps = np.zeros(0, np.uint8)
        if len(self._words):
            self._steps = weights.array("rival_costs", len(self._words), dtype=np.uint8)

    def of(self, words: IntArray) -> tuple[IntArray, IntArray, FloatArray]:
        """List every rival: its word's position in `words`, the rival, and the slip's cost."""
        rows, places = np.nonzero(np.arange(_MAX_RIVALS) < self._sizes[words][:, None])
        at = self._starts[words[rows]] + places
        return rows, self._words[at], self._steps[at] / STEPS_PER_NAT


def count_pairs(
    listed: WordList, texts: Iterable[str], max_pairs: int
) -> tuple[IntArray, FloatArray, FloatArray]:
    """Give the commonest pairs as `first << 32 | second`, their counts, and each word's count."""
    keys: IntArray = np.zeros(0, np.int64)
    counts: FloatArray = np.zeros(0)
    totals = np.zeros(len(listed))
    waiting, size = [], 0
    for piece in (piece for text in texts for piece in pieces(text)):
        tokens = read_tokens(listed, piece)
        words = np.where(tokens.in_address, -1, tokens.words)
        np.add.at(totals, words[words >= 0], 1)
        found = (words[:-1] << 32 | words[1:])[tokens.linked[:-1]]
        waiting.append(found[found >= 0])
        size += len(found)
        if size > _PAIRS_AT_ONCE:
            keys, counts = add_pairs(keys, counts, np.hstack(waiting), np.ones(1), 2 * max_pairs)
            waiting, size = [], 0
    return *add_pairs(keys, counts, np.hstack([keys[:0], *waiting]), np.ones(1), max_pairs), totals


def add_pairs(
    keys: IntArray, counts: FloatArray, more: IntArray, more_counts: FloatArray, max_pairs: int
) -> tuple[IntArray, FloatArray]:
    keys, places = np.unique(np.append(keys, more), return_inverse=True)
    sums = np.bincount(places, np.append(counts, np.broadcast_to(more_counts, len(more))))
    kept = np.sort(np.argsort(-sums, kind="stable")[:max_pairs])
    return keys[kept], sums[kept].astype(float)


def pair_arrays(keys: IntArray, counts: FloatArray, totals: FloatArray) -> dict[str, Array]:
    # The product of two words' roots is their pair's count by chance.
    roots = np.trim_zeros(totals, "b") / np.sqrt(max(totals.sum(), 1))
    return {
        "pairs_sizes": _narrow(np.bincount(keys >> 32)),
        "pairs": _narrow(keys & 0xFFFFFFFF),
        "pair_counts": (STEPS_PER_NAT * np.log(counts)).round().clip(0, 255).astype(np.uint8),
        "pair_roots": roots.astype(np.float16),
    }


def rival_arrays(listed: WordList, count: int) -> dict[str, Array]:
    """Find the rivals of the `count` commonest words."""
    keys = [match_key(word) for word in listed.words[:count]]
    words, scores, nats = listed.nearest(keys, 10)
    deficits = listed.costs[words] + nats - listed.costs[: len(keys), None]
    kept = (scores > 0) & (nats > 0) & (nats <= _MAX_RIVAL_NATS) & (words < _RIVAL_RANKS)
    kept &= deficits < _MAX_RIVAL_DEFICIT
    # Not a mere variant of the word, as "еще" is of "ещё".
    kept &= listed.is_usual[words] & listed.is_usual[: len(keys), None]
    kept &= kept.cumsum(axis=1) <= _MAX_RIVALS
    return {
        "rivals_sizes": _narrow(kept.sum(axis=1)),
        "rivals": _narrow(words[kept]),
        "rival_costs": (STEPS_PER_NAT * nats[kept]).round().astype(np.uint8),
    }
