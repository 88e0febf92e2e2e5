"""What every `words` model does, given its own encoder and decoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np

from models.arrays import FloatArray, unit_rows
from models.weights import Weights

# Rounding to int8 leaves a cosine above 0.999; an unrelated vector stays far below this.
MIN_SIMILARITY = 0.99
_WORDS_AT_ONCE = 4096
_CHARACTERS_AT_ONCE = 1 << 16


class WordModel(ABC):
    dimensions: int
    # A rough cost of encoding or decoding, by which a server decides where to run it.
    seconds_per_word: float

    @abstractmethod
    def encode(self, words: Sequence[str]) -> FloatArray:
        """Give each word a float32 vector of length one."""

    @abstractmethod
    def nearest_words(self, vectors: FloatArray) -> list[str]:
        """Read a word from each float32 vector of length one or zero, however badly it fits."""

    @abstractmethod
    def save(self) -> Weights: ...

    def decode(
        self, vectors: FloatArray, min_similarity: float = MIN_SIMILARITY
    ) -> tuple[list[str | None], FloatArray]:
        """Give each vector's word, or None, and its cosine to the nearest word's own vector."""
        units = _directions(vectors)
        words: list[str | None] = []
        similarities = np.empty(len(units), np.float32)
        for start in range(0, len(units), _WORDS_AT_ONCE):
            part = slice(start, start + _WORDS_AT_ONCE)
            nearest = self.nearest_words(units[part])
            similarities[part] = np.einsum("ij,ij->i", units[part], self.encode(nearest))
            words += nearest
        # The allowance is float32's rounding, so that an exact vector passes a threshold of 1.
        for position in np.flatnonzero((similarities < min_similarity - 1e-6) | ~units.any(axis=1)):
            words[position] = None
        return words, similarities.clip(-1, 1)

    def inexact(self, words: Sequence[str], vectors: FloatArray) -> list[int]:
        """Find the words that their own vectors do not give back, by decoding them."""
        found = self.nearest_words(_directions(vectors))
        if found == words:
            return []
        return [position for position, word in enumerate(words) if word != found[position]]

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Give each text one vector: its words' vectors, each turned by its position, summed.

        The first word is not turned, so a text of one word has that word's vector.
        """
        # Each pair of floats is a complex number that turns at its own rate.
        rates = np.geomspace(1.5, 0.01, self.dimensions // 2)
        sums = np.zeros((len(texts), len(rates)), np.complex128)
        stream = (
            (row, position, word)
            for row, text in enumerate(texts)
            for position, word in enumerate(_split(text))
        )
        while block := list(islice(stream, _WORDS_AT_ONCE)):
            rows, positions, words = zip(*block, strict=True)
            distinct, which = np.unique(positions, return_inverse=True)
            turns = np.exp(1j * np.outer(distinct, rates))[which]
            owners, starts = np.unique(rows, return_index=True)
            sums[owners] += np.add.reduceat(self.encode(words).view(np.complex64) * turns, starts)
        return unit_rows(sums.view(np.float64)).astype(np.float32)


def _directions(vectors: FloatArray) -> FloatArray:
    """Scale rows to length one, even where their squares would overflow or vanish."""
    if vectors.dtype != np.float32:
        largest = np.abs(vectors).max(axis=1, keepdims=True)
        vectors = (vectors / np.where(largest > 0, largest, 1)).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    extreme = ~((lengths > 1e-15) & (lengths < 1e15))
    units = vectors / np.where(extreme, 1, lengths)[:, None]
    units[extreme] = unit_rows(vectors[extreme].astype(np.float64))
    return units


def _split(text: str) -> Iterator[str]:
    """Split at white space, a piece at a time, so that a long text never holds the GIL."""
    unfinished = ""
    for start in range(0, len(text), _CHARACTERS_AT_ONCE):
        piece = unfinished + text[start : start + _CHARACTERS_AT_ONCE]
        words = piece.split()
        unfinished = "" if piece[-1].isspace() else words.pop()
        yield from words
    if unfinished:
        yield unfinished
