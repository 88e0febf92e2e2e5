"""Texts placed in a style space, and the scores of their pairs."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.authorship.stylometric.features import Features
from models.authorship.stylometric.space import Space
from models.authorship.tokens import Tokens
from models.cancellation import cancellation_point

# How many `Geometry.scores` gives.
SCORES = 6
# A vector takes 180 KB, so intermediate results are made for a few texts at a time.
_CHUNK_TEXTS = 16
# Multiplications between two cancellation points, about a tenth of a second.
_CHUNK_PRODUCTS = 4_000_000_000
_CHUNK_VALUES = 4_000_000


@dataclass(frozen=True)
class Styles:
    """One row a text."""

    # Of unit length, and the lengths that they had. A length falls as a text grows.
    vectors: FloatArray
    lengths: FloatArray
    # The share of a vector that both halves of its text have: its genre, author and subject.
    signals: FloatArray
    contrasts: FloatArray
    # The text's place along the space's drifts.
    registers: FloatArray
    # How much of the text's phrasing the model lists.
    coverage: FloatArray
    words: IntArray

    def __len__(self) -> int:
        return len(self.words)

    def __getitem__(self, rows: slice | Array) -> "Styles":
        return Styles(**{name: values[rows] for name, values in vars(self).items()})

    def folded(self, dimensions: int) -> "Styles":
        """Shorten the vectors by signed feature hashing, which keeps cosines but for noise."""
        size = self.vectors.shape[1]
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), size)
        slots = np.arange(size) % dimensions
        vectors = np.zeros((len(self), dimensions), np.float32)
        for row, vector in enumerate(self.vectors):
            cancellation_point()
            vectors[row] = np.bincount(slots, vector * signs, dimensions)
        return replace(self, vectors=unit_rows(vectors))

    def shifted(self, offset: FloatArray, space: Space) -> "Styles":
        """Subtract a vector from each, in place."""
        for row, vector in enumerate(self.vectors):
            cancellation_point()
            vector[:] = unit_rows(vector - offset)
            self.contrasts[row] = unit_rows(space.contrasts.project(vector[None]))
        return self


@dataclass(frozen=True)
class Geometry:
    """How a profile becomes a style, and how its length counts. Stored with the weights."""

    # At this length a text's vector is about half its author's and work's, and half chance.
    half_reliable_words: float = 4000
    # In a long text, extreme values are a subject or a character's dialect, and count for less
    # past this many root mean squares. In a short one they are most of the evidence.
    knee: float = 1.5
    tempered_words: float = 2000
    # The contrasts are steadier than the cosine, so they count for more in short texts.
    contrast_words: float = 500
    # A cosine is also taken as a share of the texts' signals, plus this.
    signal_floor: float = 0.12

    def styles(self, texts: Sequence[Tokens], features: Features, space: Space) -> Styles:
        words = np.array([text.words for text in texts], np.int64)
        vectors = np.empty((len(texts), len(features)), np.float32)
        contrasts = np.empty((len(texts), len(space.contrasts.codes)), np.float32)
        registers = np.empty((len(texts), len(space.spreads)), np.float32)
        lengths, signals, coverage = np.zeros((3, len(texts)), np.float32)
        for first in range(0, len(texts), _CHUNK_TEXTS):
            rows = slice(first, first + _CHUNK_TEXTS)
            parts = np.array([features.part_profiles(text) for text in texts[rows]])
            profiles = parts.mean(axis=1)
            whitened, registers[rows] = space.place(profiles)
            squares = np.maximum(np.einsum("ij,ij->i", whitened, whitened), 1e-9)
            lengths[rows] = np.sqrt(squares)
            signals[rows] = 1 - space.squared_lengths(parts[:, 0] - profiles) / squares
            vectors[rows] = self._tempered(whitened / lengths[rows, None], words[rows])
            contrasts[rows] = unit_rows(space.contrasts.project(whitened))
            for name in ("masked_pairs", "word_pairs"):
                coverage[rows] += profiles[:, features.listed(name)].sum(axis=1)
        return Styles(vectors, lengths, signals, contrasts, registers, coverage, words)

    def reliability(self, words: Array | float) -> FloatArray:
        return np.asarray(words / (words + self.half_reliable_words))

    def pair_words(self, first: Styles, second: Styles) -> FloatArray:
        """Give the length of two equal texts that would be as reliable as each pair."""
        joint = np.sqrt(np.outer(self.reliability(first.words), self.reliability(second.words)))
        return np.maximum(self.half_reliable_words * joint / (1 - joint), 1)

    def scores(self, first: Styles, second: Styles, between: int) -> Iterator[FloatArray]:
        """Give matrices of scores for every pair, the cosine first.

        A genre that the space does not know adds to the cosine. It adds as much to the likeness
        of each text's own halves, and shows along the drifts, so a calibration can take it off.
        The first `between` drifts lie between genres, and are left out.
        """
        yield (cosines := dots(first.vectors, second.vectors))
        words = np.maximum(self.pair_words(first, second), self.contrast_words)
        yield self.contrast_words / words * (first.contrasts @ second.contrasts.T)
        yield (signals := geometric_means(first.signals, second.signals))
        yield cosines / (signals + self.signal_floor)
        ours, theirs = (s.registers[:, between:] / s.lengths[:, None] for s in (first, second))
        yield ours @ theirs.T
        yield np.outer(np.linalg.norm(ours, axis=1), np.linalg.norm(theirs, axis=1))

    def shortened(self, scores: FloatArray, excess: FloatArray) -> FloatArray:
        """Give the `scores` that texts would have, were they this many times less reliable."""
        shortened = scores / excess
        shortened[3] = shortened[0] / (shortened[2] + self.signal_floor)
        return shortened

    def _tempered(self, vectors: FloatArray, words: IntArray) -> FloatArray:
        shortness = np.maximum(self.tempered_words / np.maximum(words, 1), 1) ** 1.5
        knees = (self.knee * shortness / vectors.shape[1] ** 0.5).astype(np.float32)
        return unit_rows(np.arcsinh(vectors / knees[:, None]))


def geometric_means(first: FloatArray, second: FloatArray) -> FloatArray:
    return np.sqrt(np.outer(np.maximum(first, 0), np.maximum(second, 0)))


def dots(first: FloatArray, second: Array, weights: FloatArray | None = None) -> FloatArray:
    products = np.zeros((len(first), len(second)), np.float32)
    width = max(
        1, min(_CHUNK_PRODUCTS // max(products.size, 1), _CHUNK_VALUES // max(len(first), 1))
    )
    for start in range(0, first.shape[1], width):
        cancellation_point()
        columns = slice(start, start + width)
        weighted = first[:, columns] if weights is None else first[:, columns] * weights[columns]
        products += weighted @ second[:, columns].T
    return products
