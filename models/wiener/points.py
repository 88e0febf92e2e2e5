"""Straight distances between points, none of them stored."""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, vector_kernel
from models.wiener.slices import run_in_slices
from models.wiener.trees import Tree, empty_tree

# This many points are compared with all the others in one matrix product.
_BLOCK = 128


@vector_kernel
def distance(points: FloatArray, one: int, other: int) -> float:
    total = 0.0
    for axis in range(points.shape[1]):
        difference = np.float64(points[one, axis]) - np.float64(points[other, axis])
        total += difference * difference
    return np.sqrt(total)


@kernel
def distance_steps(points: FloatArray) -> int:
    """Give what one `distance` costs: SIMD takes about eight axes in a step."""
    return 1 + points.shape[1] // 8


class PairDistances(NamedTuple):
    """What is kept of the distances between all pairs of points."""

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


def pair_distances(points: FloatArray) -> PairDistances:
    count = len(points)
    totals, originals = np.zeros((3, count)), np.arange(count)
    centred = points - np.add.reduce(points) / count
    squares = np.vecdot(centred, centred)
    radii = np.sqrt(squares, dtype=np.float64)
    buffer = np.empty(min(count, _BLOCK) * count, points.dtype)
    for first in range(0, count, _BLOCK):
        last = min(first + _BLOCK, count)
        products = buffer[: (last - first) * last].reshape(-1, last)
        np.matmul(centred[first:last], centred[:last].T, out=products)
        run_in_slices(_add_pairs, first, last, points, products, squares, radii, originals, totals)
    sums, inverses, margins = totals[0], totals[1], totals[2]
    # The margins are lower bounds, so they allow for what float32 may have rounded up.
    margins -= 1e-4 * radii.max()
    return PairDistances(float(sums.sum()) / 2, float(inverses.sum()), sums, radii, margins)


@vector_kernel
def _add_pairs(
    first: int,
    last: int,
    steps: int,
    points: FloatArray,
    products: FloatArray,
    squares: FloatArray,
    radii: FloatArray,
    originals: IntArray,
    totals: FloatArray,
) -> int:
    """Add each pair of a block's point and an earlier one to the totals.

    `originals` gives each point's first copy, so that repeated points are compared only once.
    """
    sums, inverses, margins = totals[0], totals[1], totals[2]
    # Between close points |a|² + |b|² - 2ab leaves too few digits, and in a few dimensions it saves
    # nothing: those distances are measured directly.
    close = 0.02 if points.shape[1] > 8 else 4.0
    for one in range(first, last):
        row = products[one % _BLOCK]
        total, inverse, least, original = 0.0, 0.0, np.inf, one
        for other in range(one):
            both = squares[one] + squares[other]
            square = both - 2 * row[other]
            if square > close * both:
                length = np.sqrt(square)
            elif originals[other] == original:
                length = 0.0
            else:
                length = distance(points, one, other)
                steps -= distance_steps(points)
                if length == 0:
                    original = originals[other]
            total += length
            sums[other] += length
            least = min(least, length - radii[other])
            margins[other] = min(margins[other], length - radii[one])
            inverse += 1 / length if length else np.inf
        sums[one], inverses[one], margins[one], originals[one] = total, inverse, least, original
        steps -= one
        if steps <= 0:
            return one + 1
    return last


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


def euclidean_spanning_tree(points: FloatArray) -> Tree:
    """Grow the minimum spanning tree by Prim's algorithm, ties to the first."""
    count = len(points)
    tree = empty_tree(count)
    # By point: its distance to the tree, or -1 once inside, and the place that is that near.
    gaps, anchors = np.full(count, np.inf), np.zeros(count, np.int64)
    run_in_slices(_add_nearest, 1, count, points, tree, gaps, anchors)
    return tree


@kernel
def _add_nearest(
    first: int,
    count: int,
    steps: int,
    points: FloatArray,
    tree: Tree,
    gaps: FloatArray,
    anchors: IntArray,
) -> int:
    stop = min(count, first + 1 + steps // (count * distance_steps(points)))
    for place in range(first, stop):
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
    return stop
