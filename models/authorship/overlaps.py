"""Cosines between one set of keys and many."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.authorship.lookup import KeyIndex, distinct
from models.kernels import kernel

# A key in more than this share of the sets is quicker to count as a bit than through a list.
_COMMON = 1 / 64


class Overlaps:
    def __init__(self, sets: Sequence[IntArray]) -> None:
        """Each set is an array of distinct keys."""
        sizes, keys = np.array(list(map(len, sets))), np.concatenate(sets)
        self._index = KeyIndex(distinct(keys))
        self._scales = (np.maximum(sizes, 1) ** -0.5).astype(np.float32)
        owners = np.repeat(np.arange(len(sets), dtype=np.int32), sizes)
        most_listed = max(1, int(_COMMON * len(sets)))
        found = self._index.find(keys)
        self._tables = _invert(found, owners, len(self._index), len(sets), most_listed)

    def cosines(self, keys: IntArray) -> FloatArray:
        counts = _count(self._index.find(keys), *self._tables)
        return counts * self._scales / np.float32(max(len(keys), 1) ** 0.5)


@kernel
def _invert(
    found: IntArray, owners: IntArray, keys: int, sets: int, most_listed: int
) -> tuple[IntArray, Array, IntArray, IntArray]:
    """Give each common key a bit of every set, and each rare key a list of its sets."""
    uses = np.zeros(keys, np.int32)
    for key in found:
        uses[key] += 1
    bit_of, ends, common = np.full(keys, -1, np.int32), np.zeros(keys + 1, np.int32), 0
    for key in range(keys):
        if uses[key] > most_listed:
            bit_of[key], uses[key] = common, 0
            common += 1
        ends[key + 1] = ends[key] + uses[key]
    bits, lists = np.zeros((common // 64 + 1, sets), np.uint64), np.empty(ends[-1], np.int32)
    for entry, key in enumerate(found):
        if bit_of[key] >= 0:
            bits[bit_of[key] // 64, owners[entry]] |= np.uint64(1) << np.uint64(bit_of[key] % 64)
        else:
            uses[key] -= 1
            lists[ends[key] + uses[key]] = owners[entry]
    return bit_of, bits, ends, lists


@kernel
def _count(
    found: IntArray, bit_of: IntArray, bits: Array, ends: IntArray, lists: IntArray
) -> FloatArray:
    counts, wanted = np.zeros(bits.shape[1], np.uint64), np.zeros(len(bits), np.uint64)
    for key in found:
        if key < 0:
            continue
        if bit_of[key] >= 0:
            wanted[bit_of[key] // 64] |= np.uint64(1) << np.uint64(bit_of[key] % 64)
        for entry in range(ends[key], ends[key + 1]):
            counts[lists[entry]] += np.uint64(1)
    for word, mask in enumerate(wanted):
        row = bits[word]
        for owner in range(len(counts)):
            counts[owner] += _ones(row[owner] & mask)
    return counts.astype(np.float32)


@kernel
def _ones(bits: np.uint64) -> np.uint64:
    """Count set bits, in the form that the compiler turns into one instruction."""
    pairs, fours = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    bits -= (bits >> np.uint64(1)) & pairs
    bits = (bits & fours) + ((bits >> np.uint64(2)) & fours)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)
