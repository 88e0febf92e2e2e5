"""Give each author the direction that parts them from the others: kernel ridge regression.

An author's mean passage m becomes m - P'(PP' + ridge)^-1 P m, where P holds a cohort of passages.
That damps whatever many passages share, such as a subject or a period, and takes time in
proportion to the number of authors.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import linalg

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.space import Space
from models.collection.counts import Rows, gram_matrix, scale_columns, squared

_TINY = 1e-9
# A constant this far above the kernel's values gives the regression a free intercept.
_INTERCEPT = 100


@dataclass(frozen=True)
class Regression:
    """Stored with the calibration, which holds only for these values."""

    ridge: float
    # A feature is scaled by its variance, plus this share of the mean one, to minus this power.
    variance_floor: float
    variance_power: float
    # An author's texts are cut into passages of about this length, or longer where they are many.
    passage_words: int
    author_passages: int
    # Past the first, each author still has two passages; past the second, the rest stay outside.
    cohort_passages: int
    cohort_authors: int


@dataclass(frozen=True)
class Frame:
    """The scale of each feature among the authors, and their centre at that scale."""

    scale: FloatArray
    centre: FloatArray

    def distances(self, scaled: Rows) -> FloatArray:
        squares = squared(scaled).sum(axis=1) - 2 * (scaled @ self.centre) + self._square
        # Rounding errors would pass for the direction of a text that is the centre itself.
        return np.sqrt(np.maximum(squares, 1e-4 * self._square + _TINY))

    @cached_property
    def _square(self) -> float:
        return float(self.centre @ self.centre)


@dataclass(frozen=True)
class Genre:
    """What a few authors have in common, beside the texts that the model was trained on.

    Their scores only compare them with one another. A text by one of them is also more like their
    mean than they are like each other, and a stranger's is not.
    """

    # A profile's product with `direction`, less `origin`, is its likeness to their mean.
    direction: FloatArray
    origin: float
    # Their likeness to each other, and that as a share of their mean's length.
    mutual: float
    share: float

    @classmethod
    def of(cls, authors: FloatArray, space: Space) -> "Genre":
        """Take each author's profile."""
        placed, count = space.place(authors)[0], len(authors)
        mean = placed.mean(axis=0)
        length = float(np.linalg.norm(mean)) + _TINY
        mutual = (count * length - float(np.vdot(placed, placed)) / count / length) / (count - 1)
        mean -= space.drifts.combine(space.drifts.project(mean[None]) * space.damping)[0]
        direction = mean * space.scale / np.float32(length)
        return cls(direction, float(space.mean @ direction), mutual, mutual / length)

    def likenesses(self, profiles: Rows) -> FloatArray:
        """Give a row of likenesses, and one of what they have over the authors' own."""
        found = profiles @ self.direction - self.origin
        return np.array([found, found - self.mutual])


class Cohort:
    def __init__(
        self, passages: Rows, shares: FloatArray, space: Space, settings: Regression
    ) -> None:
        """Take profiles, which are scaled in place, and each one's share of the centre."""
        centre = shares @ passages
        variances = (shares @ squared(passages) - centre**2).clip(0) * space.scale**2
        variances += settings.variance_floor * variances.mean() + _TINY
        local = (variances / variances.mean()) ** -settings.variance_power
        self.frame = Frame(space.scale * local, centre * space.scale * local)
        self._passages = scale_columns(passages, self.frame.scale)
        gram = gram_matrix(self._passages).astype(np.float64)
        self._towards_centre = gram @ shares
        self.gram = gram - np.add.outer(*[self._towards_centre] * 2) + shares @ gram @ shares
        self._shares = shares
        self.distances = self.frame.distances(self._passages).astype(np.float64)
        squares = self.distances**2
        np.fill_diagonal(self.gram, squares)
        self._intercept = _INTERCEPT * squares.mean()
        ridges = settings.ridge * (squares + 0.1 * squares.mean())
        self._inverse = linalg.inv(self.gram + self._intercept + np.diag(ridges))
        # How one author's works differ in the model's training corpora, as in person or tense.
        self._drifts = space.drifts.codes * local
        kept = (1 - space.damping) ** 2
        self._damping = (1 - kept[:, None]) * np.linalg.pinv(
            self._drifts @ self._drifts.T, hermitian=True
        )

    def own_directions(self, averaging: FloatArray) -> FloatArray:
        """Give a column for each of the cohort's authors, from weights on its passages."""
        return self._finished(self._combined(self._inverse @ averaging.T))

    def other_directions(self, profiles: Rows, averaging: FloatArray) -> FloatArray:
        """As `own_directions`, for authors outside the cohort."""
        means = scale_columns(profiles, self.frame.scale).T @ averaging.T
        products = self._passages @ means - self._towards_centre[:, None]
        products += self._intercept - self._shares @ products
        return self._finished(means - self._combined(self._inverse @ products))

    def held_out_cosines(self, averaging: FloatArray, groups: IntArray) -> FloatArray:
        """Score each passage for each author as if its group were left out, in closed form."""
        weights = self._inverse @ averaging.T
        errors = weights / self._inverse.diagonal()[:, None]
        _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
        for size in np.unique(sizes[sizes > 1]):
            rows = firsts[sizes == size, None] + np.arange(size)
            blocks = self._inverse[rows[:, :, None], rows[:, None]]
            errors[rows] = np.linalg.solve(blocks, weights[rows])
        scores = averaging.T - errors - self._intercept * weights.sum(axis=0)
        lengths = np.sqrt(np.einsum("pa,pa->a", weights, self.gram @ weights).clip(_TINY**2))
        return scores / np.outer(self.distances, lengths)

    def _combined(self, amounts: FloatArray) -> FloatArray:
        return self._passages.T @ amounts.astype(np.float32)

    def _finished(self, directions: FloatArray) -> FloatArray:
        directions -= self._drifts.T @ (self._damping @ (self._drifts @ directions)).astype(
            np.float32
        )
        directions /= np.sqrt(np.einsum("fa,fa->a", directions, directions)) + _TINY**2
        return directions
