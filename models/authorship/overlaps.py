"""Cosines between one set of keys and many."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel

# Sets hold this many bits of each key; the rare collisions are far below the sampling noise.
_BITS = 18
# A member of more than this share of the sets is quicker to count as a bit than through a list.
_COMMON = 1 / 48


class Overlaps:
    def __init__(self, sets: Sequence[IntArray]) -> None:
        """Each set is a result of `to_set`."""
        sizes = np.array(list(map(len, sets)))
        owners = np.repeat(np.arange(len(sets), dtype=np.int16), sizes)
        scales = (np.maximum(sizes, 1) ** -0.5).astype(np.float32)
        most_listed = max(2, int(_COMMON * len(sets)))
        self._tables = scales, *_invert(np.concatenate(sets), owners, len(sets), most_listed)

    def add_cosines(self, members: IntArray, totals: FloatArray) -> None:
        _add_cosines(members, totals, *self._tables)


@kernel
def to_set(keys: IntArray) -> IntArray:
    """Give the distinct leading bits of well-mixed keys."""
    seen, members = np.zeros(1 << _BITS - 3, np.uint8), np.empty(len(keys), np.uint32)
    count = 0
    for key in keys:
        member = np.uint64(key) >> np.uint64(64 - _BITS)
        byte, bit = member >> np.uint64(3), np.uint64(1) << (member & np.uint64(7))
        members[count] = member
        count += (seen[byte] & bit) == 0
        seen[byte] |= bit
    return members[:count].copy()


@kernel
def _invert(
    found: IntArray, owners: IntArray, sets: int, most_listed: int
) -> tuple[IntArray, Array, IntArray, IntArray]:
    """Give each common key a bit of every set, and each rare key a list of its sets."""
    keys = 1 << _BITS
    uses = np.zeros(keys, np.int32)
    for key in found:
        uses[key] += 1
    bit_of, ends, common = np.full(keys, -1, np.int32), np.zeros(keys + 1, np.int32), 0
    for key in range(keys):
        if uses[key] > most_listed:
            bit_of[key], uses[key] = common, 0
            common += 1
        ends[key + 1] = ends[key] + uses[key]
    bits, lists = np.zeros((common // 64 + 1, sets), np.uint64), np.empty(ends[-1], np.int16)
    for entry, key in enumerate(found):
        if bit_of[key] >= 0:
            bits[bit_of[key] // 64, owners[entry]] |= np.uint64(1) << np.uint64(bit_of[key] % 64)
        else:
            uses[key] -= 1
            lists[ends[key] + uses[key]] = owners[entry]
    return bit_of, bits, ends, lists


@kernel
def _add_cosines(
    members: IntArray,
    totals: FloatArray,
    scales: FloatArray,
    bit_of: IntArray,
    bits: Array,
    ends: IntArray,
    lists: IntArray,
) -> None:
    counts, wanted = np.zeros(len(totals), np.uint64), np.zeros(len(bits), np.uint64)
    for key in members:
        if bit_of[key] >= 0:
            wanted[bit_of[key] // 64] |= np.uint64(1) << np.uint64(bit_of[key] % 64)
        else:
            for entry in range(ends[key], ends[key + 1]):
                counts[lists[entry]] += np.uint64(1)
    for word, mask in enumerate(wanted):
        row = bits[word]
        for owner in range(len(counts)):
            counts[owner] += _ones(row[owner] & mask)
    scale = np.float32(max(len(members), 1) ** -0.5)
    for owner in range(len(counts)):
        totals[owner] += np.float32(counts[owner]) * scales[owner] * scale


@kernel
def _ones(bits: np.uint64) -> np.uint64:
    """Count set bits, in the form that the compiler turns into one instruction."""
    pairs, fours = np.uint64(0x5555555555555555), np.uint64(0x3333333333333333)
    bits -= (bits >> np.uint64(1)) & pairs
    bits = (bits & fours) + ((bits >> np.uint64(2)) & fours)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (bits * np.uint64(0x0101010101010101)) >> np.uint64(56)
