"""How much a spelling looks like a list's words: letter trigrams with Witten-Bell smoothing."""

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel
from models.kernels.code_points import alphabet_table

_EDGE, _OTHER = range(2)
_MAX_LETTERS = 46
_MAX_WORDS = 50_000
# A spelling is plausible if it costs less for each letter than this share of the list's words.
_PLAUSIBLE_SHARE = 0.995


class Trigrams:
    def __init__(self, points: IntArray, bounds: IntArray) -> None:
        bounds = bounds[: _MAX_WORDS + 1]
        points = points[: bounds[-1]]
        letters, counts = np.unique(points, return_counts=True)
        self.letters = "".join(map(chr, letters.tolist()))
        commonest = letters[np.argsort(-counts, kind="stable")[:_MAX_LETTERS]]
        self._symbols = alphabet_table(commonest, 2, _OTHER)
        self._size = size = len(commonest) + 2
        seen = np.bincount(self._trigrams(points, bounds), minlength=size**3).reshape([size] * 3)
        probabilities: FloatArray = np.full(size, 1 / size)
        for table in (seen.sum(axis=(0, 1)), seen.sum(axis=0), seen):
            kinds = np.maximum((table > 0).sum(axis=-1, keepdims=True), 1)
            probabilities = (table + kinds * probabilities) / (table.sum(-1, keepdims=True) + kinds)
        self._costs = -np.log(probabilities).ravel()
        per_letter = self.costs(points, bounds) / (np.diff(bounds) + 1)
        self._plausible = np.quantile(per_letter, _PLAUSIBLE_SHARE)

    def costs(self, points: IntArray, bounds: IntArray) -> FloatArray:
        """Give -log P of each spelling."""
        firsts = bounds[:-1] + np.arange(len(bounds) - 1)
        return np.add.reduceat(self._costs[self._trigrams(points, bounds)], firsts)

    def plausible(self, costs: FloatArray, lengths: IntArray) -> Array:
        return costs <= self._plausible * (lengths + 1)

    def _trigrams(self, points: IntArray, bounds: IntArray) -> IntArray:
        return _number_trigrams(points, bounds, self._symbols, self._size)


@kernel
def _number_trigrams(points: IntArray, bounds: IntArray, symbols: IntArray, size: int) -> IntArray:
    """Number the trigram that ends at each letter, and at each word's end."""
    found = np.empty(bounds[-1] + len(bounds) - 1, np.int32)
    for word in range(len(bounds) - 1):
        first, second, end = _EDGE, _EDGE, bounds[word + 1]
        for at in range(bounds[word], end + 1):
            third = symbols[min(points[at], len(symbols) - 1)] if at < end else _EDGE
            found[at + word] = (first * size + second) * size + third
            first, second = second, third
    return found
