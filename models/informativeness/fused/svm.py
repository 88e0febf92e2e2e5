"""Linear SVMs with squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

An n-gram is present or absent, and is scaled by how unevenly the labels use it (Wang and
Manning, 2012). So a row needs only its n-grams' positions, four bytes each.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.informativeness.fused.sums import sum_rows
from models.kernels import kernel, vector_kernel

# Added to each count in the naive Bayes log-count ratios.
_SMOOTHING = 0.25
# Where more than one label in this many moves, whole rows of the table are updated at once.
_DENSE_UPDATE = 8


class Matrix(NamedTuple):
    positions: Array
    starts: IntArray
    dense: FloatArray


class Problem(NamedTuple):
    """For each row of the matrix."""

    # A column for each classifier: 1 or -1 with `hinge`, or else any number, for ridge regression.
    targets: FloatArray
    hinge: bool
    # The paper's D, 1 / 2C.
    diagonal: FloatArray
    inverse_norms: FloatArray


@kernel
def saturating_counts(numbers: Array, size: int) -> Array:
    """Count up to 255, in bytes, of which four times as many stay in cache."""
    counts = np.zeros(size, np.uint8)
    for number in numbers:
        counts[number] += counts[number] < 255
    return counts


@kernel
def count_ngrams(matrix: Matrix, rows: IntArray, labels: IntArray, counts: FloatArray) -> None:
    """Add each row's n-grams to its label's column of `counts`."""
    for row in rows:
        label = np.uint32(labels[row])
        for position in matrix.positions[matrix.starts[row] : matrix.starts[row + 1]]:
            counts[position, label] += 1


@vector_kernel
def largest_ratios(counts: FloatArray, labels: int) -> tuple[FloatArray, FloatArray]:
    """Give each n-gram's count, and its most uneven ratio of one label's use to the others'."""
    totals, ratios = np.zeros(len(counts), np.float32), np.ones(len(counts), np.float32)
    by_label, smoothing = np.zeros(labels), np.float32(_SMOOTHING)
    for ngram in range(len(counts)):
        total = np.float32(0)
        for label in range(labels):
            total += counts[ngram, label]
            by_label[label] += counts[ngram, label]
        totals[ngram] = total
    room = _SMOOTHING * len(counts) + 1e-9
    sizes = ((by_label.sum() - by_label + room) / (by_label + room)).astype(np.float32)
    shares = np.empty(labels, np.float32)
    # Positive floats are ordered as their bits are, and a maximum of integers is vectorised.
    share_bits, ratio_bits = shares.view(np.int32), ratios.view(np.int32)
    for ngram in range(len(counts)):
        rest, most = totals[ngram] + smoothing, np.int32(0)
        for label in range(labels):
            inside = (counts[ngram, label] + smoothing) * sizes[label]
            outside = rest - counts[ngram, label]
            shares[label] = np.divide(max(inside, outside), min(inside, outside))
        for label in range(labels):
            most = max(most, share_bits[label])
        ratio_bits[ngram] = most
    return totals, ratios


@vector_kernel
def squared_norms(matrix: Matrix, rows: IntArray, squares: FloatArray) -> FloatArray:
    sums = np.empty(len(rows), np.float32)
    for at, row in enumerate(rows):
        own, total = matrix.positions[matrix.starts[row] : matrix.starts[row + 1]], np.float32(0)
        for entry in range(len(own)):
            total += squares[own[entry]]
        sums[at] = total
    return sums


@vector_kernel
def descend(
    matrix: Matrix,
    rows: IntArray,
    problem: Problem,
    duals: FloatArray,
    table: FloatArray,
    slopes: FloatArray,
) -> None:
    """Visit each row once, moving the signed `duals`, `slopes` and the weights in `table`.

    `table` holds each n-gram's square and its weights side by side, for the cache's sake. In a row
    its value is `inverse_norms[row] * sqrt(square)`; the weights include that root.
    """
    positions, starts, dense = matrix
    sums, steps = np.empty(table.shape[1], np.float32), np.zeros(table.shape[1], np.float32)
    moved = np.empty(len(slopes), np.uint32)
    for row in rows:
        own, values = positions[starts[row] : starts[row + 1]], dense[row]
        inverse_norm, diagonal = problem.inverse_norms[row], problem.diagonal[row]
        sum_rows(table, own, sums)
        curvature, count = diagonal + sums[0] * inverse_norm * inverse_norm, 0
        for column in range(len(values)):
            curvature += values[column] * values[column]
        for label in range(len(slopes)):
            margin = sums[label + 1] * inverse_norm
            for column in range(len(values)):
                margin += slopes[label, column] * values[column]
            target, dual = problem.targets[row, label], duals[row, label]
            step = (target - margin - dual * diagonal) / curvature
            if problem.hinge and (dual + step) * target < 0:
                step = -dual
            steps[label + 1] = step * inverse_norm
            if step:
                duals[row, label] += step
                for column in range(len(values)):
                    slopes[label, column] += step * values[column]
                moved[count] = label + 1
                count += 1
        if count > 2 and count * _DENSE_UPDATE > len(slopes):
            for position in own:
                square = table[position, 0]
                for column in range(len(steps)):
                    table[position, column] += steps[column] * square
        else:
            for column in moved[:count]:
                step = steps[column]
                for position in own:
                    table[position, column] += step * table[position, 0]
