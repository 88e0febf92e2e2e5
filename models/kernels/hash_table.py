"""A hash table of integer keys, with open addressing and linear probing.

It maps a key to its position in the list it was built from, so values go in an array beside it.
From Python use `KeyIndex.find`; in a kernel, pass `KeyIndex.table` to `position`. Only the keys
are ever stored with weights, so the layout of the slots may change.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import IntArray
from models.kernels import kernel, leaf_kernel

_MULTIPLIER = 0x2545F4914F6CDD1D
# A load factor of at most a quarter keeps most probes to one step.
_SLOTS_PER_KEY = 4
# For a table that is read many times, spare slots cost little and avoid most collisions.
_MIN_INDEX_KEYS = 1024
_BLOCK_KEYS = 1024


class HashTable(NamedTuple):
    # Positions in `keys`, with -1 in an empty slot. The length is a power of two.
    slots: IntArray
    # One spare entry follows the keys, so that -1 is a valid index even if there are none.
    keys: IntArray


class KeyIndex:
    """A fixed list of 64-bit keys. A repeated key is found at its last position."""

    def __init__(self, keys: IntArray) -> None:
        padded = np.append(np.asarray(keys).astype(np.int64, copy=False), 0)
        self.keys = padded[:-1]
        self.table = HashTable(_fill(padded), padded)

    def __len__(self) -> int:
        return len(self.keys)

    def find(self, wanted: IntArray) -> IntArray:
        """Give each key's position in `keys`, or -1."""
        return _positions(self.table.slots, self.table.keys, wanted)


@leaf_kernel
def position(table: HashTable, key: int) -> int:
    """Give the key's position, or -1."""
    return table.slots[_probe(table.slots, table.keys, key)]


@leaf_kernel
def _first_slot(size: int, key: int) -> np.uint64:
    # Unsigned, since the compiler assumes that signed products never overflow.
    wide, half = np.uint64(key), np.uint64(32)
    return (wide ^ (wide >> half)) * np.uint64(_MULTIPLIER) >> half & np.uint64(size - 1)


@leaf_kernel
def _probe(slots: IntArray, keys: IntArray, key: int) -> int:
    """Give the slot that holds the key, or the empty one where it belongs."""
    mask, slot = len(slots) - 1, np.int64(_first_slot(len(slots), key))
    # `&` and not `and`: whether a key is present is a branch that cannot be predicted.
    while (slots[slot] >= 0) & (keys[slots[slot]] != key):
        slot = (slot + 1) & mask
    return slot  # type: ignore[return-value]


@kernel
def _empty_slots(count: int) -> IntArray:
    size = 256
    while size < _SLOTS_PER_KEY * count:
        size *= 2
    return np.full(size, -1, np.int32)


@kernel
def _fill(padded: IntArray) -> IntArray:
    slots = _empty_slots(max(len(padded), _MIN_INDEX_KEYS))
    for at in range(len(padded) - 1):
        slots[_probe(slots, padded, padded[at])] = at
    return slots


@kernel
def _positions(slots: IntArray, keys: IntArray, wanted: IntArray) -> IntArray:
    """Collisions cannot be predicted, so a first pass without branches only lists them."""
    found, collided = np.empty(len(wanted), np.int32), np.empty(_BLOCK_KEYS, np.uint32)
    spare = np.uint32(len(keys) - 1)
    for first in range(0, len(wanted), _BLOCK_KEYS):
        block, places = wanted[first : first + _BLOCK_KEYS], found[first : first + _BLOCK_KEYS]
        for at in range(len(block)):
            places[at] = _first_slot(len(slots), block[at])
        count = np.uint32(0)
        for at in range(len(block)):
            places[at] = held = slots[np.uint32(places[at])]
            collided[count] = at
            count += np.uint32((held >= 0) & (keys[min(np.uint32(held), spare)] != block[at]))
        for at in collided[:count]:
            places[at] = slots[_probe(slots, keys, block[at])]
    return found
