"""Hold the authors' directions, and score a text against them all.

A few are kept in int8. Many are rotated at random and kept as signs, an eighth of the size, as in
RaBitQ (Gao and Long 2024). No graph or tree prunes this search: an author's direction is almost
orthogonal to every other, even to their own texts, so there are no neighbourhoods to walk.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise

import numpy as np
from scipy import fft

from models.arrays import Array, FloatArray, IntArray
from models.collection.counts import Rows, product
from models.collection.frame import Frame, Placed
from models.kernels import kernel
from models.kernels.bits import popcount

# From texts to their cosines with every author's direction.
Scorer = Callable[[Placed], FloatArray]
# Up to here the directions take under 100 MB in int8.
MAX_EXACT_AUTHORS = 2000
# These first authors are always scored in full, and show how a text's scores spread.
SAMPLED_AUTHORS = 2000
# A third of each author's bits is read for all, and the rest for this share of them.
_SHORTLIST_SHARE = 0.1
# A rotated vector's length is a multiple of this: three parts of whole words, quick to transform.
_LENGTH_STEP = 6144
# A text's rotated values are Gaussian. This step, in deviations, is the best for 16 even levels.
_QUERY_BITS = 4
_QUERY_STEP = 0.3352


@dataclass(frozen=True)
class ExactIndex:
    # A column an author, so that a text reads only the rows of its features.
    codes: IntArray
    steps: FloatArray

    @classmethod
    def empty(cls, authors: int, features: int) -> "ExactIndex":
        return cls(np.zeros((features, authors), np.int8), np.zeros(authors, np.float32))

    def put(self, authors: slice, directions: FloatArray) -> None:
        self.steps[authors] = np.abs(directions).max(axis=0, initial=1e-12) / 127
        self.codes[:, authors] = np.rint(directions / self.steps[authors])

    def scorer(self, frame: Frame) -> Scorer:
        offsets = product(Rows(frame.origins), self.codes)
        return lambda texts: (product(texts.rows, self.codes) - texts.pulls @ offsets) * self.steps

    def squared_products(self, texts: Placed, authors: IntArray) -> FloatArray:
        """Sum the squares of what each of a text's features adds to its score for one author."""
        rows = texts.rows
        sums = _squared_products(rows.indptr, rows.indices, texts.values, self.codes, authors)
        return sums * np.square(self.steps[authors])

    def direction(self, author: int) -> FloatArray:
        return self.codes[:, author] * self.steps[author]


@dataclass(frozen=True)
class SignIndex:
    # A row of 64-bit words an author: the first third of the signs, and the rest.
    heads: Array
    tails: Array
    features: int

    @classmethod
    def empty(cls, rows: int, features: int) -> "SignIndex":
        words = head_words(features)
        return cls(
            np.zeros((rows, words), np.uint64), np.zeros((rows, 2 * words), np.uint64), features
        )

    def put(self, authors: slice, directions: FloatArray) -> None:
        signs = _packed(np.ascontiguousarray(rotated(directions.T) > 0))
        self.heads[authors], self.tails[authors] = np.hsplit(signs, [self.heads.shape[1]])

    def scorer(self, frame: Frame) -> Scorer:
        return lambda texts: np.array(list(map(self.scores, frame.vectors(texts))))

    def squared_products(self, texts: Placed, authors: IntArray) -> FloatArray:
        """As an exact index gives them, once the signs' own noise is taken off."""
        noise, sums = (np.pi / 2 - 1) / (3 * 64 * self.heads.shape[1]), []
        for author, (start, end) in zip(authors, pairwise(texts.rows.indptr), strict=True):
            weights = self.direction(author)[texts.rows.indices[start:end]]
            sums.append(np.square(texts.values[start:end]) @ (np.square(weights) - noise))
        return np.maximum(sums, 0)

    def scores(self, vector: FloatArray) -> FloatArray:
        """An author off the shortlist keeps the sum of the first third, which is its best guess."""
        values = rotated(vector)
        size, top = len(values), 2**_QUERY_BITS - 1
        step = _QUERY_STEP * size**-0.5 * float(np.linalg.norm(vector)) + 1e-12
        levels = np.clip(np.round(values / step + top / 2), 0, top).astype(np.uint8)
        planes = _packed(levels >> np.arange(_QUERY_BITS, dtype=np.uint8)[:, None] & 1)
        head, tail = map(np.ascontiguousarray, np.hsplit(planes, [self.heads.shape[1]]))
        sums = _products(self.heads, np.arange(len(self.heads)), head)
        listed = sums >= np.quantile(sums[:SAMPLED_AUTHORS], 1 - _SHORTLIST_SHARE)
        listed[:SAMPLED_AUTHORS] = True
        rows = np.flatnonzero(listed)
        sums[rows] += _products(self.tails, rows, tail)
        return sums * np.float32(step * _sign_scale(size))

    def direction(self, row: int) -> FloatArray:
        words = np.concatenate([self.heads[row], self.tails[row]])
        signs = 2 * np.unpackbits(words.view(np.uint8)).astype(np.float32) - 1
        restored = fft.idct(signs, norm="ortho")[: self.features] * _flips(self.features)
        return restored * np.float32(_sign_scale(len(signs)))


def empty_index(rows: int, features: int) -> ExactIndex | SignIndex:
    return (ExactIndex if rows <= MAX_EXACT_AUTHORS else SignIndex).empty(rows, features)


def head_words(features: int) -> int:
    return -(-features // _LENGTH_STEP) * _LENGTH_STEP // (3 * 64)


def _sign_scale(size: int) -> float:
    """Make a product with a unit vector's signs an unbiased estimate of that with the vector."""
    return float(np.sqrt(np.pi / 2 / size))


@cache
def _flips(features: int) -> FloatArray:
    # Stored signs depend on these. NumPy keeps the raw stream of a bit generator fixed.
    return (np.random.PCG64(0).random_raw(features) & 1).astype(np.float32) * 2 - 1


def rotated(vectors: FloatArray) -> FloatArray:
    features = vectors.shape[-1]
    return fft.dct(vectors * _flips(features), n=3 * 64 * head_words(features), norm="ortho")


def _packed(bits: Array) -> Array:
    return np.packbits(bits, axis=-1).view(np.uint64)


@kernel
def _squared_products(
    starts: IntArray, columns: IntArray, values: FloatArray, codes: IntArray, authors: IntArray
) -> FloatArray:
    sums = np.empty(len(authors), np.float32)
    for row, author in enumerate(authors):
        total = np.float32(0)
        for at in range(np.uint64(starts[row]), np.uint64(starts[row + 1])):
            total += (values[at] * np.float32(codes[np.uint32(columns[at]), author])) ** 2
        sums[row] = total
    return sums


@kernel
def _products(codes: Array, rows: IntArray, planes: Array) -> FloatArray:
    """Multiply signs by a text's levels, given as four planes of bits that each stand for ±1/2."""
    sums = np.empty(len(rows), np.float32)
    ones, twos, fours, eights = planes[0], planes[1], planes[2], planes[3]
    for at, row in enumerate(rows):
        signs, unlike = codes[row], np.uint64(0)
        for word in range(len(signs)):
            bits = signs[word]
            unlike += popcount(bits ^ ones[word]) + (popcount(bits ^ twos[word]) << np.uint64(1))
            unlike += popcount(bits ^ fours[word]) << np.uint64(2)
            unlike += popcount(bits ^ eights[word]) << np.uint64(3)
        sums[at] = 15 * 32 * len(signs) - np.int64(unlike)
    return sums
