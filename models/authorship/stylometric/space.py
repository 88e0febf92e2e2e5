"""The space in which styles are compared: genres and within-author variation are damped."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.authorship.corpus import Work
from models.authorship.stylometric.directions import Directions

# Keeps the rarest features from being scaled up without bound.
_VARIANCE_FLOOR = 2e-4
# A feature is scaled by its variance to this power. Full standardisation, -0.5, overrates the rare.
_VARIANCE_POWER = -0.35
# A feature's weight in a cosine is 1 + this times its correlation across an author's works.
_CORRELATION_GAIN = 8
# Keeps a handful of features from deciding alone.
_MAX_CORRELATION = 0.3
# The correlations of this many authors are trusted by half.
_HALF_TRUSTED_AUTHORS = 10
_GENRE_DAMPING = 0.9


@dataclass(frozen=True)
class Space:
    mean: FloatArray
    scale: FloatArray
    # Orthonormal directions between the genres' means, then the principal components of
    # within-author variation (dialogue, person, tense).
    drifts: Directions
    # How many of them lie between genres.
    between: int
    # Each drift's standard deviation, and the share of it that whitening removes.
    spreads: FloatArray
    damping: FloatArray
    # Principal components of the training authors' means, each times its singular value.
    contrasts: Directions

    def place(self, profiles: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Give whitened vectors, and each text's place along the drifts before that."""
        vectors = profiles - self.mean
        vectors *= self.scale
        along = self.drifts.project(vectors)
        vectors -= self.drifts.combine(along * self.damping)
        return vectors, along

    def squared_lengths(self, differences: FloatArray) -> FloatArray:
        """Measure differences between profiles as they would be once whitened."""
        scaled = differences * self.scale
        removed = np.square(self.drifts.project(scaled)) @ (1 - np.square(1 - self.damping))
        return np.einsum("ij,ij->i", scaled, scaled) - removed


def fit_space(
    profiles: FloatArray,
    owners: Sequence[Work],
    words: Sequence[int],
    weights: FloatArray,
    other_genres: FloatArray,
    components: tuple[int, int],
    seed: int,
) -> Space:
    """Learn from passages' profiles, which are overwritten to save memory.

    `words` are the passages' lengths, and `weights` the features' prior weights in a cosine.
    `other_genres` are the mean profiles of genres of which no authors are known.
    `components` are the most kept of the within-author and of the between-author covariance.
    """
    genres = np.unique([work.genre for work in owners], return_inverse=True)[1]
    # One author in two genres counts as two, so that no genre passes for a drift of an author's.
    hands = np.array([work.author for work in owners]) * (genres.max() + 1) + genres
    _, authors, sizes = np.unique(hands, return_inverse=True, return_counts=True)
    # A longer passage has less of chance in it.
    shares = np.array(words, np.float32) / sum(words)
    genre_shares = np.bincount(genres, shares).astype(np.float32)
    genre_means = _averaging(genres, (1 / (sizes + 4))[authors]) @ profiles
    for profile, genre in zip(profiles, genres, strict=True):
        profile -= genre_means[genre]

    variances = np.einsum("i,ij,ij->j", shares, profiles, profiles)
    works = np.array([work.number for work in owners])
    covariances = _covariances_across_works(profiles, authors, works, np.bincount(authors, shares))
    correlations = np.clip(covariances / (variances + _VARIANCE_FLOOR), 0, _MAX_CORRELATION)
    scale = (variances + _VARIANCE_FLOOR) ** _VARIANCE_POWER
    scale *= np.sqrt(weights * (1 + _CORRELATION_GAIN * correlations))
    profiles *= scale

    centres = _averaging(authors) @ profiles
    for profile, author, share in zip(profiles, authors, shares, strict=True):
        profile -= centres[author]
        profile *= np.sqrt(share)
    mean = genre_shares @ genre_means
    offsets = (np.concatenate([genre_means, other_genres]) - mean) * scale
    between = unit_rows(_principal_rows(offsets, len(offsets) - 1))
    drifts, spreads, damping = _drifts(profiles, between, components[0], seed)
    placed = unit_rows(centres - (centres @ drifts.T * damping) @ drifts)
    placed *= np.sqrt(np.bincount(authors, shares), dtype=np.float32)[:, None]
    contrasts = Directions.of(_leading_rows(placed, components[1], seed))
    return Space(mean, scale, Directions.of(drifts), len(between), spreads, damping, contrasts)


def _averaging(groups: IntArray, weights: FloatArray | None = None) -> csr_array:
    """Give the matrix that takes rows to their groups' means."""
    weights = np.ones(len(groups)) if weights is None else weights
    shares = (weights / np.bincount(groups, weights)[groups]).astype(np.float32)
    return csr_array((shares, (groups, np.arange(len(groups)))))


def _covariances_across_works(
    profiles: FloatArray, authors: IntArray, works: IntArray, shares: Array
) -> FloatArray:
    """Within a single work, the subject would pass for a habit of the author."""
    total, counted, several = np.zeros(profiles.shape[1], np.float32), 1e-9, 0
    for author, share in enumerate(shares.tolist()):
        rows = np.flatnonzero(authors == author)
        own = np.unique(works[rows], return_inverse=True)[1]
        if count := int(own.max()):
            means = _averaging(own) @ profiles[rows]
            products = np.square(means.sum(axis=0)) - np.einsum("ij,ij->j", means, means)
            total += share * products / (count * (count + 1))
            counted, several = counted + share, several + 1
    return total / counted * (several / (several + _HALF_TRUSTED_AUTHORS))


def _drifts(
    deviations: FloatArray, between: FloatArray, most: int, seed: int
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """Give unit directions, their standard deviations and their damping."""
    within = _leading_rows(deviations, most, seed)
    within = _principal_rows(within - within @ between.T @ between, most)
    variances, noise = np.square(within).sum(axis=1), np.vdot(deviations, deviations)
    # A component of a few passages is mostly their chance, and is left alone.
    damping = 1 - np.sqrt(noise / (noise + len(deviations) * variances))
    drifts = np.concatenate([between, unit_rows(within)])
    spreads = np.linalg.norm(deviations @ drifts.T, axis=0) + np.float32(_VARIANCE_FLOOR)
    return drifts, spreads, np.append(np.full(len(between), _GENRE_DAMPING, np.float32), damping)


def _leading_rows(matrix: FloatArray, most: int, seed: int) -> FloatArray:
    """As `_principal_rows`, by randomised SVD, which never squares or copies the matrix."""
    probes = np.random.default_rng(seed).standard_normal((len(matrix), most + 16), np.float32)
    for _ in range(2):
        probes = np.linalg.qr(matrix @ (probes.T @ matrix).T)[0]
    return _principal_rows(probes.T @ matrix, most)


def _principal_rows(matrix: FloatArray, most: int) -> FloatArray:
    """Give the leading right singular vectors, each times its singular value."""
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    rank = np.count_nonzero(values > max(1e-5 * values.max(initial=0), 1e-9))
    return vectors.T[::-1][: min(most, rank)] @ matrix
