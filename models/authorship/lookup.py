"""Find 64-bit keys in a fixed set, many at a time."""

import numpy as np

from models.arrays import IntArray
from models.kernels import kernel

_MIXER = 0x2545F4914F6CDD1D


class KeyIndex:
    def __init__(self, keys: IntArray) -> None:
        self.keys = np.array(keys, np.int64).ravel()
        self._slots = _fill(self.keys, 1 << (4 * len(self.keys) + 1).bit_length())

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: IntArray) -> IntArray:
        """Give each key's position in `keys`, or -1."""
        return _probe(self._slots, self.keys, wanted)


@kernel
def grams(symbols: IntArray, order: int) -> IntArray:
    """Hash the run of `order` symbols that starts at each position; 0 where none fits."""
    keys = np.zeros(len(symbols), np.int64)
    whole = keys[: max(0, len(symbols) - order + 1)]
    for offset in range(order):
        shifted = symbols[offset:]
        for at in range(len(whole)):
            whole[at] = (whole[at] + shifted[at]) * _MIXER
    return keys


@kernel
def distinct(keys: IntArray) -> IntArray:
    """Drop repeated keys, several times faster than sorting them."""
    size = 2
    while size < 2 * len(keys):
        size *= 2
    slots, kept, count = np.full(size, -1, np.int32), np.empty(len(keys), np.int64), 0
    for key in keys:
        slot = _slot(slots, kept, key)
        if slots[slot] < 0:
            slots[slot], kept[count] = count, key
            count += 1
    return kept[:count].copy()


@kernel
def _slot(slots: IntArray, keys: IntArray, key: int) -> int:
    """Probe linearly for the key's slot, or for the free one that it would take."""
    mask = len(slots) - 1
    slot = (key * _MIXER >> 32) & mask
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _fill(keys: IntArray, size: int) -> IntArray:
    slots = np.full(size, -1, np.int32)
    for position, key in enumerate(keys):
        slots[_slot(slots, keys, key)] = position
    return slots


@kernel
def _probe(slots: IntArray, keys: IntArray, wanted: IntArray) -> IntArray:
    found = np.empty(len(wanted), np.int32)
    for at, key in enumerate(wanted):
        found[at] = slots[_slot(slots, keys, key)]
    return found
