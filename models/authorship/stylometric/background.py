"""Score pairs against unlabelled texts of their kind, as speaker verification does with a cohort.

The background's mean is taken off both styles. Their cosine is then divided by the spread of each
one's cosines with the background (S-norm). All of it is worked out from dot products, leaving out
each member's product with itself, so that a small background adds no bias.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.style import Geometry, Styles, dots, geometric_means
from models.cancellation import cancellation_point

# How many `Background.scores` gives.
BACKGROUND_SCORES = 5
MIN_MEMBERS = 10
# More change no result by much.
_MOST_MEMBERS = 160
_MIN_SPREAD = 1e-3
_FEW_TEXTS = 16
_CHUNK_TEXTS = 64


@dataclass(frozen=True)
class Standing:
    """How texts stand to a background. One value a text, of vectors at their full lengths."""

    # The product with the background's mean, and the distance from it.
    products: FloatArray
    distances: FloatArray
    # The spread of the cosines with the members.
    spreads: FloatArray


@dataclass(frozen=True)
class Background:
    # Of each feature, in every product.
    weights: FloatArray
    # Weighted, and at their full lengths, whose mean does not depend on how long the texts are.
    members: Directions
    # Each member's mean product with the others, and its distance from their mean.
    products: FloatArray
    distances: FloatArray
    spread: float
    words: float

    @classmethod
    def of(cls, styles: Styles, geometry: Geometry) -> "Background":
        styles = styles[member_rows(len(styles))]
        vectors = styles.vectors
        vectors *= styles.lengths[:, None]
        weights = (np.abs(vectors.mean(axis=0)) + geometry.rarity_floor) ** -geometry.rarity_power
        gram, others = dots(vectors, vectors, weights), ~np.eye(len(styles), dtype=np.bool_)
        products = gram.mean(axis=1, where=others)
        distances = _distances(gram.diagonal(), products, products.mean())
        centred = gram - np.add.outer(products, products) + products.mean()
        cosines = centred / np.outer(distances, distances)
        spread = float(np.sqrt(_lower_squares(cosines).mean(where=others))) + _MIN_SPREAD
        vectors *= weights
        words = float(np.median(styles.words))
        return cls(weights, Directions.of(vectors), products, distances, spread, words)

    def standing(self, styles: Styles, geometry: Geometry) -> Standing:
        gram = self._products(styles.vectors) * styles.lengths[:, None]
        squares = np.square(styles.lengths)
        for first in range(0, len(styles), _CHUNK_TEXTS):
            cancellation_point()
            rows = slice(first, first + _CHUNK_TEXTS)
            squares[rows] *= np.square(styles.vectors[rows]) @ self.weights
        mean_square, kept = self.products.mean(), np.ones_like(gram)
        for _ in ("find copies", "leave them out"):
            count = kept.sum(axis=1)
            products = (gram * kept).sum(axis=1) / np.maximum(count, 1)
            distances = _distances(squares, products, mean_square)
            centred = gram - np.add.outer(products, self.products) + mean_square
            cosines = centred / np.outer(distances, self.distances)
            scatter = (_lower_squares(cosines) * kept).sum(axis=1)
            kept = (cosines < geometry.copy_cosine).astype(np.float32)
        prior = geometry.prior_members
        spreads = np.sqrt((scatter + prior * self.spread**2) / (count + prior))
        return Standing(products, distances, spreads)

    def scores(self, first: Styles, second: Styles, geometry: Geometry) -> Iterator[FloatArray]:
        """Give matrices of scores for every pair, the normalised cosine first."""
        ours = self.standing(first, geometry)
        theirs = ours if second is first else self.standing(second, geometry)
        cosines = dots(first.vectors, second.vectors, self.weights)
        cosines *= np.outer(first.lengths, second.lengths)
        cosines += self.products.mean() - np.add.outer(ours.products, theirs.products)
        cosines /= np.outer(ours.distances, theirs.distances)
        spreads = geometric_means(ours.spreads, theirs.spreads)
        yield (normalised := cosines / spreads)
        # One author's pairs stand out less where the background's own texts differ more.
        yield cosines
        yield spreads
        # Cosines with shorter texts spread less.
        yield normalised * np.add.outer(*(np.log(s.words / self.words) for s in (first, second)))
        # A small background is less sure.
        yield normalised / len(self.products)

    def _products(self, vectors: FloatArray) -> FloatArray:
        # For a few texts, widening the members to floats would cost more than BLAS saves.
        if len(vectors) <= _FEW_TEXTS:
            return self.members.project(vectors)
        return dots(vectors, self.members.codes) * self.members.steps.T


def member_rows(texts: int) -> IntArray:
    """Choose a background's members evenly from this many texts."""
    count = min(texts, _MOST_MEMBERS)
    return np.arange(count) * texts // count


def _distances(squares: FloatArray, products: FloatArray, mean_square: float) -> FloatArray:
    return np.sqrt(np.maximum(squares - 2 * products + mean_square, 1e-2 * squares + 1e-9))


def _lower_squares(cosines: FloatArray) -> FloatArray:
    """Estimate a variance from the lower half: the upper may hold texts by the same author."""
    return 2 * np.square(np.minimum(cosines, 0))
