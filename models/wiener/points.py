"""Straight distances between points, none of them stored."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel, vector_kernel
from models.wiener.trees import Tree, plant

# Two blocks of this many points stay in the processor's cache.
_BLOCK = 128


@vector_kernel
def distance(points: FloatArray, one: int, other: int) -> float:
    # Differences, not dot products, so that equal points are at exactly zero.
    total = points.dtype.type(0)
    for axis in range(points.shape[1]):
        difference = points[one, axis] - points[other, axis]
        total += difference * difference
    return np.sqrt(np.float64(total))


@kernel
def survey(points: FloatArray) -> tuple[FloatArray, FloatArray, float]:
    """Give each point's distance sum, its distance to the nearest, and the Harary index."""
    count, harary = len(points), 0.0
    sums, nearest = np.zeros(count), np.full(count, np.inf)
    for first in range(0, count, _BLOCK):
        for one in range(first + 1, count):
            for other in range(first, min(first + _BLOCK, one)):
                length = distance(points, one, other)
                sums[one] += length
                sums[other] += length
                nearest[one] = min(nearest[one], length)
                nearest[other] = min(nearest[other], length)
                harary += 1 / length if length else np.inf
    return sums, nearest, harary


def most_central(sums: FloatArray) -> int:
    """Give the first point of least distance sum, whatever the order of additions rounded."""
    return int(np.argmax(sums <= sums.min() * (1 + 1e-12)))


@kernel
def list_nearest(
    points: FloatArray, origin: int, skipped: IntArray, found: IntArray, lengths: FloatArray
) -> None:
    """Fill `found` with the nearest points that are not skipped, ties to the first.

    Where there are too few, the remaining `lengths` are infinite.
    """
    lengths[:] = np.inf
    for other in range(len(points)):
        if skipped[other]:
            continue
        length = distance(points, origin, other)
        place = len(found) - 1
        if length < lengths[place]:
            while place and length < lengths[place - 1]:
                found[place], lengths[place] = found[place - 1], lengths[place - 1]
                place -= 1
            found[place], lengths[place] = other, length


@kernel
def euclidean_spanning_tree(points: FloatArray) -> Tree:
    """Grow the minimum spanning tree by Prim's algorithm, ties to the first."""
    count = len(points)
    tree = plant(count)
    # By point: its distance to the tree, or -1 once inside, and the place that is that near.
    gaps, anchors = np.full(count, np.inf), np.zeros(count, np.int64)
    for place in range(1, count):
        latest = tree.vertices[place - 1]
        gaps[latest], least = -1.0, np.inf
        for point in range(count):
            if gaps[point] < 0:
                continue
            length = distance(points, latest, point)
            if length < gaps[point]:
                gaps[point], anchors[point] = length, place - 1
            if gaps[point] < least:
                least = tree.weights[place] = gaps[point]
                tree.vertices[place], tree.parents[place] = point, anchors[point]
    return tree


@kernel
def centroids(vectors: FloatArray, rows: IntArray, lengths: IntArray) -> FloatArray:
    """Average the vectors of each run of `rows`."""
    means = np.zeros((len(lengths), vectors.shape[1]), np.float32)
    first = 0
    for run in range(len(lengths)):
        share = np.float32(1 / lengths[run])
        for row in rows[first : first + lengths[run]]:
            for axis in range(vectors.shape[1]):
                means[run, axis] += vectors[row, axis] * share
        first += lengths[run]
    return means
