"""Recognise pairs of a genre that the model was trained on, which are calibrated on their own.

The space takes off what the texts of such a genre share. In any other genre that stays, and two
authors score as one author does here. And where staff draft the texts, even one author scores low.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import Tokens

# Added to a covariance as a share of its diagonal, so that a few passages give an inverse.
_RIDGE = 0.05
# Drifts within authors fill up the traits to so many, where few lie between genres.
_MIN_DRIFTS = 16
# A genre ends no nearer to its centre than this many of its standard deviations.
_MIN_BORDER = 1.1


@dataclass(frozen=True)
class GenreSamples:
    """A long text of each of some other genres, by no known authors."""

    texts: Sequence[Tokens] = ()
    # A known genre ends this share of the way to a sample. The real texts lie nearer than it does.
    border: float = 0.25


NO_SAMPLES = GenreSamples()


@dataclass(frozen=True)
class KnownGenres:
    """A Gaussian for each genre, over `_traits`."""

    names: list[str]
    centres: FloatArray
    # Each takes a genre's deviations to unit variance.
    whiteners: FloatArray
    # For each genre, the chi-squared of a trait at which a pair of long texts belongs by half.
    reaches: FloatArray
    # For each genre, a column for each sampled genre: a pair belongs by half where its product with
    # that is 1. This keeps modern fiction out of old novels, but not an author who is merely odd.
    borders: FloatArray
    # Short texts scatter more: their reach grows by this over their number of words.
    short_reach: float = 450
    # Belonging falls from all to none between this share below a limit and as much above it.
    ramp: float = 0.2

    @classmethod
    def of(
        cls,
        genres: Mapping[str, Styles],
        authors: Sequence[int],
        samples: Styles,
        border: float,
        between: int,
    ) -> "KnownGenres":
        """Take each genre's styles and its number of authors, and a style of each other genre."""
        drifts = max(between, _MIN_DRIFTS)
        traits = [_traits(styles, drifts) for styles in genres.values()]
        centres = np.array([own.mean(axis=0) for own in traits])
        covariances = np.array([np.cov(own.T) for own in traits])
        covariances += (_RIDGE * covariances + 1e-6) * np.eye(centres.shape[1])
        whiteners = np.linalg.cholesky(np.linalg.inv(covariances))
        # New authors lie further out than the few from whom a Gaussian was fitted.
        reaches = 1 + 2 * centres.shape[1] / np.array(authors)
        towards = (_traits(samples, drifts) - centres[:, None]) @ whiteners
        distances = np.linalg.norm(towards, axis=2, keepdims=True) + 1e-9
        borders = towards / distances / np.maximum(border * distances, _MIN_BORDER)
        return cls(list(genres), centres, whiteners, reaches, borders.transpose(0, 2, 1))

    def memberships(self, first: Styles, second: Styles) -> dict[str, FloatArray]:
        """Share every pair among the genres whose centre its mean is near. The rest is of none."""
        size = self.centres.shape[1]
        shortness = np.add.outer(*(0.5 / np.maximum(side.words, 1) for side in (first, second)))
        ours, theirs = (
            (_traits(side, size - 2) - self.centres[:, None]) @ self.whiteners
            for side in (first, second)
        )
        squares = np.square(ours).sum(axis=2)[:, :, None] + np.square(theirs).sum(axis=2)[:, None]
        distances = (squares / 2 + ours @ theirs.transpose(0, 2, 1)) / size
        distances /= self.reaches[:, None, None] + self.short_reach * shortness
        ours, theirs = ours @ self.borders / 2, theirs @ self.borders / 2
        for border in range(self.borders.shape[2]):
            distances = np.maximum(distances, ours[:, :, None, border] + theirs[:, None, :, border])
        shares = np.interp(distances, (1 - self.ramp, 1 + self.ramp), (1, 0))
        shares /= np.maximum(shares.sum(axis=0), 1)
        return {name: own for name, own in zip(self.names, shares, strict=True) if own.any()}


def _traits(styles: Styles, drifts: int) -> FloatArray:
    energies = np.maximum(styles.signals, 0) * np.square(styles.lengths)
    return np.column_stack([styles.registers[:, :drifts], styles.coverage, np.sqrt(energies)])
