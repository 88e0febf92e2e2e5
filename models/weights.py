"""The stored form of a model or checkpoint: arrays, JSON and a format number, in safetensors."""

from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np
import orjson
import safetensors.numpy
from safetensors import SafetensorError

from models.arrays import Array
from models.errors import InputError

FORMAT = 1
# An array, not safetensors metadata, whose key order varies and would change the file's hash.
_HEADER = "__lexigraph__"


@dataclass(frozen=True)
class Weights:
    arrays: dict[str, Array]
    config: dict[str, Any] = field(default_factory=dict)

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
