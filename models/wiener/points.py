"""Straight distances between points, none of them stored."""

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import kernel, vector_kernel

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
def survey(points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Give each point's sum of distances to the others, and its distance to the nearest."""
    count = len(points)
    sums, nearest = np.zeros(count), np.full(count, np.inf)
    for first in range(0, count, _BLOCK):
        for one in range(first + 1, count):
            for other in range(first, min(first + _BLOCK, one)):
                length = distance(points, one, other)
                sums[one] += length
                sums[other] += length
                nearest[one] = min(nearest[one], length)
                nearest[other] = min(nearest[other], length)
    return sums, nearest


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
