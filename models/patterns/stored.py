"""Checks on arrays from an archive, which may be damaged, before kernels index with them."""

import numpy as np

from models.arrays import Array, unpack_strings
from models.errors import InputError
from models.patterns.letters import LONGEST_WORD
from models.weights import Weights


def require(holds: object, name: str) -> None:
    if not holds:
        raise InputError(f'These weights are not a patterns model: "{name}" is missing or damaged.')


def stored_array(
    weights: Weights, name: str, kind: type, *shape: int | None, least: int = 0, most: float = 2**62
) -> Array:
    """Give an array of this shape, in which None is any length, with its values in range."""
    array = weights.arrays.get(name, np.zeros(()))
    require(array.ndim == len(shape), name)
    require(
        all(size in (None, found) for size, found in zip(shape, array.shape, strict=True)), name
    )
    wide = array.astype(np.float64) if array.dtype.kind == "f" else array
    require(np.all((wide >= least) & (wide <= most)), name)
    return array.astype(kind)


def stored_strings(weights: Weights, name: str) -> list[str]:
    try:
        strings = unpack_strings(stored_array(weights, name, np.uint8, None))
    except ValueError:
        strings = [None]  # type: ignore[list-item]
    require(isinstance(strings, list), name)
    require(all(isinstance(text, str) and len(text) <= LONGEST_WORD for text in strings), name)
    return strings
