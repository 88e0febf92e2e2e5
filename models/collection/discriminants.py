"""Give each author the direction that parts them from the others: kernel ridge regression.

An author's mean passage m becomes m - P'(PP' + ridge)^-1 P m, where P holds a cohort of passages.
That damps whatever many passages share, such as a subject or a period, and takes time in
proportion to the number of authors.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy import linalg

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.space import Space
from models.collection.counts import Rows, gram_matrix, scale_columns, squared
from models.collection.frame import Frame, temper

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
    # The origin lies up to this far from the centre towards the model's mean: half as far at this
    # deviation of the authors' log lengths, and less in proportion past so many authors.
    lean: float
    half_lean_unevenness: float
    lean_authors: float
    # In a model without a mean, a rate r of the centre's stands for r - slope * √r + floor.
    smoothing_slope: float
    smoothing_floor: float
    # Values count for less past this many root mean squares, in a text and in an author.
    text_knee: float
    author_knee: float
    # The longer a text, the more its subject stands out from chance, and the more its phrasing
    # must count: fully at this length, and otherwise by the ratio of reliabilities to this power.
    phrasing_words: float
    phrasing_power: float
    # An author's texts are cut into passages of about this length, or longer where they are many.
    passage_words: int
    author_passages: int
    # Past the first, each author still has two passages; past the second, the rest stay outside.
    cohort_passages: int
    cohort_authors: int


class Cohort:
    def __init__(
        self, passages: Rows, shares: FloatArray, model: Stylometric, settings: Regression
    ) -> None:
        """Take profiles, which are scaled in place, and each one's share of the centre."""
        centre, space, self._knee = shares @ passages, model.space, settings.author_knee
        variances = (shares @ squared(passages) - centre**2).clip(0) * space.scale**2
        variances += settings.variance_floor * variances.mean() + _TINY
        local = (variances / variances.mean()) ** -settings.variance_power
        scale = space.scale * local
        centre = centre * scale
        self.frame = Frame(scale, centre, centre, model.features.phrasing)
        self._passages = scale_columns(passages, scale)
        gram = gram_matrix(self._passages).astype(np.float64)
        self._towards_centre = gram @ shares
        self.gram = gram - np.add.outer(*[self._towards_centre] * 2) + shares @ gram @ shares
        self._shares = shares
        square = float(centre @ centre)
        squares = squared(passages).sum(axis=1) - 2 * (passages @ centre) + square
        squares = np.maximum(squares, 1e-4 * square + _TINY, dtype=np.float64)
        self.distances = np.sqrt(squares)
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
        directions = _unit_columns(np.ascontiguousarray(directions))
        temper(directions.reshape(-1), self._knee * len(directions) ** -0.5)
        return _unit_columns(directions)


def with_neutral_origin(frame: Frame, space: Space, words: IntArray, settings: Regression) -> Frame:
    """Move the origin to where a stranger's text leans to no author.

    The centre of a few authors shares their chance with their directions. Measured from it, every
    text would go to the best known of them, or to the least.
    """
    rates = frame.centre / frame.scale
    smoothed = rates - settings.smoothing_slope * np.sqrt(rates) + settings.smoothing_floor
    usual = space.mean if space.mean.any() else smoothed
    # Among authors known equally well the chances cancel, and the model's genre would only mislead.
    unevenness = float(np.log(words).std())
    lean = settings.lean * unevenness / (unevenness + settings.half_lean_unevenness)
    lean *= min(settings.lean_authors / len(words), 1)
    return replace(frame, origin=(rates + lean * (usual - rates)) * frame.scale)


def _unit_columns(matrix: FloatArray) -> FloatArray:
    """In place."""
    matrix /= np.sqrt(np.einsum("fa,fa->a", matrix, matrix)) + _TINY**2
    return matrix
