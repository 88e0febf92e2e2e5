"""Bit operations that numba lacks. They can be called only from a kernel."""

from typing import Any

from numba.extending import intrinsic


@intrinsic
def popcount(_: Any, bits: Any) -> Any:
    """Count the set bits of an integer in one instruction. The count has the integer's type."""
    return bits(bits), lambda context, builder, signature, values: builder.ctpop(values[0])
