"""How every numba kernel is compiled."""

import hashlib
import inspect
import os
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function, **options: Any) -> Function:
    """Compile once into the cache, and release the GIL.

    A kernel calls only kernels of its own package. Never `parallel=True`: its default threading
    layer aborts when two threads enter it.
    """
    numba.config.CACHE_DIR = _cache_folder(Path(inspect.getfile(function)).parent)
    return numba.njit(function, cache=True, nogil=True, no_cfunc_wrapper=True, **options)


def vector_kernel(function: Function) -> Function:
    """As `kernel`, but sums may be reordered so that float loops use SIMD."""
    return kernel(function, fastmath={"reassoc", "contract", "nsz"})


@cache
def _cache_folder(package: Path) -> str:
    """numba sees a change only in a kernel's own file, not in those of the kernels it calls."""
    sources = b"".join(path.read_bytes() for path in sorted(package.glob("*.py")))
    root = os.environ.get("NUMBA_CACHE_DIR") or Path(__file__).with_name("__pycache__")
    return str(Path(root, hashlib.sha256(sources).hexdigest()[:16]))
