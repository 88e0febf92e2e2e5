"""The trie of word prefixes. The map's context is cleared between words, so its state depends
only on the prefix read so far, and one visit to each is enough."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.kernels.code_points import to_code_points


@dataclass(frozen=True)
class Trie:
    """Nodes are in order of depth, and node 0 is the empty prefix."""

    parents: IntArray
    # Code points.
    letters: IntArray
    counts: FloatArray
    depths: IntArray

    def __len__(self) -> int:
        return len(self.parents)

    @property
    def keys(self) -> IntArray:
        """What `find_child` searches. They ascend, as each level follows its parents' order."""
        return self.parents << 32 | self.letters

    def levels(self) -> list[slice]:
        starts = np.searchsorted(self.depths, np.arange(1, self.depths[-1] + 2))
        return [slice(start, end) for start, end in pairwise(starts.tolist())]

    def heaviest(self, limit: int) -> "Trie":
        """Keep the most frequent nodes. No child outweighs its parent, so they form a trie."""
        kept = np.sort(np.argsort(-self.counts, kind="stable")[: limit + 1])
        parents = np.searchsorted(kept, self.parents[kept])
        return Trie(parents, self.letters[kept], self.counts[kept], self.depths[kept])


def build_trie(words: Sequence[str], counts: FloatArray | None = None) -> tuple[Trie, IntArray]:
    """Give the trie, and the node that each letter of the joined words reaches."""
    counts = np.ones(len(words)) if counts is None else counts
    points, starts = to_code_points(words)
    lengths = np.diff(starts)
    reached = np.zeros(len(points), np.int64)
    keys, weights = [np.zeros(1, np.int64)], [counts.sum(keepdims=True)]
    size = 1
    for depth in range(lengths.max(initial=0)):
        going = np.flatnonzero(lengths > depth)
        positions = starts[going] + depth
        parents = reached[positions - 1] if depth else np.zeros_like(positions)
        level, nodes = np.unique(parents << 32 | points[positions], return_inverse=True)
        reached[positions] = size + nodes
        size += len(level)
        keys.append(level)
        weights.append(np.bincount(nodes, counts[going]))
    depths = np.repeat(np.arange(len(keys)), [len(level) for level in keys])
    joined = np.concatenate(keys)
    return Trie(joined >> 32, joined & 0xFFFFFFFF, np.concatenate(weights), depths), reached


def spell_nodes(trie: Trie, nodes: IntArray) -> list[str]:
    """Give the prefix that each node stands for."""
    spelled = np.zeros((len(nodes), max(1, trie.depths[-1])), np.int32)
    rows = np.arange(len(nodes))
    while len(nodes):
        spelled[rows, trie.depths[nodes] - 1] = trie.letters[nodes]
        going = trie.depths[nodes] > 1
        rows, nodes = rows[going], trie.parents[nodes[going]]
    return spelled.view(f"U{spelled.shape[1]}").ravel().tolist()


@kernel
def find_child(keys: IntArray, node: int, letter: int) -> int:
    """Give the place of (node, letter) in sorted keys, or -1. Nothing follows node -1."""
    if node < 0:
        return -1
    key = np.int64(node) << 32 | letter
    place = np.searchsorted(keys, key)
    return place if place < len(keys) and keys[place] == key else -1  # type: ignore[return-value]
