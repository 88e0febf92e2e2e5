"""Cosines between sets of keys, by an inverted index: bitmaps and posting lists."""

from collections.abc import Sequence

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.cancellation import cancellation_point
from models.kernels import kernel
from models.kernels.bits import popcount

# Sets hold this many bits of each key; the rare collisions are far below the sampling noise.
_BITS = 18
# A member of more than this share of the sets is quicker to count as a bit than through a list.
_BITMAP_SHARE = 1 / 48
# Rows between two cancellation points.
_CHUNK_ROWS = 64


class Overlaps:
    def __init__(self, sets: Sequence[IntArray]) -> None:
        """Each set is a result of `to_set`."""
        cancellation_point()
        sizes = np.array(list(map(len, sets)))
        owners = np.repeat(np.arange(len(sets), dtype=np.uint16), sizes)
        scales = (np.maximum(sizes, 1) ** -0.5).astype(np.float32)
        most_listed = max(2, int(_BITMAP_SHARE * len(sets)))
        self._tables = scales, *_invert(np.concatenate(sets), owners, len(sets), most_listed)

    def add_cosines(self, sets: Sequence[IntArray], totals: FloatArray, own: bool = False) -> None:
        """Add to a row for each of `sets`. For its `own` sets, fill only the lower triangle."""
        for first in range(0, len(sets), _CHUNK_ROWS):
            cancellation_point()
            rows = slice(first, first + _CHUNK_ROWS)
            ends = np.cumsum([0, *map(len, sets[rows])])
            diagonal = first if own else totals.shape[1]
            _add_cosines(np.concatenate(sets[rows]), ends, totals[rows], diagonal, *self._tables)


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
    """Give each common key a bit of every set, and each rare key a list and the unused bit 0."""
    keys = 1 << _BITS
    uses = np.zeros(keys, np.int32)
    for key in found:
        uses[key] += 1
    bit_of, ends, common = np.zeros(keys, np.uint32), np.zeros(keys + 1, np.uint32), 1
    for key in range(keys):
        if uses[key] > most_listed:
            bit_of[key], uses[key] = common, 0
            common += 1
        ends[key + 1] = ends[key] + uses[key]
    bits = np.zeros((common // 64 + 1, sets), np.uint64)
    lists = np.empty(ends[-1], np.uint16)
    for entry, key in enumerate(found):
        if bit_of[key]:
            bits[bit_of[key] // 64, owners[entry]] |= np.uint64(1) << np.uint64(bit_of[key] % 64)
        else:
            uses[key] -= 1
            lists[ends[key] + uses[key]] = owners[entry]
    return bit_of, bits, ends, lists


@kernel
def _add_cosines(
    members: IntArray,
    edges: IntArray,
    totals: FloatArray,
    diagonal: int,
    scales: FloatArray,
    bit_of: IntArray,
    bits: Array,
    ends: IntArray,
    lists: IntArray,
) -> None:
    for at in range(len(totals)):
        keys, total = members[edges[at] : edges[at + 1]], totals[at]
        counts, wanted = np.zeros(len(total), np.uint64), np.zeros(len(bits), np.uint64)
        # Looking all the keys up first, without a branch, lets their cache misses overlap.
        spans, listed = np.empty((len(keys), 2), np.uint32), np.uint64(0)
        for key in keys:
            bit, first, last = np.uint64(bit_of[key]), ends[key], ends[key + np.uint32(1)]
            wanted[bit >> np.uint64(6)] |= np.uint64(1) << (bit & np.uint64(63))
            spans[listed, 0], spans[listed, 1] = first, last
            listed += np.uint64(last > first)
        for span in range(listed):
            for entry in range(spans[span, 0], spans[span, 1]):
                counts[lists[entry]] += np.uint64(1)
        owners = min(diagonal + at + 1, len(total))
        for word, mask in enumerate(wanted):
            row = bits[word]
            for owner in range(owners if mask else 0):
                counts[owner] += popcount(row[owner] & mask)
        scale = np.float32(max(len(keys), 1) ** -0.5)
        for owner in range(owners):
            total[owner] += np.float32(np.int32(counts[owner])) * scales[owner] * scale
