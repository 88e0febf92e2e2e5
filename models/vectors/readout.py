"""How a sentence encoder turns the states of a text's tokens into one vector."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from models.arrays import Array, FloatArray
from models.weights import Weights, require

# Each token's share of the vector, by its place from 1. The names are sentence-transformers'.
POOLINGS: dict[str, Callable[[FloatArray], FloatArray]] = {
    "mean": lambda places: np.ones_like(places) / len(places),
    "mean_sqrt_len_tokens": lambda places: np.ones_like(places) / len(places) ** 0.5,
    "weightedmean": lambda places: places / places.sum(),
    "cls": lambda places: places == places[0],
    "lasttoken": lambda places: places == places[-1],
}


class Dense(NamedTuple):
    weight: FloatArray
    bias: FloatArray
    tanh: bool


@dataclass(frozen=True)
class Readout:
    pooling: str = "mean"
    # The first tokens, those of a prompt, which the pooling leaves out.
    skipped: int = 0
    dense: tuple[Dense, ...] = ()
    # How many numbers of the vector are kept, if not all.
    kept: int | None = None

    def shares(self, length: int) -> FloatArray:
        shares, first = np.zeros(length, np.float32), min(self.skipped, length - 1)
        shares[first:] = POOLINGS[self.pooling](np.arange(first + 1.0, length + 1))
        return shares

    def read(self, states: FloatArray) -> FloatArray:
        """Take texts of one length. Unlike BLAS, `einsum` rounds alike in any batch."""
        vectors = np.einsum("t,btw->bw", self.shares(states.shape[1]), states)
        for weight, bias, tanh in self.dense:
            vectors = np.einsum("bw,ow->bo", vectors, weight) + bias
            vectors = np.tanh(vectors) if tanh else vectors
        return vectors[:, : self.kept]

    def save(self) -> Weights:
        arrays: dict[str, Array] = {}
        for number, layer in enumerate(self.dense):
            arrays |= {f"{number}.weight": layer.weight, f"{number}.bias": layer.bias}
        config = {"pooling": self.pooling, "skipped": self.skipped, "kept": self.kept}
        return Weights(arrays, config | {"tanh": [layer.tanh for layer in self.dense]})


def load_readout(weights: Weights) -> Readout:
    config, dense = weights.config, []
    require(config["pooling"] in POOLINGS, "pooling")
    require(config["skipped"] >= 0, "skipped")
    require(config["kept"] is None or config["kept"] > 0, "kept")
    for number, tanh in enumerate(config["tanh"]):
        weight = weights.array(f"{number}.weight", None, None, dtype=np.float32)
        bias = weights.array(f"{number}.bias", len(weight), dtype=np.float32)
        dense.append(Dense(weight, bias, bool(tanh)))
    return Readout(config["pooling"], config["skipped"], tuple(dense), config["kept"])
