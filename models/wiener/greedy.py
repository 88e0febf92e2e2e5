"""The paper's greedy tree on weighted graphs and on points, in O(N²).

Each step adds the edge (v, u) with the least h(v) + w(v, u)·|T|, where h(v) is the sum of v's
distances within the tree T. Ties go to the root, else to the first v; then to the first u.
"""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import Adjacency
from models.wiener.points import Survey, list_nearest
from models.wiener.trees import Tree, measure_from, plant

# How many of a point's nearest neighbours are listed at a time.
_LISTED = 32


def greedy_tree(graph: Adjacency, weights: FloatArray, root: int) -> Tree:
    """Grow it in a connected graph whose neighbours are listed by weight, then by number."""
    starts = graph.starts.astype(np.int64)
    zeros = np.zeros(len(starts) - 1)
    lists = starts[:-1].copy(), starts[1:], graph.neighbours, weights
    return _grow(root, *lists, np.empty((0, 0)), zeros, zeros, np.arange(len(zeros)))


def greedy_point_tree(points: FloatArray, surveyed: Survey) -> Tree:
    """Grow it in the complete graph of points, from the most central."""
    room = len(points) * _LISTED
    ends = np.arange(_LISTED, room + 1, _LISTED)
    lists = ends.copy(), ends, np.zeros(room, np.uint32), np.empty(room)
    bounds = surveyed.margins, surveyed.radii, surveyed.radii.argsort()
    return _grow(surveyed.centre, *lists, points.astype(np.float64), *bounds)


@kernel
def _grow(
    root: int,
    cursors: IntArray,
    ends: IntArray,
    neighbours: IntArray,
    weights: FloatArray,
    points: FloatArray,
    margins: FloatArray,
    radii: FloatArray,
    by_radius: IntArray,
) -> Tree:
    """A vertex's lightest edge out is looked for only where it may win.

    It is no lighter than the last time, nor than the vertex's margin plus the least radius outside.
    """
    count = len(cursors)
    tree = plant(count)
    tree.vertices[0] = root
    inside = np.zeros(count, np.bool_)
    inside[root] = True
    sums, distances, lightest = np.zeros(count), np.zeros(count), np.zeros(count)
    measured = innermost = tree.parents[0]
    for size in range(1, count):
        while inside[by_radius[innermost]]:
            innermost += 1
        least, winner, radius = np.inf, measured, radii[by_radius[innermost]]
        for place in range(size):
            if sums[place] + lightest[place] * size > least:
                continue
            vertex = tree.vertices[place]
            lightest[place] = max(lightest[place], margins[vertex] + radius)
            cost = sums[place] + lightest[place] * size
            wins_ties = winner != 0 and vertex < tree.vertices[winner]
            if cost > least or (cost == least and not wins_ties):
                continue
            entry, end = cursors[vertex], ends[vertex]
            while entry < end and inside[neighbours[entry]]:
                entry += 1
            if entry == end and len(points):
                entry -= _LISTED
                list_nearest(points, vertex, inside, neighbours[entry:end], weights[entry:end])
            cursors[vertex] = entry
            lightest[place] = weights[entry] if entry < end else np.inf
            cost = sums[place] + lightest[place] * size
            if cost < least or (cost == least and wins_ties):
                least, winner = cost, place
        added, weight = neighbours[cursors[tree.vertices[winner]]], lightest[winner]
        if winner != measured:
            measure_from(tree, size, winner, distances)
            measured = winner
        for place in range(size):
            sums[place] += distances[place] + weight
        tree.vertices[size], tree.parents[size], tree.weights[size] = added, winner, weight
        sums[size], distances[size] = least, weight
        inside[added] = True
        if weight == 0 and len(points):
            # A repeated point only ever ties with its first copy, and loses.
            lightest[size] = np.inf
    return tree
