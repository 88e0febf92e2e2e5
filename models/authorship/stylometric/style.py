"""Texts placed in a style space, and the scores of their pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray, unit_rows
from models.authorship.stylometric.features import Features
from models.authorship.stylometric.space import Space
from models.authorship.tokens import Tokens
from models.cancellation import cancellation_point

# At this length a text's vector is about half its author's and work's, and half chance.
_HALF_RELIABLE_WORDS = 4000
_REGISTER_WEIGHT = 25
# In root mean squares of a vector's values.
_KNEE = 3
_TEMPERED_WORDS = 2000
_CONTRAST_WEIGHT = 0.09
_CONTRAST_WORDS = 500
_FULL_CONTRASTS = 32
# A vector takes 127 KB, so intermediate results are made for a few texts at a time.
_CHUNK_TEXTS = 32
# Multiplications between two cancellation points, about a tenth of a second.
_CHUNK_PRODUCTS = 4_000_000_000


@dataclass(frozen=True)
class Styles:
    """One row a text."""

    vectors: FloatArray
    contrasts: FloatArray
    registers: FloatArray
    # How much of the text's phrasing the model has features for.
    coverage: FloatArray
    words: IntArray

    @classmethod
    def of(cls, texts: Sequence[Tokens], features: Features, space: Space) -> "Styles":
        words = np.array([text.words for text in texts])
        vectors = np.empty((len(texts), len(features)), np.float32)
        contrasts = np.empty((len(texts), len(space.contrasts.codes)), np.float32)
        registers = np.empty((len(texts), len(space.spreads)), np.float32)
        coverage = np.zeros(len(texts), np.float32)
        for first in range(0, len(texts), _CHUNK_TEXTS):
            rows = slice(first, first + _CHUNK_TEXTS)
            profiles = features.profiles(texts[rows])
            whitened, registers[rows] = space.place(profiles)
            vectors[rows] = _tempered(whitened, words[rows])
            contrasts[rows] = unit_rows(space.contrasts.project(whitened))
            for name in ("masked_pairs", "word_pairs"):
                coverage[rows] += profiles[:, features.columns(name)].sum(axis=1)
        return cls(vectors, contrasts, registers, coverage, words)

    def centre(self, share: float, space: Space) -> None:
        """Subtract a share of the mean vector, in place."""
        offset = share * self.vectors.mean(axis=0)
        for row, vector in enumerate(self.vectors):
            cancellation_point()
            vector[:] = unit_rows(vector - offset)
            self.contrasts[row] = unit_rows(space.contrasts.project(vector[None]))


def _tempered(vectors: FloatArray, words: IntArray) -> FloatArray:
    """Give unit vectors whose extreme values count for less.

    In a long text they are a subject or a character's dialect; in a short one they are most of
    the evidence, and are left alone.
    """
    shortness = np.maximum(_TEMPERED_WORDS / np.maximum(words, 1), 1) ** 1.5
    knees = (_KNEE * shortness / vectors.shape[1] ** 0.5).astype(np.float32)
    return unit_rows(np.arcsinh(unit_rows(vectors) / knees[:, None]))


def reliability(words: FloatArray | IntArray | float) -> FloatArray:
    return np.asarray(words / (words + _HALF_RELIABLE_WORDS))


def pair_words(first: Styles, second: Styles) -> FloatArray:
    """Give the length of two equal texts that would be as reliable as each pair."""
    joint = np.sqrt(np.outer(reliability(first.words), reliability(second.words)))
    return _HALF_RELIABLE_WORDS * joint / (1 - joint)


def likeness(first: Styles, second: Styles) -> FloatArray:
    """Score every pair by its cosine, and by how alike it stands among the training authors.

    The second is the steadier, so it counts for more in short texts and with many authors.
    """
    known = (first.contrasts.shape[1] / _FULL_CONTRASTS) ** 1.5
    shortness = _CONTRAST_WORDS / np.maximum(pair_words(first, second), _CONTRAST_WORDS)
    standing = first.contrasts @ second.contrasts.T
    return _dots(first.vectors, second.vectors) + _CONTRAST_WEIGHT * known * shortness * standing


def _dots(first: FloatArray, second: FloatArray) -> FloatArray:
    dots = np.zeros((len(first), len(second)), np.float32)
    width = _CHUNK_PRODUCTS // dots.size
    for start in range(0, first.shape[1], width):
        cancellation_point()
        dots += first[:, start : start + width] @ second[:, start : start + width].T
    return dots


def remoteness(first: Styles, second: Styles) -> FloatArray:
    """Score every pair by its unfamiliar phrasing, and by the unusual register that it shares."""
    register = first.registers @ second.registers.T / max(first.registers.shape[1], 1)
    return _REGISTER_WEIGHT * register - np.add.outer(first.coverage, second.coverage) / 2


def masked_likeness(first: Styles, second: Styles, masked: slice) -> FloatArray:
    """Score every pair without its content words, and with less regard to its length."""
    cosines = unit_rows(first.vectors[:, masked]) @ unit_rows(second.vectors[:, masked]).T
    return cosines / np.sqrt(reliability(pair_words(first, second)))
