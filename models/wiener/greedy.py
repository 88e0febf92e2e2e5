"""The paper's greedy tree on weighted graphs and on points, in O(N²).

Each step adds the edge (v, u) with the least h(v) + w(v, u)·|T|, where h(v) is the sum of v's
distances within the tree T. Ties go to the root, else to the first v; then to the first u.
"""

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel
from models.wiener.adjacency import Adjacency
from models.wiener.points import PairDistances, distance_steps, list_nearest
from models.wiener.slices import run_in_slices
from models.wiener.trees import Tree, empty_tree, tree_distances

# How many of a point's nearest neighbours are listed at a time.
_LISTED = 32


def greedy_tree(graph: Adjacency, weights: FloatArray, root: int) -> Tree:
    """Grow it in a connected graph whose neighbours are listed by weight, then by number."""
    starts = graph.starts.astype(np.int64)
    zeros = np.zeros(len(starts) - 1)
    lists = starts[:-1].copy(), starts[1:], graph.neighbours, weights
    return _grow(root, *lists, np.empty((0, 0)), zeros, zeros, np.arange(len(zeros)))


def greedy_point_tree(points: FloatArray, distances: PairDistances) -> Tree:
    """Grow it in the complete graph of points, from the most central."""
    room = len(points) * _LISTED
    ends = np.arange(_LISTED, room + 1, _LISTED)
    lists = ends.copy(), ends, np.zeros(room, np.uint32), np.empty(room)
    bounds = distances.margins, distances.radii, distances.radii.argsort()
    return _grow(distances.centre, *lists, points, *bounds)


def _grow(root: int, cursors: IntArray, *edges: Array) -> Tree:
    count = len(cursors)
    tree, inside = empty_tree(count), np.zeros(count, np.bool_)
    tree.vertices[0], inside[root] = root, True
    run_in_slices(_add_vertices, 1, count, tree, inside, np.zeros((2, count)), cursors, *edges)
    return tree


@kernel
def _add_vertices(
    first: int,
    count: int,
    steps: int,
    tree: Tree,
    inside: Array,
    costs: FloatArray,
    cursors: IntArray,
    ends: IntArray,
    neighbours: IntArray,
    weights: FloatArray,
    points: FloatArray,
    margins: FloatArray,
    radii: FloatArray,
    by_radius: IntArray,
) -> int:
    """Look up a vertex's lightest edge out of the tree only if a lower bound lets it win.

    That edge is no lighter than at the last look, nor than the vertex's margin plus the least
    radius outside the tree.
    """
    # By place: h, and the lower bound.
    sums, lightest = costs[0], costs[1]
    distances = np.zeros(count)
    measured = innermost = tree.parents[0]
    tree_distances(tree, first, measured, distances)
    for size in range(first, count):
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
                if steps <= 0:
                    # The next slice chooses this vertex afresh, with the lists made so far.
                    return size
                steps -= count * distance_steps(points)
                entry -= _LISTED
                list_nearest(points, vertex, inside, neighbours[entry:end], weights[entry:end])
            cursors[vertex] = entry
            lightest[place] = weights[entry] if entry < end else np.inf
            cost = sums[place] + lightest[place] * size
            if cost < least or (cost == least and wins_ties):
                least, winner = cost, place
        added, weight = neighbours[cursors[tree.vertices[winner]]], lightest[winner]
        if winner != measured:
            tree_distances(tree, size, winner, distances)
            measured = winner
        for place in range(size):
            sums[place] += distances[place] + weight
        tree.vertices[size], tree.parents[size], tree.weights[size] = added, winner, weight
        sums[size], distances[size] = least, weight
        inside[added] = True
        if weight == 0 and len(points):
            # A repeated point only ever ties with its first copy, and loses.
            lightest[size] = np.inf
        steps -= 2 * size
        if steps <= 0:
            return size + 1
    return count
