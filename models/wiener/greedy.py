"""The paper's greedy tree on weighted graphs and on points, in O(N²).

Each step adds the edge (v, u) with the least h(v) + w(v, u)·|T|, where h(v) is the sum of v's
distances within the tree T. Ties go to the root, else to the first v; then to the first u.
"""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import Adjacency
from models.wiener.points import list_nearest
from models.wiener.trees import Tree, measure_from, plant

# How many of a point's nearest neighbours are listed at a time.
_LISTED = 32
_NO_POINTS = np.empty((0, 0))


def greedy_tree(graph: Adjacency, weights: FloatArray, root: int) -> Tree:
    """Grow it in a connected graph whose neighbours are listed by weight, then by number."""
    starts, neighbours = graph
    bounds = np.zeros(len(starts) - 1)
    return _grow(root, starts[:-1].copy(), starts[1:], neighbours, weights, bounds, _NO_POINTS)


def greedy_point_tree(points: FloatArray, nearest: FloatArray, root: int) -> Tree:
    """Grow it in the complete graph of points, given each one's nearest distance."""
    room = len(points) * _LISTED
    ends = np.arange(_LISTED, room + 1, _LISTED)
    neighbours, weights = np.zeros(room, np.uint32), np.empty(room)
    # Distances that were measured in float32 may be a little over.
    bounds = nearest * (1 - 1e-4)
    return _grow(root, ends.copy(), ends, neighbours, weights, bounds, points.astype(np.float64))


@kernel
def _grow(
    root: int,
    cursors: IntArray,
    ends: IntArray,
    neighbours: IntArray,
    weights: FloatArray,
    bounds: FloatArray,
    points: FloatArray,
) -> Tree:
    """`bounds` never exceeds a vertex's lightest edge out, which is found only if it may win."""
    count = len(cursors)
    tree = plant(count)
    tree.vertices[0] = root
    inside = np.zeros(count, np.bool_)
    inside[root] = True
    sums, distances, lightest = np.zeros(count), np.zeros(count), np.full(count, bounds[root])
    measured = np.int64(0)
    for size in range(1, count):
        least, winner = np.inf, measured
        for place in range(size):
            if sums[place] + lightest[place] * size > least:
                continue
            vertex = tree.vertices[place]
            entry, end = cursors[vertex], ends[vertex]
            while entry < end and inside[neighbours[entry]]:
                entry += 1
            if entry == end and len(points):
                entry -= _LISTED
                list_nearest(points, vertex, inside, neighbours[entry:end], weights[entry:end])
            cursors[vertex] = entry
            lightest[place] = weights[entry] if entry < end else np.inf
            cost = sums[place] + lightest[place] * size
            if cost < least or (cost == least and winner and vertex < tree.vertices[winner]):
                least, winner = cost, place
        added, weight = neighbours[cursors[tree.vertices[winner]]], lightest[winner]
        if winner != measured:
            measure_from(tree, size, winner, distances)
            measured = winner
        for place in range(size):
            sums[place] += distances[place] + weight
        tree.vertices[size], tree.parents[size], tree.weights[size] = added, winner, weight
        sums[size], distances[size], lightest[size] = least, weight, bounds[added]
        inside[added] = True
    return tree
