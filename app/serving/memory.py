"""How much memory a loaded model takes, which can be ten times its stored size."""

import gc
import sys
from logging import Logger
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

import numpy as np
from numba.core.dispatcher import Dispatcher

# These belong to the program, and lead on to everything else in the process.
_CODE = (type, ModuleType, FunctionType, BuiltinFunctionType, Dispatcher, Logger)


def deep_size(root: object, shared: object = None) -> int:
    """Count the bytes of all that `root` refers to, except what `shared` refers to as well."""
    seen: set[int] = set()
    # By address, since an array and a tensor may have the same data.
    buffers: dict[int, int] = {}
    _walk(shared, seen, buffers)
    shared_buffers = sum(buffers.values())
    return _walk(root, seen, buffers) + sum(buffers.values()) - shared_buffers


def _walk(root: object, seen: set[int], buffers: dict[int, int]) -> int:
    """Sum the sizes of the objects not yet seen, and note arrays' data in `buffers`."""
    # No model holds a tensor unless torch is imported, and importing it takes seconds.
    tensor = getattr(sys.modules.get("torch"), "Tensor", ())
    total = 0
    pending: list[Any] = [root]
    while pending:
        found = pending.pop()
        if id(found) in seen or isinstance(found, _CODE):
            continue
        seen.add(id(found))
        if isinstance(found, np.ndarray):
            # A view keeps the whole of its base in memory.
            if isinstance(found.base, np.ndarray):
                pending.append(found.base)
            else:
                buffers[found.ctypes.data] = found.nbytes
        elif isinstance(found, tensor):
            storage = found.untyped_storage()
            buffers[storage.data_ptr()] = storage.nbytes()
        else:
            total += sys.getsizeof(found)
            pending += gc.get_referents(found)
            # The garbage collector does not report keys that are strings.
            if isinstance(found, dict):
                pending += found
    return total
