"""Sum the rows of a table that a text's n-grams or words pick out."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from models.arrays import Array, FloatArray, IntArray
from models.kernels import kernel, leaf_kernel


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
        factor, own = np.float32(1 / np.sqrt(abs(sums[0]) + padding)), out[at]
        for column in range(len(own)):
            own[column] += sums[column + 1] * factor


@leaf_kernel
def sum_rows(table: FloatArray, rows: Array, sums: FloatArray) -> None:
    """The table has two columns or more. They are summed in blocks; the last may overlap."""
    width, done = table.shape[1], 0
    while done < width:
        if width - done > 32 and width >= 64:
            done = _sum_block(table, rows, sums, min(done, width - 64), 64)
        elif width - done > 4 and width >= 16:
            done = _sum_block(table, rows, sums, min(done, width - 16), 16)
        elif width >= 4:
            done = _sum_block(table, rows, sums, min(done, width - 4), 4)
        else:
            done = _sum_block(table, rows, sums, min(done, width - 2), 2)


@intrinsic(prefer_literal=True)
def _sum_block(_: Any, table: Any, rows: Any, sums: Any, start: Any, lanes: Any) -> Any:
    """`sums[start:end] = table[rows, start:end].sum(axis=0)`, giving `end = start + lanes`.

    The sums stay in vector registers, which numba does not manage for a loop over columns.
    """
    floats = all(array.dtype == types.float32 and array.layout == "C" for array in (table, sums))
    if not (floats and rows.dtype == types.uint32 and isinstance(lanes, types.IntegerLiteral)):
        return None
    vector = ir.VectorType(ir.FloatType(), lanes.literal_value)

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        cells, picks, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, values[:3], strict=False)
        )
        first, width = values[3], builder.extract_value(cells.shape, 1)

        def block(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        total = cgutils.alloca_once_value(builder, vector(None))
        with cgutils.for_range(builder, picks.nitems) as loop:
            pick = cgutils.get_item_pointer(context, builder, rows, picks, [loop.index])
            row = builder.mul(builder.zext(builder.load(pick), width.type), width)
            found = builder.load(block(cells, builder.add(row, first)), align=4)
            builder.store(builder.fadd(builder.load(total), found), total)
        builder.store(builder.load(total), block(out, first), align=4)
        return builder.add(first, first.type(vector.count))

    return types.intp(table, rows, sums, types.intp, lanes), generate
