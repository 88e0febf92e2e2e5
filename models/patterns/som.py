"""The recursive self-organising map, and its response to the word prefixes in a trie."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import isqrt
from types import ModuleType
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.cancellation import cancellation_point
from models.patterns.letters import Alphabet
from models.patterns.trie import Trie, build_trie

# Activities below exp(-30) change nothing, and their squares would be slow subnormal floats.
_MAX_ERROR = 30
# Words run through the map together, fewer in a large map: a level holds an error for each word
# and cell, and takes one matrix product between two cancellation points.
_CHUNK_WORDS = 1000
_CHUNK_ERRORS = 1_300_000


def respond(
    trie: Trie, codes: Any, weights: Any, alpha: float, beta: float, library: ModuleType
) -> Iterator[tuple[slice, Any, IntArray, Any]]:
    """Run the map down a trie, one matrix product a level, in NumPy or in torch.

    A row of `weights` is a cell's wˣ and then its wʸ. Gives each level's nodes, the distinct
    contexts y(t−1), each node's row of those, and its errors E = α‖x − wˣ‖² + β‖y(t−1) − wʸ‖².
    """
    bits = codes.shape[1]
    for_letter, for_context = weights[:, :bits], weights[:, bits:]
    norms = alpha * library.linalg.vecdot(for_letter, for_letter)
    norms += beta * library.linalg.vecdot(for_context, for_context)
    errors, above = None, 0
    for level in trie.levels():
        cancellation_point()
        parents, rows = np.unique(trie.parents[level] - above, return_inverse=True)
        if errors is None:
            contexts = library.zeros_like(for_context[:1])
        else:
            contexts = library.exp(-errors[parents].clip(max=_MAX_ERROR))
        from_context = contexts @ for_context.T
        from_context *= -2 * beta
        from_context += norms
        from_context += beta * library.linalg.vecdot(contexts, contexts)[:, None]
        errors = from_context[rows]
        # A code is its own square, so ‖x‖² − 2x·w = x·(1 − 2w).
        errors += (alpha * codes[level]) @ (1 - 2 * for_letter).T
        above = level.start
        yield level, contexts, rows, errors


@dataclass(frozen=True)
class RecursiveMap:
    alphabet: Alphabet
    # Square roots of the weights, in 255ths: most weights are near zero, and need the finer steps.
    roots: Array
    alpha: float
    beta: float

    @classmethod
    def of(
        cls, alphabet: Alphabet, weights: FloatArray, alpha: float, beta: float
    ) -> "RecursiveMap":
        roots = np.rint(255 * np.sqrt(weights.clip(0, 1))).astype(np.uint8)
        return cls(alphabet, roots, alpha, beta)

    @property
    def side(self) -> int:
        return isqrt(len(self.roots))

    @cached_property
    def weights(self) -> FloatArray:
        # In float32 the rounding of a product depends on its batch, enough to change a winner.
        return (self.roots / 255) ** 2

    def read(
        self, words: Sequence[str], precision: type = np.float64
    ) -> tuple[IntArray, FloatArray]:
        """Give the winning cell and its error for each letter of the joined words.

        Sorted words are the quickest, as they share their prefixes.
        """
        weights: FloatArray = self.weights.astype(precision, copy=False)
        winners, errors = [np.zeros(0, np.int64)], [np.zeros(0)]
        chunk = min(_CHUNK_WORDS, _CHUNK_ERRORS // len(weights))
        for start in range(0, len(words), chunk):
            trie, reached = build_trie(words[start : start + chunk])
            cells, least = np.zeros(len(trie), np.int64), np.zeros(len(trie))
            codes = self.alphabet.codes(trie.letters)
            for level, _, _, found in respond(trie, codes, weights, self.alpha, self.beta, np):
                # Rounded, so that of two equal cells the first always wins.
                cells[level] = found.astype(np.float32, copy=False).argmin(1)
                least[level] = found.min(1)
            winners.append(cells[reached])
            errors.append(least[reached])
        return np.concatenate(winners), np.concatenate(errors)
