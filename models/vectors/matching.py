"""Search a sorted list of words. Words are code points, each word ending in a zero."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, leaf_kernel, vector_kernel
from models.kernels.code_points import code_points
from models.kernels.hash_table import HashTable, KeyIndex, position

# How many known words an unknown one borrows from.
_RELATIVES = 8
# How far from a spelling's place in the list its relatives are sought.
_REACH = 4
# Letters past this many are not searched.
_LONGEST = 100
# A match inside a word is more often chance than one at its start.
_INNER_WEIGHT = 0.3
# From this code point on, as in Chinese, one character can be a word.
_IDEOGRAPHS = 0x2E80
_STRIDE = 32
# The modulus of the random generator that gives an unknown word its vector.
_PRIME = 2**31 - 1


class Keys(NamedTuple):
    points: Array
    starts: IntArray
    # Each word's row, by its 64-bit hash. The spelling is not compared.
    rows: HashTable
    # Every `_STRIDE`th word again, packed close, so that most of a search stays in the cache.
    guide_points: Array
    guide_starts: IntArray


def index_keys(joined: str) -> Keys:
    points = code_points(joined)
    starts = _word_starts(points)
    lengths = np.diff(starts)
    guide = points[: starts[-1]][np.repeat(np.arange(len(lengths)) % _STRIDE == 0, lengths)]
    # Read-only, as `points` is, so that one compiled search serves both.
    guide.flags.writeable = False
    index = KeyIndex(_hashes(points, starts))
    return Keys(points, starts, index.table, guide, _word_starts(guide))


def _word_starts(points: Array) -> IntArray:
    return np.concatenate(([0], np.flatnonzero(points == 0) + 1))


@leaf_kernel
def _digest(points: Array, start: int) -> tuple[int, int]:
    """Give a word's hash, and where it ends."""
    # Unsigned, since the compiler assumes that signed products never overflow.
    digest, end = np.uint64(1), start
    while points[end] != 0:
        digest = (digest + np.uint64(points[end])) * np.uint64(0x5851F42D4C957F2D)
        end += 1
    return np.int64(digest), end  # type: ignore[return-value]


@kernel
def _hashes(points: Array, starts: IntArray) -> IntArray:
    return np.array([_digest(points, start)[0] for start in starts[:-1]], np.int64)


@leaf_kernel
def _compare(keys: Array, key: int, points: Array, start: int) -> tuple[int, int]:
    """Give the length of the common beginning, and the sign of key minus word."""
    length = 0
    while keys[key + length] == points[start + length] and keys[key + length] != 0:
        length += 1
    return length, keys[key + length] - np.int64(points[start + length])


@leaf_kernel
def _place(keys: Array, starts: IntArray, points: Array, start: int, low: int, high: int) -> int:
    while low < high:
        middle = (low + high) // 2
        if _compare(keys, starts[middle], points, start)[1] < 0:
            low = middle + 1
        else:
            high = middle
    return low


@leaf_kernel
def _find_relatives(
    keys: Keys, points: Array, first: int, end: int, rows: IntArray, weights: FloatArray
) -> None:
    """Weigh the words that begin like this one, or like the part of it that they leave over.

    This finds other forms of a stem, and the parts of a compound, in any language.
    """
    letters, starts, start, covered = keys.points, keys.starts, first, first
    while start < min(end, first + _LONGEST):
        opens = start == first or points[start - 1] in (32, 45, 95)  # a space, - or _
        fewest = 1 if points[start] >= _IDEOGRAPHS else 2 if opens else 3
        if end - covered < fewest:
            break
        guides = keys.guide_starts
        block = _place(keys.guide_points, guides, points, start, np.int64(0), len(guides) - 1)  # type: ignore[arg-type]
        low, high = max(block - 1, 0) * _STRIDE, min(block * _STRIDE, len(starts) - 1)
        place, reached = _place(letters, starts, points, start, low, high), covered
        for row in range(max(place - _REACH, 0), min(place + _REACH, len(starts) - 1)):
            shared = _compare(letters, starts[row], points, start)[0]
            if shared >= fewest and start + shared > covered:
                reached = max(reached, start + shared)
                share = shared / (starts[row + 1] - starts[row] - 1)
                weight = (shared * share) ** 3 * (1.0 if opens else _INNER_WEIGHT)
                weakest = 0
                for slot in range(1, _RELATIVES):
                    if weights[slot] < weights[weakest]:
                        weakest = slot
                if weight > weights[weakest]:
                    rows[weakest], weights[weakest] = row, weight
        start, covered = max(start + 1, reached - 2), reached


@kernel
def match_words(keys: Keys, points: Array, count: int) -> tuple[IntArray, IntArray, FloatArray]:
    """Give each word's row or -1, and for those without one, rows to mix with their weights."""
    own = np.full(count, -1)
    rows = np.zeros((count, _RELATIVES), np.int64)
    weights = np.zeros((count, _RELATIVES), np.float32)
    starts, table, end = keys.starts, keys.rows, -1
    for word in range(count):
        start = end + 1
        digest, end = _digest(points, start)
        own[word] = position(table, digest)
        if own[word] < 0 and end > start:
            _find_relatives(keys, points, start, end, rows[word], weights[word])
            if weights[word, 0] == 0:
                # Like no known word: a mix of rows that depends on the spelling alone.
                digest = (digest >> 32) & 0xFFFFFFFF
                for slot in range(_RELATIVES):
                    digest = (digest * 48_271 + 1) % _PRIME
                    rows[word, slot] = digest % (len(starts) - 1)
                    weights[word, slot] = digest / 2**30 - 1
    return own, rows, weights


@vector_kernel
def add_vectors(
    matrix: Array,
    scales: FloatArray,
    matches: tuple[IntArray, IntArray, FloatArray],
    factors: FloatArray,
    targets: IntArray,
    sums: FloatArray,
) -> None:
    """Add each word's vector, times its factor, to the row of `sums` that is its target."""
    own, rows, weights = matches
    width = matrix.shape[1]
    mixed = np.empty(width, np.float32)
    for word in range(len(own)):
        target = targets[word]
        if own[word] >= 0:
            row, factor = own[word], factors[word] * scales[own[word]]
            for column in range(width):
                sums[target, column] += factor * np.float32(matrix[row, column])
            continue
        mixed[:], length, total = 0, 0.0, 1e-30
        for slot in range(_RELATIVES):
            if weights[word, slot] != 0:
                row, square = rows[word, slot], np.float32(0)
                factor = weights[word, slot] * scales[row]
                for column in range(width):
                    value = np.float32(matrix[row, column])
                    mixed[column] += factor * value
                    square += value * value
                length += abs(factor) * np.sqrt(square)
                total += abs(weights[word, slot])
        # A mean of several directions is short, so it is given its relatives' length.
        norm = 1e-60
        for column in range(width):
            norm += np.float64(mixed[column]) ** 2
        stretch = factors[word] * length / total / np.sqrt(norm)
        for column in range(width):
            sums[target, column] += stretch * mixed[column]
