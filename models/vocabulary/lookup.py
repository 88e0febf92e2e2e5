"""Exact lookup by a 64-bit hash: of words, of two words as one, and of a word's parts."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel, leaf_kernel
from models.kernels.hash_table import HashTable, position

# Cuts are the bits of one integer.
MAX_SPLIT_LETTERS = 48
_MAX_SPLITS = 6
# Keeps a word from falling into many short and common ones.
_NATS_PER_PART = 3.0
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(29)


@leaf_kernel
def _step(state: int, point: int) -> int:
    mixed = (np.uint64(state) ^ np.uint64(point + 1)) * _MULTIPLIER
    return np.int64(mixed ^ mixed >> _SHIFT)  # type: ignore[return-value]


@leaf_kernel
def _extend(state: int, points: IntArray, start: int, end: int) -> int:
    for place in range(start, end):
        state = _step(state, points[place])
    return state


@kernel
def word_hashes(points: IntArray, bounds: IntArray) -> IntArray:
    hashes = np.zeros(len(bounds) - 1, np.int64)
    for word in range(len(hashes)):
        hashes[word] = _extend(hashes[word], points, bounds[word], bounds[word + 1])
    return hashes


@kernel
def joined_hashes(points: IntArray, bounds: IntArray, firsts: IntArray) -> IntArray:
    """Hash each of `firsts` with the next word: closed up, then with a hyphen."""
    hashes = np.zeros((len(firsts), 2), np.int64)
    for row, word in enumerate(firsts):
        start, middle, end = bounds[word], bounds[word + 1], bounds[word + 2]
        head = _extend(hashes[row, 0], points, start, middle)
        hashes[row, 0] = _extend(head, points, middle, end)
        hashes[row, 1] = _extend(_step(head, ord("-")), points, middle, end)
    return hashes


@kernel
def splits(
    points: IntArray, bounds: IntArray, table: HashTable, costs: FloatArray
) -> tuple[IntArray, FloatArray]:
    """List each word's cuts into two listed words, and its likeliest into more.

    A row is the word, its cuts as bits, its first and last part, the number of parts and the
    shortest's length. With it goes the sum of the parts' costs. `table` is rarest first.
    """
    rows = np.empty((_MAX_SPLITS * (len(bounds) - 1), 6), np.int64)
    sums, count = np.empty(len(rows)), 0
    # The best way to each place: its cost, and where its last part starts and which word it is.
    least = np.empty(MAX_SPLIT_LETTERS + 1)
    back = np.empty((MAX_SPLIT_LETTERS + 1, 2), np.int64)
    heads = np.empty(MAX_SPLIT_LETTERS + 1, np.int64)
    for word in range(len(bounds) - 1):
        offset, size, room = bounds[word], bounds[word + 1] - bounds[word], count + _MAX_SPLITS - 1
        if not 0 < size <= MAX_SPLIT_LETTERS:
            continue
        for place in range(size + 1):
            least[place], heads[place] = np.inf if place else 0.0, -1
        for start in range(size):
            state = np.int64(0)
            for end in range(start + 1, size + 1 if least[start] < np.inf else 0):
                state = _step(state, points[offset + end - 1])  # type: ignore[assignment, arg-type]
                found = position(table, state)  # type: ignore[arg-type]
                if found < 0 or end - start == size:
                    continue
                part = len(costs) - 1 - found
                if start == 0:
                    heads[end] = part
                elif end == size and heads[start] >= 0 and count < room:
                    shortest = min(start, size - start)
                    _write(rows[count], word, 1 << start, heads[start], part, 2, shortest)
                    sums[count] = costs[heads[start]] + costs[part]
                    count += 1
                if least[start] + costs[part] + _NATS_PER_PART < least[end]:
                    least[end] = least[start] + costs[part] + _NATS_PER_PART
                    back[end, 0], back[end, 1] = start, part
        if least[size] < np.inf:
            end, cuts, parts, shortest = size, 0, 1, size
            while back[end, 0]:
                shortest, end = min(shortest, end - back[end, 0]), back[end, 0]
                cuts, parts = cuts | 1 << end, parts + 1
            if parts > 2:
                shortest = min(shortest, end)
                _write(rows[count], word, cuts, back[end, 1], back[size, 1], parts, shortest)
                sums[count] = least[size] - parts * _NATS_PER_PART
                count += 1
    return rows[:count], sums[:count]


@leaf_kernel
def _write(row: IntArray, *values: int) -> None:
    for column in range(len(values)):
        row[column] = values[column]


@kernel
def unshared_ends(
    typed: IntArray, typed_bounds: IntArray, which: IntArray,
    points: IntArray, bounds: IntArray, words: IntArray,
) -> IntArray:  # fmt: skip
    """Count for each pair the typed letters that follow the two words' common beginning."""
    counts = np.empty(len(which), np.int64)
    for row in range(len(counts)):
        at, end = typed_bounds[which[row]], typed_bounds[which[row] + 1]
        other, other_end = bounds[words[row]], bounds[words[row] + 1]
        while at < end and other < other_end and typed[at] == points[other]:
            at, other = at + 1, other + 1
        counts[row] = end - at
    return counts
