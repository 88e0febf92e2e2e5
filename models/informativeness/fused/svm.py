"""A linear SVM with squared hinge loss, by dual coordinate descent (Hsieh et al., 2008).

An n-gram is present or absent, and is scaled by how unevenly the labels use it (Wang and
Manning, 2012). So a row needs only its n-grams' positions, four bytes each.
"""

from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, vector_kernel


class Matrix(NamedTuple):
    positions: Array
    starts: IntArray
    dense: FloatArray


@kernel
def saturating_counts(numbers: Array, size: int) -> Array:
    """Count up to 255, in bytes, of which four times as many stay in cache."""
    counts = np.zeros(size, np.uint8)
    for number in numbers:
        counts[number] += counts[number] < 255
    return counts


@kernel
def count_ngrams(matrix: Matrix, rows: IntArray, labels: IntArray, counts: Array) -> None:
    """Add each row's n-grams to its label's row of `counts`."""
    for row in rows:
        line = counts[labels[row]]
        for position in matrix.positions[matrix.starts[row] : matrix.starts[row + 1]]:
            line[position] += 1


@vector_kernel
def sum_rows(matrix: Matrix, rows: IntArray, values: FloatArray) -> FloatArray:
    """Add up the values of each row's n-grams."""
    sums = np.empty(len(rows), np.float32)
    for at, row in enumerate(rows):
        own, total = matrix.positions[matrix.starts[row] : matrix.starts[row + 1]], np.float32(0)
        for entry in range(len(own)):
            total += values[own[entry]]
        sums[at] = total
    return sums


@vector_kernel
def descend(
    matrix: Matrix,
    rows: IntArray,
    signs: FloatArray,
    diagonal: FloatArray,
    inverse_norms: FloatArray,
    duals: FloatArray,
    table: FloatArray,
    slopes: FloatArray,
) -> None:
    """Visit each row once, moving `duals`, `slopes` and the weights in `table`.

    `table` holds each n-gram's square and its weight side by side, for the cache's sake. In a row
    its value is `inverse_norms[row] * sqrt(square)`; the weight includes that root.
    `diagonal` is the paper's D, 1 / 2C.
    """
    positions, starts, dense = matrix
    cells = table.reshape(-1)
    for row in rows:
        own, values = positions[starts[row] : starts[row + 1]], dense[row]
        margin, length = np.float32(0), np.float32(1)
        for position in own:
            margin += cells[np.uint32(2 * position + 1)]
        margin *= inverse_norms[row]
        for column in range(len(values)):
            margin += slopes[column] * values[column]
            length += values[column] * values[column]
        gradient = signs[row] * margin - 1 + duals[row] * diagonal[row]
        change = max(-gradient / (length + diagonal[row]), -duals[row])
        if change:
            duals[row] += change
            step = np.float32(change * signs[row])
            for column in range(len(values)):
                slopes[column] += step * values[column]
            step *= inverse_norms[row]
            for position in own:
                cells[np.uint32(2 * position + 1)] += step * cells[np.uint32(2 * position)]
