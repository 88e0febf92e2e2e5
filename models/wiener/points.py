"""Straight distances between points, none of them stored."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, vector_kernel
from models.wiener.trees import Tree, plant

# This many points are compared with all the others in one matrix product.
_BLOCK = 128


@vector_kernel
def distance(points: FloatArray, one: int, other: int) -> float:
    total = points.dtype.type(0)
    for axis in range(points.shape[1]):
        difference = points[one, axis] - points[other, axis]
        total += difference * difference
    return np.sqrt(np.float64(total))


class Survey(NamedTuple):
    wiener_index: float
    harary_index: float
    # The rest are by point. Its distances to the others, added up.
    sums: FloatArray
    # Its distance from the mean.
    radii: FloatArray
    # No other point u is nearer to it than its margin plus u's radius.
    margins: FloatArray

    @property
    def centre(self) -> int:
        """The first point of least distance sum, whatever the order of additions rounded."""
        return int(np.argmax(self.sums <= self.sums.min() * (1 + 1e-12)))


def survey(points: FloatArray) -> Survey:
    count, harary = len(points), 0.0
    sums, margins = np.zeros(count), np.zeros(count)
    centred = points - points.mean(axis=0)
    squares = np.vecdot(centred, centred)
    radii = np.sqrt(squares, dtype=np.float64)
    for first in range(0, count, _BLOCK):
        last = first + _BLOCK
        products = centred[first:last] @ centred[:last].T
        harary += _tally(points, first, products, squares, radii, sums, margins)
    # Less what float32 may have rounded up.
    return Survey(float(sums.sum()) / 2, harary, sums, radii, margins - 1e-4 * radii.max())


@vector_kernel
def _tally(
    points: FloatArray,
    first: int,
    products: FloatArray,
    squares: FloatArray,
    radii: FloatArray,
    sums: FloatArray,
    margins: FloatArray,
) -> float:
    """Count in each pair of a block's point and an earlier one. Gives their inverse distances."""
    inverses = 0.0
    # Between close points the subtraction leaves too few digits, and in a few dimensions it saves
    # nothing: those distances are measured directly.
    close = 0.02 if points.shape[1] > 8 else 4.0
    for row in range(len(products)):
        one = first + row
        total, least = 0.0, np.inf
        for other in range(one):
            both = squares[one] + squares[other]
            square = both - 2 * products[row, other]
            length = np.sqrt(square) if square > close * both else distance(points, one, other)
            total += length
            sums[other] += length
            least = min(least, length - radii[other])
            margins[other] = min(margins[other], length - radii[one])
            inverses += 1 / length if length else np.inf
        sums[one], margins[one] = total, least
    return inverses


@kernel
def list_nearest(
    points: FloatArray, origin: int, skipped: Array, found: IntArray, lengths: FloatArray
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
