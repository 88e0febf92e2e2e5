"""Find 64-bit keys in a fixed set, many at a time."""

import numpy as np

from models.arrays import IntArray
from models.kernels import kernel

_MIXER = 0x2545F4914F6CDD1D


class KeyIndex:
    def __init__(self, keys: IntArray) -> None:
        self.keys = np.array(keys, np.int64).ravel()
        # A small set gets spare slots, which cost little and spare most collisions.
        self._slots = _fill(self.keys, 1 << max(12, (4 * len(self.keys) + 1).bit_length()))

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: IntArray) -> IntArray:
        """Give each key's position in `keys`, or -1."""
        if not len(self.keys):
            return np.full(len(wanted), -1, np.int32)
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
def _fill(keys: IntArray, size: int) -> IntArray:
    slots, mask = np.full(size, -1, np.int32), size - 1
    for position, key in enumerate(keys):
        slot = (key * _MIXER >> 32) & mask
        while slots[slot] >= 0 and keys[slots[slot]] != key:
            slot = (slot + 1) & mask
        slots[slot] = position
    return slots


@kernel
def _probe(slots: IntArray, keys: IntArray, wanted: IntArray) -> IntArray:
    found, mask = np.empty(len(wanted), np.int32), len(slots) - 1
    for at, key in enumerate(wanted):
        slot = (key * _MIXER >> 32) & mask
        # One test, not two: whether a key is there at all is a branch that cannot be predicted.
        while (slots[slot] >= 0) & (keys[slots[slot]] != key):
            slot = (slot + 1) & mask
        found[at] = slots[slot]
    return found
