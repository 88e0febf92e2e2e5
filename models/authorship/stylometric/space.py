"""The space in which styles are compared: within-author variation is whitened."""

from dataclasses import dataclass, replace

import numpy as np

from models.arrays import Array, FloatArray, IntArray, unit_rows
from models.authorship.stylometric.directions import Directions

# Principal components kept of the within-author and of the between-author covariance.
_WITHIN_COMPONENTS = 40
_BETWEEN_COMPONENTS = 32
# Keeps the rarest features from being scaled up without bound.
_VARIANCE_FLOOR = 2e-4
# A feature is weighted by its ratio of total to within-author variance, to this power.
_VARIANCE_RATIO_POWER = 1.3
# Keeps a handful of features from deciding alone.
_MAX_VARIANCE_RATIO = 2.0


@dataclass(frozen=True)
class Space:
    mean: FloatArray
    scale: FloatArray
    # Principal components of within-author variation (dialogue, person, tense), of unit length.
    drifts: Directions
    # Each drift's standard deviation, and the share of it that whitening removes.
    spreads: FloatArray
    damping: FloatArray
    # Principal components of the training authors' means, each times its singular value.
    contrasts: Directions

    def place(self, profiles: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Give whitened vectors, and each text's register: its place along the drifts."""
        vectors = profiles - self.mean
        vectors *= self.scale
        along = self.drifts.project(vectors)
        vectors -= self.drifts.combine(along * self.damping)
        return vectors, along / self.spreads


def fit_space(
    profiles: FloatArray, view_weights: FloatArray, authors: IntArray, works: IntArray, seed: int
) -> Space:
    """Learn from passages' profiles, without ever copying or squaring the whole matrix."""
    _, authors, sizes = np.unique(authors, return_inverse=True, return_counts=True)
    members = np.eye(len(sizes), dtype=np.float32)[authors]
    averaging = (members / sizes).T.astype(np.float32)
    centres = averaging @ profiles
    shrinkage = (sizes / (sizes + 4)).astype(np.float32)
    mean = shrinkage @ centres / shrinkage.sum()

    # Within a single work, the subject would pass for a habit of the author.
    several = np.bincount(np.unique(np.stack([authors, works]), axis=1)[0]) > 1
    total, within = _variances(profiles, centres, authors, np.ones_like(several))
    scale = view_weights * total**-0.25
    if several.sum() > 1:
        ratio = np.divide(*_variances(profiles, centres, authors, several))
        scale *= np.minimum(ratio, _MAX_VARIANCE_RATIO) ** _VARIANCE_RATIO_POWER

    def residual(columns: FloatArray) -> FloatArray:
        return columns - members @ (averaging @ columns)

    # Randomised SVD of the scaled deviations from each passage's author.
    probes = np.random.default_rng(seed).standard_normal(
        (len(profiles), _WITHIN_COMPONENTS + 16), np.float32
    )
    for _ in range(3):
        image = profiles @ (residual(probes).T @ profiles * scale**2).T
        probes = np.linalg.qr(residual(image))[0]
    drifts = _principal_rows(residual(probes).T @ profiles * scale, _WITHIN_COMPONENTS)
    energies, noise = np.square(drifts).sum(axis=1), within @ scale**2
    spreads = np.sqrt(energies / len(profiles))
    damping = 1 - np.sqrt(noise / (noise + energies))
    plain = Space(
        mean, scale, Directions.of(unit_rows(drifts)), spreads, damping, Directions.of(centres[:0])
    )
    placed = unit_rows(plain.place(centres)[0])
    contrasts = _principal_rows(placed - placed.mean(axis=0), _BETWEEN_COMPONENTS)
    return replace(plain, contrasts=Directions.of(contrasts))


def _variances(
    profiles: FloatArray, centres: FloatArray, authors: IntArray, chosen: Array
) -> tuple[FloatArray, FloatArray]:
    """Give each feature's total and within-author variance among the chosen authors."""
    shares = (chosen[authors] / chosen[authors].sum()).astype(np.float32)
    squares = np.einsum("i,ij,ij->j", shares, profiles, profiles) + _VARIANCE_FLOOR
    weights = np.bincount(authors, shares).astype(np.float32)
    return squares - (weights @ centres) ** 2, squares - weights @ centres**2


def _principal_rows(matrix: FloatArray, most: int) -> FloatArray:
    """Give the leading right singular vectors, each times its singular value."""
    values, vectors = np.linalg.eigh(matrix @ matrix.T)
    rank = np.count_nonzero(values > max(1e-5 * values[-1], 1e-6))
    return vectors.T[::-1][: min(most, rank)] @ matrix
