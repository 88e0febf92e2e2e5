"""Graphs as the kernels read them."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel


class Edges(NamedTuple):
    tails: IntArray
    heads: IntArray
    weights: FloatArray

    @property
    def uniform(self) -> bool:
        """Whether all have one positive weight, so that counting hops is enough."""
        return bool(0 < self.weights.min() == self.weights.max())

    def take(self, positions: Array) -> "Edges":
        return Edges(self.tails[positions], self.heads[positions], self.weights[positions])


class Adjacency(NamedTuple):
    """The neighbours of v are `neighbours[starts[v] : starts[v + 1]]`."""

    # Both are uint32, so that numba does not test each index for a minus sign.
    starts: IntArray
    neighbours: IntArray


@kernel
def adjacency_lists(count: int, tails: IntArray, heads: IntArray) -> tuple[Adjacency, IntArray]:
    """List each edge at both its ends, in the order given. Also give each entry's edge."""
    starts = np.zeros(count + 1, np.uint32)
    for edge in range(len(tails)):
        starts[tails[edge] + 1] += 1
        starts[heads[edge] + 1] += 1
    for vertex in range(count):
        starts[vertex + 1] += starts[vertex]
    free = starts.copy()
    neighbours = np.empty(2 * len(tails), np.uint32)
    edges = np.empty(2 * len(tails), np.uint32)
    for edge in range(len(tails)):
        for here, there in ((tails[edge], heads[edge]), (heads[edge], tails[edge])):
            neighbours[free[here]] = there
            edges[free[here]] = edge
            free[here] += 1
    return Adjacency(starts, neighbours), edges


@kernel
def find_set(leaders: IntArray, vertex: int) -> int:
    """Find a vertex's set in a union-find forest."""
    while leaders[vertex] != vertex:
        leaders[vertex] = leaders[leaders[vertex]]
        vertex = leaders[vertex]
    return vertex


@kernel
def kruskal(count: int, tails: IntArray, heads: IntArray) -> tuple[IntArray, IntArray]:
    """Run Kruskal's algorithm over edges in the order given.

    Gives the edges that it keeps, and for each vertex the first vertex of its component.
    """
    leaders = np.arange(count)
    kept = np.empty(count, np.int64)
    size = 0
    for edge in range(len(tails)):
        one, other = find_set(leaders, tails[edge]), find_set(leaders, heads[edge])
        if one != other:
            leaders[max(one, other)] = min(one, other)
            kept[size] = edge
            size += 1
    for vertex in range(count):
        leaders[vertex] = leaders[leaders[vertex]]
    return kept[:size], leaders


def normalised(wiener_index: float, count: int) -> float:
    return wiener_index / (count - 1) ** 2
