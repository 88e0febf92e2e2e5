"""What every `words` model does, given its own encoder and decoder."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from models.arrays import FloatArray, unit_rows
from models.cancellation import cancellation_point
from models.weights import Weights

# Rounding to int8 leaves a cosine above 0.999; an unrelated vector stays far below this.
MIN_SIMILARITY = 0.99
_WORDS_AT_ONCE = 4096
_CHARACTERS_AT_ONCE = 1 << 15


class WordModel(ABC):
    dimensions: int
    # A rough cost of encoding or decoding, by which a server decides where to run it.
    seconds_per_word: float
    # Words that are encoded or decoded between two cancellation points.
    block_size = _WORDS_AT_ONCE

    @abstractmethod
    def encode_block(self, words: Sequence[str]) -> FloatArray: ...

    @abstractmethod
    def nearest_words(self, vectors: FloatArray) -> list[str]:
        """Read a word from each float32 vector of length one or zero, however badly it fits."""

    @abstractmethod
    def save(self) -> Weights: ...

    def encode(self, words: Sequence[str]) -> FloatArray:
        """Give each word a float32 vector of length one."""
        if 0 < len(words) <= self.block_size:
            return self.encode_block(words)
        vectors = np.empty((len(words), self.dimensions), np.float32)
        for block in self._blocks(len(words)):
            vectors[block] = self.encode_block(words[block])
        return vectors

    def decode(
        self, vectors: FloatArray, min_similarity: float = MIN_SIMILARITY
    ) -> tuple[list[str | None], FloatArray]:
        """Give each vector's word, or None, and its cosine to the nearest word's own vector."""
        words: list[str | None] = []
        similarities = np.empty(len(vectors), np.float32)
        for block in self._blocks(len(vectors)):
            units = _directions(vectors[block])
            nearest = self.nearest_words(units)
            similarities[block] = np.einsum("ij,ij->i", units, self.encode(nearest))
            words += nearest
        # The allowance is float32's rounding, so that an exact vector passes a threshold of 1.
        for position in np.flatnonzero(
            (similarities < min_similarity - 1e-6) | ~vectors.any(axis=1)
        ):
            words[position] = None
        return words, similarities.clip(-1, 1)

    def inexact(self, words: Sequence[str], vectors: FloatArray) -> list[int]:
        """Find the words that their own vectors do not give back, by decoding them."""
        found = []
        for block in self._blocks(len(words)):
            found += self.nearest_words(_directions(vectors[block]))
        if found == words:
            return []
        return [position for position, word in enumerate(words) if word != found[position]]

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Sum each text's word vectors under a rotary position embedding (RoPE).

        The first word is not rotated, so a text of one word has that word's vector.
        """
        rates = _rotation_rates(self.dimensions)
        sums = np.zeros((len(texts), len(rates)), np.complex128)
        for rows, positions, words in _word_blocks(texts):
            distinct, which = np.unique(positions, return_inverse=True)
            rotations = np.exp(1j * np.outer(distinct, rates))[which]
            owners, starts = np.unique(rows, return_index=True)
            sums[owners] += np.add.reduceat(
                self.encode(words).view(np.complex64) * rotations, starts
            )
        return unit_rows(sums.view(np.float64)).astype(np.float32)

    def _blocks(self, count: int) -> Iterator[slice]:
        for start in range(0, count, self.block_size):
            cancellation_point()
            yield slice(start, start + self.block_size)


@cache
def _rotation_rates(dimensions: int) -> FloatArray:
    """Each pair of floats is a complex number that rotates at its own rate."""
    return np.geomspace(1.5, 0.01, dimensions // 2)


def _directions(vectors: FloatArray) -> FloatArray:
    """Scale rows to length one, even where their squares would overflow or vanish."""
    if vectors.dtype != np.float32:
        largest = np.abs(vectors).max(axis=1, keepdims=True)
        vectors = (vectors / np.where(largest > 0, largest, 1)).astype(np.float32)
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    extreme = ~((lengths > 1e-15) & (lengths < 1e15))
    units = vectors / np.where(extreme, 1, lengths)[:, None]
    if extreme.any():
        units[extreme] = unit_rows(vectors[extreme].astype(np.float64))
    return units


def _word_blocks(texts: Sequence[str]) -> Iterator[tuple[list[int], list[int], list[str]]]:
    """Yield words with their texts' rows and their positions, a bounded amount at a time."""
    rows: list[int] = []
    positions: list[int] = []
    words: list[str] = []
    characters = 0
    for row, text in enumerate(texts):
        position = 0
        for found in _split(text):
            rows += [row] * len(found)
            positions += range(position, position + len(found))
            words += found
            position += len(found)
            characters += sum(map(len, found))
            if len(words) >= _WORDS_AT_ONCE or characters >= _CHARACTERS_AT_ONCE:
                yield rows, positions, words
                rows, positions, words, characters = [], [], [], 0
    if words:
        yield rows, positions, words


def _split(text: str) -> Iterator[list[str]]:
    """Split at white space, a piece at a time, so that a long text never holds the GIL."""
    unfinished = ""
    for end in range(_CHARACTERS_AT_ONCE, len(text) + _CHARACTERS_AT_ONCE, _CHARACTERS_AT_ONCE):
        cancellation_point()
        piece = unfinished + text[end - _CHARACTERS_AT_ONCE : end]
        words = piece.split()
        unfinished = "" if end >= len(text) or piece[-1].isspace() else words.pop()
        yield words
