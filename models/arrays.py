"""Array types, and the form in which a list of strings is stored."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import orjson
from numpy.typing import NDArray

Array = NDArray[Any]
FloatArray = NDArray[np.floating[Any]]
IntArray = NDArray[np.integer[Any]]


def pack_strings(strings: Iterable[str]) -> Array:
    """Store strings as an array, since the JSON header of a safetensors file is bounded."""
    return np.frombuffer(orjson.dumps(list(strings)), dtype=np.uint8)


def unpack_strings(packed: Array) -> list[str]:
    return orjson.loads(packed.tobytes())


def unit_rows(matrix: FloatArray) -> FloatArray:
    """Scale each row to length one; a zero row stays zero."""
    lengths = np.linalg.norm(matrix, axis=-1, keepdims=True)
    return matrix / np.where(lengths > 0, lengths, 1)
