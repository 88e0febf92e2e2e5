"""Vectors as callers send and receive them: lists of numbers, or base64 of float32."""

import struct
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
import orjson
import pybase64

from models.arrays import FloatArray
from models.cancellation import cancellation_point
from models.errors import InputError
from models.operation import to_json

Encoding = Literal["float", "base64"]

_FLOATS_AT_ONCE = 250_000
_VECTORS_AT_ONCE = 1024


def to_base64(vectors: FloatArray) -> list[str]:
    data, size = vectors.astype("<f4", copy=False).tobytes(), 4 * vectors.shape[1]
    encode = pybase64.b64encode_as_string
    return [encode(data[start : start + size]) for start in range(0, len(data), size)]


def write_vectors(vectors: FloatArray, encoding: Encoding) -> Any:
    """Give what orjson writes as a list of vectors, with no Python object for each."""
    if encoding == "float" or not len(vectors):
        # In parts, since orjson holds the GIL while it writes.
        parts = np.array_split(vectors, vectors.size // _FLOATS_AT_ONCE + 1)
        return [orjson.Fragment(to_json(part)[1:-1]) for part in parts]
    # Rows padded to whole groups of three bytes are encoded at once, and then cut apart.
    size = 4 * vectors.shape[1]
    padding = -size % 3
    padded = np.zeros((len(vectors), size + padding), np.uint8)
    padded[:, :size] = np.ascontiguousarray(vectors, "<f4").view(np.uint8)
    digits = np.frombuffer(pybase64.b64encode(padded.data), np.uint8).reshape(len(vectors), -1)
    ending = np.frombuffer(b"=" * padding + b'",', np.uint8)
    text = np.empty(1 + len(vectors) * (digits.shape[1] + 3), np.uint8)
    items = text[1:].reshape(len(vectors), -1)
    items[:, 0], items[:, 1:-2], items[:, -len(ending) :] = ord('"'), digits, ending
    text[0], text[-1] = ord("["), ord("]")
    return orjson.Fragment(text.tobytes())


def read_vectors(items: Sequence[Any], dimensions: int, field: str = "vectors[{}]") -> FloatArray:
    """Read vectors in either encoding. An error names the item through `field`."""
    try:
        decoded = [pybase64.b64decode(item, None, True) for item in items]
    except (TypeError, ValueError):
        decoded = []
    if set(map(len, decoded)) == {4 * dimensions}:
        vectors = np.frombuffer(b"".join(decoded), "<f4")
    else:
        layout = struct.Struct(f"<{dimensions}d")
        packed = bytearray()
        for position, item in enumerate(items):
            if position % _VECTORS_AT_ONCE == 0:
                cancellation_point()
            try:
                packed += layout.pack(*_numbers(item, dimensions))
            except (struct.error, OverflowError) as error:
                raise InputError(
                    f"{field.format(position)}: every value must be a finite number."
                ) from error
            except ValueError as error:
                raise InputError(f"{field.format(position)}: {error}") from error
        vectors = np.frombuffer(packed, "<f8")
    if not (finite := np.isfinite(vectors)).all():
        position, index = divmod(int(finite.argmin()), dimensions)
        raise InputError(f"{field.format(position)}: value {index} is not a finite number.")
    return vectors.reshape(-1, dimensions)


def _numbers(item: object, dimensions: int) -> Sequence[Any]:
    if isinstance(item, str):
        try:
            data = pybase64.b64decode(item, validate=True)
        except ValueError as error:
            raise ValueError("the string is not base64.") from error
        if len(data) % 4:
            raise ValueError(f"its {len(data)} bytes are not a whole number of float32 values.")
        # A view, so that an overlong string is refused before its floats become objects.
        item = np.frombuffer(data, "<f4").astype(np.float32, copy=False).data
    if not isinstance(item, (list, memoryview)):
        raise ValueError("a vector is a list of numbers, or a string of base64.")
    if len(item) != dimensions:
        raise ValueError(f"it has {len(item)} values, and this model's vectors have {dimensions}.")
    return item
