"""Sum the rows of a table that a text's n-grams or words pick out."""

import numpy as np

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, vector_kernel


@kernel
def add_normalised_sums(
    positions: Array,
    starts: IntArray,
    texts: IntArray,
    table: FloatArray,
    padding: float,
    out: FloatArray,
) -> None:
    """Add to `out` a row for each of `texts`: its sums, over the root of the first column's."""
    sums = np.empty(table.shape[1], np.float32)
    for at, text in enumerate(texts):
        sum_rows(table, positions[starts[text] : starts[text + 1]], sums)
        factor = 1 / np.sqrt(abs(sums[0]) + padding)
        for column in range(1, len(sums)):
            out[at, column - 1] += sums[column] * factor


@vector_kernel
def sum_rows(table: FloatArray, rows: Array, sums: FloatArray) -> None:
    if len(sums) == 2:
        cells, first, second = table.reshape(-1), np.float32(0), np.float32(0)
        for row in rows:
            first += cells[np.uint32(2 * row)]
            second += cells[np.uint32(2 * row + 1)]
        sums[0], sums[1] = first, second
        return
    sums[:] = 0
    # Eight rows at a time, so that their loads overlap and `sums` is seldom written.
    whole = len(rows) & -8
    for at in range(0, whole, 8):
        a, b, c, d, e, f, g, h = rows[at : at + 8]
        for column in range(len(sums)):
            sums[column] += (
                table[a, column] + table[b, column] + table[c, column] + table[d, column]
            ) + (table[e, column] + table[f, column] + table[g, column] + table[h, column])
    for row in rows[whole:]:
        for column in range(len(sums)):
            sums[column] += table[row, column]
