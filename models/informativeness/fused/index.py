"""Which n-grams a model knows, as a bit vector with rank counts, which fits the CPU cache."""

import numpy as np

from models.arrays import Array, IntArray
from models.informativeness.fused.ngrams import NGRAM_COUNT
from models.kernels import kernel
from models.kernels.bits import popcount


@kernel
def build_index(known: Array) -> Array:
    """Index n-gram numbers, which ascend. A row is 32 bits, and the count of those before."""
    index = np.zeros((NGRAM_COUNT // 32, 2), np.uint32)
    for position, number in enumerate(known):
        if not index[number >> 5, 0]:
            index[number >> 5, 1] = position
        index[number >> 5, 0] |= 1 << (number & 31)
    return index


@kernel
def keep_known(index: Array, numbers: Array, starts: IntArray) -> None:
    """In place, turn known n-grams into their positions, drop the others, and move `starts`."""
    # One load gives both halves of a row.
    rows, count, start = index.reshape(-1).view(np.int64), 0, 0
    for text in range(1, len(starts)):
        own = numbers[start : starts[text]]
        for at in range(len(own)):
            row, bit = rows[np.uint32(own[at] >> 5)], own[at] & 31
            numbers[np.uint64(count)] = (row >> 32) + popcount(row & (1 << bit) - 1)
            count += row >> bit & 1
        start, starts[text] = starts[text], count


@kernel
def drop_repeats(numbers: Array, starts: IntArray, size: int) -> None:
    """In place, keep each text's first of every number, all below `size`, and move `starts`."""
    seen, count, start = np.zeros(size // 32 + 1, np.uint32), 0, 0
    for text in range(1, len(starts)):
        own = numbers[start : starts[text]]
        for at in range(len(own)):
            number = own[at]
            word, bit = np.uint32(number >> 5), number & 31
            # Always written and only sometimes kept: a branch here would be unpredictable.
            bits, numbers[np.uint64(count)] = seen[word], number
            seen[word] = bits | 1 << bit
            count += ~bits >> bit & 1
        kept = numbers[starts[text - 1] : count]
        for at in range(len(kept)):
            seen[np.uint32(kept[at] >> 5)] = 0
        start, starts[text] = starts[text], count
