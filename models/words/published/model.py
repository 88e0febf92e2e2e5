"""A trained autoencoder of the paper's, served through torch."""

from collections.abc import Sequence

import torch

from models.arrays import FloatArray
from models.training.loop import load_arrays
from models.weights import Weights, reports_damage, require
from models.words.model import WordModel
from models.words.published.networks import DESIGNS


class PublishedModel(WordModel):
    seconds_per_word = 3e-4
    # Few enough that a block's activations stay in the processor's cache.
    block_size = 128

    @reports_damage()
    def __init__(self, weights: Weights) -> None:
        self._weights = weights
        design = DESIGNS[weights.config["design"]]
        self.dimensions, self._layout = design.length, design.layout
        (self._alphabet,) = weights.strings("alphabet", max_length=self._layout.letters)
        require(self._alphabet, "alphabet")
        self.network = design.network().eval()
        expected = self.network.state_dict().items()
        load_arrays(self.network, {name: weights.array(name, *own.shape) for name, own in expected})

    @torch.inference_mode()
    def encode_block(self, words: Sequence[str]) -> FloatArray:
        return self.network.encode(torch.tensor(self._layout.write(words, self._alphabet))).numpy()

    @torch.inference_mode()
    def nearest_words(self, vectors: FloatArray) -> list[str]:
        return self._layout.read(self.network.decode(torch.tensor(vectors)).numpy(), self._alphabet)

    def save(self) -> Weights:
        return self._weights
