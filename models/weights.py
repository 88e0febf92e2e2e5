"""The stored form of a model or checkpoint: arrays, JSON and a format number, in safetensors.

Weights may come from a damaged archive, and kernels index without bounds checks. So a loader reads
through `Weights.array` and `Weights.strings`, states other facts with `require`, and is decorated
with `@reports_damage()`. Each of them ends in a `DamagedWeightsError`.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import orjson
import safetensors.numpy
from numpy.typing import DTypeLike
from safetensors import SafetensorError

from models.arrays import Array, unpack_strings
from models.errors import InputError

FORMAT = 1
# An array, not safetensors metadata, whose key order varies and would change the file's hash.
_HEADER = "__lexigraph__"


class DamagedWeightsError(InputError):
    def __init__(self, cause: object) -> None:
        super().__init__(f"These weights are damaged: {cause}.")


def require(holds: object, name: str) -> None:
    """Refuse the weights, naming the array or setting at fault, unless a fact holds."""
    if not holds:
        raise DamagedWeightsError(f'"{name}" is missing or does not fit the model')


@contextmanager
def reports_damage() -> Iterator[None]:
    """Report a missing key, or arrays that do not fit one another, as the fault of the weights."""
    try:
        yield
    except (AttributeError, LookupError, RuntimeError, TypeError, ValueError) as error:
        cause = f"{error} is missing" if isinstance(error, KeyError) else str(error).rstrip(".")
        raise DamagedWeightsError(cause) from error


@dataclass(frozen=True)
class Weights:
    arrays: dict[str, Array]
    config: dict[str, Any] = field(default_factory=dict)

    def array(
        self,
        name: str,
        *shape: int | None,
        dtype: DTypeLike | None = None,
        low: float = -math.inf,
        high: float = math.inf,
    ) -> Array:
        """Give a finite array of this shape, in which None is any length, within [low, high].

        With `dtype` it is converted, and copied only if it is stored as another type.
        """
        require(name in self.arrays, name)
        array = self.arrays[name]
        sizes = zip(shape, array.shape, strict=False)
        if array.ndim != len(shape) or any(size not in (None, found) for size, found in sizes):
            raise DamagedWeightsError(f'"{name}" has the shape {array.shape}, not {shape}')
        if dtype is not None:
            limits = np.iinfo(dtype) if np.dtype(dtype).kind in "iu" else np.finfo(dtype)
            low, high = max(low, float(limits.min)), min(high, float(limits.max))
        # The extremes show any NaN or infinity, and need no second array.
        for value in (array.min().item(), array.max().item()) if array.size else ():
            if not (math.isfinite(value) and low <= value <= high):
                raise DamagedWeightsError(
                    f'"{name}" holds {value}, not a finite number from {low:g} to {high:g}'
                )
        return array if dtype is None else array.astype(dtype, copy=False)

    def strings(self, name: str, max_length: float = math.inf) -> list[str]:
        """Give a list that was stored with `pack_strings`."""
        with reports_damage():
            strings = unpack_strings(self.array(name, None, dtype=np.uint8))
        require(isinstance(strings, list), name)
        require(all(isinstance(text, str) and len(text) <= max_length for text in strings), name)
        return strings

    def arrays_under(self, prefix: str) -> dict[str, Array]:
        """Give the arrays whose names start with the prefix, named without it."""
        return {
            name.removeprefix(prefix): array
            for name, array in self.arrays.items()
            if name.startswith(prefix)
        }

    def is_finite(self) -> bool:
        return all(np.isfinite(array).all() for array in self.arrays.values())

    def to_bytes(self) -> bytes:
        header = orjson.dumps(
            {"format": FORMAT, "config": self.config}, option=orjson.OPT_SERIALIZE_NUMPY
        )
        arrays = {name: np.asarray(array, order="C") for name, array in self.arrays.items()}
        return safetensors.numpy.save({**arrays, _HEADER: np.frombuffer(header, dtype=np.uint8)})

    @classmethod
    def from_bytes(cls, data: bytes) -> "Weights":
        try:
            arrays = safetensors.numpy.load(data)
            header = orjson.loads(arrays.pop(_HEADER).tobytes())
            written_in, config = header["format"], header["config"]
        except (SafetensorError, KeyError, TypeError, ValueError) as error:
            raise InputError(f"These are not Lexigraph weights: {error}") from error
        if written_in != FORMAT:
            raise InputError(
                f"These weights are in format {written_in}; this release reads format {FORMAT}."
            )
        return cls(arrays, config)


class Model(Protocol):
    def save(self) -> Weights: ...
