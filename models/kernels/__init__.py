"""How every numba kernel is compiled. The modules beside this one hold kernels that tasks share."""

from collections.abc import Callable
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

numba.config.CACHE_LOCATOR_CLASSES = "models.kernel_cache.SourceHashLocator"


def kernel(function: Function, **options: Any) -> Function:
    """Compile once into the cache, and release the GIL.

    Never `parallel=True`: its default threading layer aborts when two threads enter it.
    """
    return numba.njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **options)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that float loops use SIMD."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


def leaf_kernel(function: Function) -> Function:
    """As `kernel`, for a helper that allocates nothing and is called in a hot loop.

    It counts no references to its arrays, which would cost more than its own work.
    """
    return kernel(function, _nrt=False)
