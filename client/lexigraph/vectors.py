"""Vectors travel as base64 of little-endian float32, a third of the size of JSON numbers."""

from binascii import a2b_base64, b2a_base64
from collections.abc import Sequence
from typing import TypedDict

import numpy as np
from numpy.typing import ArrayLike, NDArray


class Embedded(TypedDict):
    model: str
    vectors: NDArray[np.float32]


def from_base64(rows: Sequence[str], dimensions: int = 0) -> NDArray[np.float32]:
    # A bytearray, so that the caller may write to the array.
    flat = np.frombuffer(bytearray().join(map(a2b_base64, rows)), "<f4")
    return flat.reshape(len(rows), -1 if rows else dimensions)


def to_base64(vectors: ArrayLike) -> list[str]:
    rows = np.ascontiguousarray(np.atleast_2d(np.asarray(vectors, "<f4")))
    if rows.ndim != 2:
        raise ValueError(f"Give one vector, or one a row; this array has the shape {rows.shape}.")
    return [b2a_base64(row.data, newline=False).decode() for row in rows if row.size]
