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
    count = start = 0
    for text in range(1, len(starts)):
        for number in numbers[start : starts[text]]:
            bits, bit = np.int64(index[number >> 5, 0]), number & 31
            numbers[count] = index[number >> 5, 1] + popcount(bits & (1 << bit) - 1)
            count += bits >> bit & 1
        start, starts[text] = starts[text], count
