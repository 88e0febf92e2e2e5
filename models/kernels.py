"""How every numba kernel is compiled."""

from collections.abc import Callable
from typing import Any, TypeVar

from numba import njit

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile once into the cache, and release the GIL.

    Never `parallel=True`: its default threading layer aborts when two threads enter it.
    """
    return njit(function, cache=True, nogil=True, no_cfunc_wrapper=True)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that float loops use SIMD."""
    return njit(
        function,
        cache=True,
        nogil=True,
        no_cfunc_wrapper=True,
        fastmath={"reassoc", "contract", "nsz"},
    )
