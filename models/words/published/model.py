"""A trained autoencoder of the paper's, served through torch."""

from collections.abc import Sequence

import numpy as np
import torch

from models.arrays import FloatArray, unpack_strings
from models.errors import InputError
from models.training.loop import load_arrays
from models.weights import Weights
from models.words.model import WordModel
from models.words.published.networks import DESIGNS

# Few enough that a block's activations stay in the processor's cache.
_BLOCK = 128


class PublishedModel(WordModel):
    seconds_per_word = 3e-4

    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        design, arrays = DESIGNS[weights.config["design"]], dict(weights.arrays)
        self.dimensions, self._layout = design.length, design.layout
        self._alphabet = unpack_strings(arrays.pop("alphabet"))[0]
        if not 0 < len(self._alphabet) <= self._layout.letters:
            raise InputError("The alphabet of these weights is damaged.")
        if not all(np.isfinite(array).all() for array in arrays.values()):
            raise InputError("These weights hold a value that is not finite.")
        self.network = design.network().eval()
        try:
            load_arrays(self.network, arrays)
        except RuntimeError as error:
            raise InputError(f"These weights do not fit their network: {error}") from error

    @torch.inference_mode()
    def encode(self, words: Sequence[str]) -> FloatArray:
        vectors = np.empty((len(words), self.dimensions), np.float32)
        for start in range(0, len(words), _BLOCK):
            matrices = self._layout.write(words[start : start + _BLOCK], self._alphabet)
            vectors[start : start + _BLOCK] = self.network.encode(torch.tensor(matrices)).numpy()
        return vectors

    @torch.inference_mode()
    def nearest_words(self, vectors: FloatArray) -> list[str]:
        words = []
        for start in range(0, len(vectors), _BLOCK):
            logits = self.network.decode(torch.tensor(vectors[start : start + _BLOCK]))
            words += self._layout.read(logits.numpy(), self._alphabet)
        return words

    def save(self) -> Weights:
        return self._weights
