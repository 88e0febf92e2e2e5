"""Search a sorted list of words. Words are code points, each word ending in a zero."""

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel

# How many known words an unknown one borrows from.
_RELATIVES = 8
# How far from a spelling's place in the list its relatives are sought.
_REACH = 4
_LONGEST = 100
# A match inside a word is more often chance than one at its start.
_INNER_WEIGHT = 0.3


def code_points(joined: str) -> Array:
    return np.frombuffer(joined.encode("utf-32-le", "surrogatepass"), np.uint32)


def word_starts(points: Array) -> IntArray:
    """Give where each word starts, and then the end of the last."""
    return np.concatenate(([0], np.flatnonzero(points == 0) + 1))


@kernel
def _shared_length(keys: Array, key: int, points: Array, start: int) -> int:
    length = 0
    while keys[key + length] == points[start + length] and keys[key + length] != 0:
        length += 1
    return length


@kernel
def _place(keys: Array, key_starts: IntArray, points: Array, start: int) -> tuple[int, bool]:
    """Give the row at which a spelling belongs, and whether it is there."""
    low, high = 0, len(key_starts) - 1
    while low < high:
        middle = (low + high) // 2
        length = _shared_length(keys, key_starts[middle], points, start)
        theirs, ours = keys[key_starts[middle] + length], points[start + length]
        if theirs == ours:
            return middle, True
        if theirs < ours:
            low = middle + 1
        else:
            high = middle
    return low, False


@kernel
def find_rows(keys: Array, key_starts: IntArray, points: Array, starts: IntArray) -> IntArray:
    """Give each word's row, or -1."""
    rows = np.empty(len(starts), np.int64)
    for word, start in enumerate(starts):
        row, found = _place(keys, key_starts, points, start)
        rows[word] = row if found else -1
    return rows


@kernel
def find_relatives(
    keys: Array, key_starts: IntArray, points: Array, starts: IntArray
) -> tuple[IntArray, FloatArray]:
    """Give, for each word, weighted rows of words that begin like it or like a later part of it.

    This finds other forms of a stem, and the parts of a compound, in any language.
    """
    count = len(key_starts) - 1
    rows = np.zeros((len(starts), _RELATIVES), np.int64)
    weights = np.zeros((len(starts), _RELATIVES), np.float32)
    for word, first in enumerate(starts):
        start, covered, digest = first, first, 1
        while points[start] != 0 and start - first < _LONGEST:
            digest = (digest * 1_000_003 + points[start]) % 2_147_483_647
            opens = start == first or points[start - 1] in (32, 45, 95)  # space, - and _
            place, _ = _place(keys, key_starts, points, start)
            reached = covered
            for row in range(max(place - _REACH, 0), min(place + _REACH, count)):
                shared = _shared_length(keys, key_starts[row], points, start)
                share = shared / (key_starts[row + 1] - key_starts[row] - 1)
                # A letter in common says nothing, unless it is a whole word, as in Chinese.
                if start + shared > covered and (
                    shared > 1 or (share == 1 and points[start] > 8191)
                ):
                    reached = max(reached, start + shared)
                    weight = (shared * share) ** 3 * (1.0 if opens else _INNER_WEIGHT)
                    weakest = 0
                    for slot in range(1, _RELATIVES):
                        if weights[word, slot] < weights[word, weakest]:
                            weakest = slot
                    if weight > weights[word, weakest]:
                        rows[word, weakest], weights[word, weakest] = row, weight
            start, covered = start + 1, reached
        if covered == first and start > first:
            # Like no known word: a mix of rows that depends on the spelling alone.
            for slot in range(_RELATIVES):
                digest = digest * 48_271 % 2_147_483_647
                rows[word, slot], weights[word, slot] = digest % count, digest / 2**30 - 1
    return rows, weights
