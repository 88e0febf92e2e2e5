"""Recognise pairs of a genre that the model was trained on, which are calibrated on their own.

The space takes off what the texts of such a genre share. In any other genre that stays, and two
authors score as one author does here.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray
from models.authorship.stylometric.style import SCORES, Styles

# How many scores `with_own_lines` adds for a genre.
GENRE_SCORES = SCORES + 1
# Added to a covariance as a share of its diagonal, so that a few passages give an inverse.
_RIDGE = 0.05
# Narrow enough to keep modern fiction out of old novels.
_NARROW_REACH = 2.7
# With fewer directions between genres, near kinds cannot be told apart, and only far ones are.
_MIN_NARROW_DIRECTIONS = 3
_WIDE_REACH = 8.0


@dataclass(frozen=True)
class KnownGenres:
    """A Gaussian for each genre, over `_traits`."""

    centres: FloatArray
    # Each takes a genre's deviations to unit variance. Zero for a genre that a fold left out.
    whiteners: FloatArray
    # A pair belongs by half when its chi-squared is this many standard deviations above the usual.
    reach: float
    # Short texts scatter more: their reach is at least this over their number of words.
    short_reach: float = 4000
    # Past the reach, belonging falls as this power of the chi-squared.
    steepness: float = 6

    @classmethod
    def of(cls, genres: list[Styles | None], between: int) -> "KnownGenres":
        """Take each genre's styles, in a space whose first drifts lie between the genres."""
        centres = np.zeros((len(genres), between + 2))
        whiteners = np.zeros((len(genres), between + 2, between + 2))
        for row, styles in enumerate(genres):
            if styles and len(styles) > 1:
                traits = _traits(styles, between)
                covariance = np.cov(traits.T)
                covariance += np.diag(_RIDGE * covariance.diagonal() + 1e-6)
                centres[row] = traits.mean(axis=0)
                whiteners[row] = np.linalg.cholesky(np.linalg.inv(covariance))
        return cls(
            centres, whiteners, _NARROW_REACH if between >= _MIN_NARROW_DIRECTIONS else _WIDE_REACH
        )

    @property
    def between(self) -> int:
        return self.centres.shape[1] - 2

    def memberships(self, first: Styles, second: Styles) -> Iterator[FloatArray]:
        """For each genre, rate every pair from 0 to 1 by how near its mean is to the centre."""
        traits = _traits(first, self.between), _traits(second, self.between)
        ours, theirs = (self.short_reach / np.maximum(side.words, 1) for side in (first, second))
        reach = np.maximum(self.reach, np.add.outer(ours, theirs) / 2)
        limit = self.centres.shape[1] + reach * np.sqrt(2 * self.centres.shape[1])
        for centre, whitener in zip(self.centres, self.whiteners, strict=True):
            ours, theirs = ((side - centre) @ whitener for side in traits)
            squares = np.add.outer(np.square(ours).sum(axis=1), np.square(theirs).sum(axis=1))
            distances = np.maximum(squares / 2 + ours @ theirs.T, 0) / limit
            yield whitener.any() / (1 + distances**self.steepness)


def with_own_lines(
    scores: Iterable[FloatArray], memberships: Iterable[FloatArray]
) -> Iterator[FloatArray]:
    """Add, for each genre, the scores of an intercept and of slopes of its own."""
    yield from (shared := list(scores))
    for membership in memberships:
        yield membership
        yield from (membership * score for score in shared)


def _traits(styles: Styles, between: int) -> FloatArray:
    energies = np.maximum(styles.signals, 0) * np.square(styles.lengths)
    return np.column_stack([styles.registers[:, :between], styles.coverage, np.sqrt(energies)])
