"""The `robust` model: a sum of embeddings in echelon form, which decodes by substitution.

Before a final rotation, the vector is 32 pairs of floats. The first pair points in a direction
that tells the word's length. Symbol i adds its point of a square grid to pair i + 1, and its
learned letter and letter-pair embeddings to the later pairs only. So once the earlier symbols are
subtracted, pair i + 1 holds that grid point alone. The embeddings carry most of the vector's
energy, and are what puts a misspelling near its word.
"""

from collections.abc import Sequence
from functools import partial

import numpy as np

from models.arrays import Array, FloatArray, IntArray, pack_strings
from models.kernels import kernel, vector_kernel
from models.weights import Weights, reports_damage, require
from models.words.model import WordModel
from models.words.robust.spelling import CASES, Spelling

DIMENSIONS = 64
SLOTS = DIMENSIONS // 2 - 1
# One for each count of symbols that fits, and one for all longer words.
LENGTHS = SLOTS + 1
# The grid runs from -REACH to REACH each way, in steps of one.
REACH = 12
# Pairs of symbols are hashed to this many bits.
PAIR_BITS = 13
# A symbol, its bigram and its skip-gram each have an embedding.
FEATURES = 3
# Keeps sums of squares finite in float32.
_MAX_WEIGHT = 1e4

_ANGLES = 2 * np.pi * np.arange(LENGTHS) / LENGTHS
# At this radius, neighbouring lengths are a little more than a grid step apart.
LENGTH_POINTS = (6 * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)).astype(np.float32)


class RobustModel(WordModel):
    dimensions = DIMENSIONS
    seconds_per_word = 2e-6

    @reports_damage()
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        swapped = weights.array("swapped", None, dtype=np.int32, low=0)
        self.spelling = Spelling(weights.strings("alphabet")[0], swapped)
        size = self.spelling.size
        require(swapped.max() < len(swapped) == size <= (2 * REACH + 1) ** 2, "swapped")
        table = partial(weights.array, dtype=np.float32, low=-_MAX_WEIGHT, high=_MAX_WEIGHT)
        self._points = table("points", size, 2)
        self._embeddings = table("embeddings", 2**PAIR_BITS + size, DIMENSIONS)
        self._rotation = table("rotation", DIMENSIONS, DIMENSIONS)
        gains = table("gains", LENGTHS, SLOTS, FEATURES, DIMENSIONS)
        self._gains = gains * later_pairs()[:, None]
        steps = np.arange(-REACH, REACH + 1)
        cells = steps[:, None, None] + 1j * steps[:, None]
        self._symbol_at = np.abs(cells - self._points.view(np.complex64)[:, 0]).argmin(axis=2)

    def encode_block(self, words: Sequence[str]) -> FloatArray:
        symbols, bounds = self.spelling.spell(words)
        return _encode(symbols, bounds, self._points, self._embeddings, self._gains, self._rotation)

    def nearest_words(self, vectors: FloatArray) -> list[str]:
        tables = self._points, self._embeddings, self._gains, self._rotation.T.copy()
        return self.spelling.read(*_decode(vectors, self._symbol_at, *tables))

    def save(self) -> Weights:
        return self._weights


def assemble(spelling: Spelling, **tables: Array) -> RobustModel:
    alphabet = {"alphabet": pack_strings([spelling.alphabet]), "swapped": spelling.swapped}
    return RobustModel(Weights(alphabet | tables))


def later_pairs() -> Array:
    """Mark, for each slot, the dimensions to which its embeddings may add."""
    return np.arange(DIMENSIONS) // 2 > np.arange(SLOTS)[:, None] + 1


@kernel
def embedding_rows(symbols: IntArray, start: int, place: int) -> tuple[int, int, int]:
    """Give the rows for a symbol, and for its pairs with each of the two symbols before it."""
    symbol = symbols[place]
    # A word's case symbol counts as its edge, whichever case it names.
    last = symbols[place - 1] if place > start + 1 else 0
    before = symbols[place - 2] if place > start + 2 else 0
    pair, gapped = last << 10 | symbol, (before | 1024) << 10 | symbol
    # Fibonacci hashing.
    return (
        2**PAIR_BITS + symbol,
        (pair * 2654435769 & 0xFFFFFFFF) >> 32 - PAIR_BITS,
        (gapped * 2654435769 & 0xFFFFFFFF) >> 32 - PAIR_BITS,
    )


@kernel
def slot_of(position: int, count: int) -> int:
    """The symbols of a word that is too long share slots, and so it will not decode."""
    return position if count <= SLOTS else position * SLOTS // count


@vector_kernel
def _encode(
    symbols: IntArray,
    bounds: IntArray,
    points: FloatArray,
    embeddings: FloatArray,
    gains: FloatArray,
    rotation: FloatArray,
) -> FloatArray:
    vectors = np.empty((len(bounds) - 1, DIMENSIONS), np.float32)
    total = np.empty(DIMENSIONS, np.float32)
    for word in range(len(vectors)):
        start, count = bounds[word], bounds[word + 1] - bounds[word]
        length = min(count, LENGTHS) - 1
        total[:] = 0
        total[0], total[1] = LENGTH_POINTS[length, 0], LENGTH_POINTS[length, 1]
        for position in range(count):
            slot = slot_of(position, count)
            rows = embedding_rows(symbols, start, start + position)
            _add_embeddings(total, embeddings, rows, gains, length, slot)
            total[2 * slot + 2] += points[symbols[start + position], 0]
            total[2 * slot + 3] += points[symbols[start + position], 1]
        energy = np.float32(0)
        for index in range(DIMENSIONS):
            energy += total[index] * total[index]
        _rotate(total, rotation, np.float32(1) / np.sqrt(energy), vectors[word])
    return vectors


@vector_kernel
def _decode(
    vectors: FloatArray,
    symbol_at: IntArray,
    points: FloatArray,
    embeddings: FloatArray,
    gains: FloatArray,
    rotation: FloatArray,
) -> tuple[IntArray, IntArray]:
    symbols = np.empty(len(vectors) * SLOTS, np.int32)
    bounds = np.zeros(len(vectors) + 1, np.int64)
    given, known = np.empty(DIMENSIONS, np.float32), np.empty(DIMENSIONS, np.float32)
    for word in range(len(vectors)):
        _rotate(vectors[word], rotation, np.float32(1), given)
        length = round(np.arctan2(given[1], given[0]) * LENGTHS / (2 * np.pi)) % LENGTHS
        start, count = bounds[word], (length + 1) % LENGTHS
        known[:] = 0
        known[0], known[1] = LENGTH_POINTS[length, 0], LENGTH_POINTS[length, 1]
        energy, overlap = 0.0, 0.0
        for slot in range(count):
            x, y = 2 * slot + 2, 2 * slot + 3
            # The vector's scale, by least squares over all the pairs that are read.
            energy += known[x - 2] ** 2 + known[y - 2] ** 2
            overlap += known[x - 2] * given[x - 2] + known[y - 2] * given[y - 2]
            scale = energy / max(overlap, 1e-9)
            column = round(min(max(scale * given[x] - known[x], -REACH), REACH))
            row = round(min(max(scale * given[y] - known[y], -REACH), REACH))
            symbol = symbol_at[column + REACH, row + REACH]
            symbols[start + slot] = symbol if slot or symbol < CASES else 0
            known[x] += points[symbol, 0]
            known[y] += points[symbol, 1]
            rows = embedding_rows(symbols, start, start + slot)
            _add_embeddings(known, embeddings, rows, gains, length, slot)
        bounds[word + 1] = start + count
    return symbols[: bounds[-1]], bounds


@vector_kernel
def _add_embeddings(
    total: FloatArray,
    embeddings: FloatArray,
    rows: tuple[int, int, int],
    gains: FloatArray,
    length: int,
    slot: int,
) -> None:
    for index in range(len(total)):
        total[index] += (
            gains[length, slot, 0, index] * embeddings[rows[0], index]
            + gains[length, slot, 1, index] * embeddings[rows[1], index]
            + gains[length, slot, 2, index] * embeddings[rows[2], index]
        )


@vector_kernel
def _rotate(vector: FloatArray, rotation: FloatArray, scale: np.float32, out: FloatArray) -> None:
    """Not BLAS, whose rounding depends on the batch: a word's vector is the same in every one."""
    for row in range(len(out)):
        product = np.float32(0)
        for index in range(DIMENSIONS):
            product += rotation[row, index] * vector[index]
        out[row] = scale * product
