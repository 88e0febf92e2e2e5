"""Give each author the direction that parts them from the others: kernel ridge regression.

An author's mean passage m becomes m - P'(PP' + ridge)^-1 P m, where P holds a cohort of passages.
That damps whatever many passages share, such as a subject or a period, and takes time in
proportion to the number of authors.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import linalg

from models.arrays import FloatArray, IntArray, unit_rows
from models.authorship.stylometric.directions import Directions
from models.cancellation import cancellation_point

# The cohort is kept in int8, and this many of its columns are floats at a time.
_CHUNK_COLUMNS = 2048
_TINY = 1e-9


@dataclass(frozen=True)
class Regression:
    """Stored with the calibration, which holds only for these values."""

    ridge: float
    # A feature is scaled by its variance, plus this share of the mean one, to minus this power.
    variance_floor: float
    variance_power: float
    # An author's texts are cut into passages of about this length, or longer where they are many.
    passage_words: int
    cohort_passages: int
    author_passages: int


@dataclass(frozen=True)
class Frame:
    """The authors' centre, and the scale of each feature among them."""

    centre: FloatArray
    scale: FloatArray

    def place(self, vectors: FloatArray) -> FloatArray:
        return (vectors - self.centre) * self.scale


class Cohort:
    def __init__(self, passages: Directions, shares: FloatArray, settings: Regression) -> None:
        """Take style vectors at their full lengths, and each one's share of the centre."""
        self._passages = passages
        centre, variances = np.empty((2, passages.codes.shape[1]), np.float32)
        for columns, chunk in self._chunks():
            centre[columns], variances[columns] = shares @ chunk, chunk.var(axis=0)
        variances += settings.variance_floor * variances.mean() + _TINY
        self.frame = Frame(centre, (variances / variances.mean()) ** -settings.variance_power)
        gram = np.zeros((len(shares), len(shares)), np.float32)
        for columns, chunk in self._chunks():
            chunk -= centre[columns]
            chunk *= self.frame.scale[columns]
            gram += chunk @ chunk.T
        self.distances = np.sqrt(gram.diagonal() + _TINY)
        self.cosines = gram / np.outer(self.distances, self.distances)
        regularised = self.cosines + settings.ridge * np.eye(len(gram), dtype=np.float32)
        self._inverse = linalg.inv(regularised, check_finite=False, assume_a="pos")

    def own_directions(self, averaging: FloatArray) -> FloatArray:
        """Give the directions of the cohort's authors, each a row of weights on its passages."""
        return unit_rows(self._combine(averaging @ self._inverse))

    def other_directions(self, means: FloatArray) -> FloatArray:
        """Give the directions of other authors, each the mean of its placed unit passages."""
        scaled = means * self.frame.scale
        products = sum(scaled[:, columns] @ chunk.T for columns, chunk in self._chunks())
        cosines = (products - (scaled @ self.frame.centre)[:, None]) / self.distances
        return unit_rows(means - self._combine(cosines @ self._inverse))

    def held_out_scores(self, averaging: FloatArray, works: IntArray) -> FloatArray:
        """Score each passage for each author as if its work were left out, in closed form."""
        weights = self._inverse @ averaging.T
        errors = np.empty_like(weights)
        for first, size in zip(
            *np.unique(works, return_index=True, return_counts=True)[1:], strict=True
        ):
            rows = slice(first, first + size)
            errors[rows] = np.linalg.solve(self._inverse[rows, rows], weights[rows])
        lengths = np.sqrt(np.einsum("pa,pa->a", weights, self.cosines @ weights).clip(_TINY))
        return (averaging.T - errors) / lengths

    def _combine(self, amounts: FloatArray) -> FloatArray:
        amounts = amounts / self.distances
        sums = np.empty((len(amounts), len(self.frame.centre)), np.float32)
        for columns, chunk in self._chunks():
            sums[:, columns] = amounts @ chunk
        for row, amount in zip(sums, amounts.sum(axis=1), strict=True):
            row -= amount * self.frame.centre
        sums *= self.frame.scale
        return sums

    def _chunks(self) -> Iterator[tuple[slice, FloatArray]]:
        codes = self._passages.codes
        for first in range(0, codes.shape[1], _CHUNK_COLUMNS):
            cancellation_point()
            columns = slice(first, first + _CHUNK_COLUMNS)
            yield columns, codes[:, columns] * self._passages.steps
