"""Score pairs against unlabelled texts of their kind, as speaker verification does with a cohort.

The background's mean is taken off both styles, each feature is scaled by how much it varies there,
and what the members explain of the styles is damped. Their cosine is then divided by the spread of
each one's cosines with the members (S-norm). All of it is worked out from dot products, leaving out
each member's product with itself, so that a small background adds no bias.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import Styles, dots, geometric_means
from models.cancellation import cancellation_point

# How many `Background.scores` gives.
BACKGROUND_SCORES = 5
MIN_MEMBERS = 10
# More change no result by much.
_MOST_MEMBERS = 160
_FEW_TEXTS = 16
_CHUNK_TEXTS = 64


@dataclass(frozen=True)
class Adaptation:
    """How far a background is believed. Stored with the weights."""

    # A feature's variance is shrunk to the one that the model expects, as if that were of this
    # many members. Its weight in a product is the ratio of the two, to minus this power.
    variance_members: float = 20
    variance_power: float = 0.7
    # Added to a feature's mean, and as a share to the variances, so that the rare stay in bounds.
    mean_floor: float = 0.01
    variance_floor: float = 0.1
    # Of the regression on the members. The larger, the less of what they explain is taken off.
    ridge: float = 0.7
    # A member this like a text is that text, or most of it, and is left out for it.
    copy_cosine: float = 0.5
    # A text's spread is shrunk to the members' own, as if they were this many more cosines.
    spread_members: float = 10
    min_spread: float = 1e-3
    # Past this spread, as in a background of mixed kinds, a greater one says little more.
    usual_spread: float = 0.02

    def weights(self, vectors: FloatArray, space: Space) -> FloatArray:
        found, expected = vectors.var(axis=0), (space.mean + self.mean_floor) * space.scale**2
        usual = found.mean() + 1e-12
        expected *= usual / expected.mean()
        share = len(vectors) / (len(vectors) + self.variance_members)
        variances = share * found + (1 - share) * expected
        ratios = variances / (expected + self.variance_floor * usual) + self.variance_floor
        return (ratios**-self.variance_power).astype(np.float32)


@dataclass(frozen=True)
class Standing:
    """How texts stand to a background. One value or row a text, at its vector's full length."""

    # The product with the background's mean, and the distance from it.
    products: FloatArray
    distances: FloatArray
    # The spread of the cosines with the members.
    spreads: FloatArray
    # The product of two rows is the part of those texts' cosine that the members explain.
    loadings: FloatArray

    @property
    def unexplained(self) -> FloatArray:
        return np.maximum(1 - np.square(self.loadings).sum(axis=1), 1e-2)


@dataclass(frozen=True)
class Background:
    # Of each feature, in every product.
    weights: FloatArray
    # Weighted, and at their full lengths, whose mean does not depend on how long the texts are.
    members: Directions
    # Each member's mean product with the others, and its distance from their mean.
    products: FloatArray
    distances: FloatArray
    # Takes a text's cosines with the members to its loadings.
    whitener: FloatArray
    spread: float
    words: float

    @classmethod
    def of(cls, styles: Styles, space: Space, adaptation: Adaptation) -> "Background":
        styles = styles[member_rows(len(styles))]
        vectors = styles.vectors
        vectors *= styles.lengths[:, None]
        weights = adaptation.weights(vectors, space)
        gram, others = dots(vectors, vectors, weights), ~np.eye(len(styles), dtype=np.bool_)
        products = gram.mean(axis=1, where=others)
        distances = _distances(gram.diagonal(), products, products.mean())
        centred = gram - np.add.outer(products, products) + products.mean()
        cosines = centred / np.outer(distances, distances)
        variances, axes = np.linalg.eigh(cosines)
        vectors *= weights
        return cls(
            weights,
            Directions.of(vectors),
            products,
            distances,
            whitener=axes / np.sqrt(np.maximum(variances, 0) + adaptation.ridge),
            spread=float(_lower_squares(cosines).mean(where=others)) ** 0.5 + adaptation.min_spread,
            words=float(np.median(styles.words)),
        )

    def standing(self, styles: Styles, adaptation: Adaptation) -> Standing:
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
            counted = cosines * kept
            kept = (cosines < adaptation.copy_cosine).astype(np.float32)
        prior = adaptation.spread_members
        scatter = _lower_squares(counted).sum(axis=1) + prior * self.spread**2
        spreads = np.sqrt(scatter / (count + prior))
        # Two texts are no more alike for both lacking what the members share, such as one hand.
        mean_length = np.sqrt(max(mean_square, 0) + np.square(self.distances).mean() / len(gram.T))
        along_mean = (products - mean_square) / mean_length / distances
        loadings = np.column_stack([counted @ self.whitener, along_mean])
        return Standing(products, distances, spreads, loadings)

    def scores(self, first: Styles, second: Styles, adaptation: Adaptation) -> Iterator[FloatArray]:
        """Give matrices of scores for every pair, the normalised cosine first."""
        ours = self.standing(first, adaptation)
        theirs = ours if second is first else self.standing(second, adaptation)
        cosines = dots(first.vectors, second.vectors, self.weights)
        cosines *= np.outer(first.lengths, second.lengths)
        cosines += self.products.mean() - np.add.outer(ours.products, theirs.products)
        cosines /= np.outer(ours.distances, theirs.distances)
        cosines -= ours.loadings @ theirs.loadings.T
        cosines /= geometric_means(ours.unexplained, theirs.unexplained)
        spreads = geometric_means(ours.spreads, theirs.spreads)
        yield (normalised := cosines / spreads)
        # One author's pairs stand out less where the background's own texts differ more.
        yield cosines
        yield spreads / (spreads + adaptation.usual_spread)
        # Cosines with shorter texts spread less.
        yield normalised * np.add.outer(*(np.log(s.words / self.words) for s in (first, second)))
        # A small background is less sure.
        yield normalised / len(self.products)

    @staticmethod
    def shortened(scores: FloatArray, excess: FloatArray) -> FloatArray:
        """As `Geometry.shortened`. Two authors' normalised cosine is the same at any length."""
        shortened = scores.copy()
        shortened[1] /= excess
        shortened[2] /= scores[2] + (1 - scores[2]) * excess
        return shortened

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
