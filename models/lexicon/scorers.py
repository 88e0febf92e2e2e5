"""What the methods learn. Each scores vectors: one column per state, then one for any state."""

from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, IntArray


def gaussian_kernel(
    points: FloatArray, landmarks: FloatArray, half_squares: FloatArray
) -> FloatArray:
    """The Gaussian kernel exp(-|x - l|² / 2), given each landmark's |l|² / 2."""
    exponents = points @ landmarks.T
    exponents -= half_squares
    exponents -= half_square_lengths(points)[:, None]
    return np.exp(exponents, out=exponents)


def half_square_lengths(points: FloatArray) -> FloatArray:
    return np.einsum("ij,ij->i", points, points) / 2


@dataclass(frozen=True)
class KernelMachine:
    # A vector times these is a point among the landmarks.
    scales: FloatArray
    landmarks: FloatArray
    half_squares: FloatArray
    # A linear term that is added to the contrasts.
    directions: FloatArray
    # These have one row per landmark. Each state against the other states:
    contrasts: FloatArray
    # Each state against all other words:
    presences: FloatArray
    # One column for the strength, or none. It is added after the usual scores.
    rating: FloatArray

    def __call__(self, vectors: FloatArray) -> FloatArray:
        near = gaussian_kernel(vectors * self.scales, self.landmarks, self.half_squares)
        # These long sums are in float64, so that a word's scores do not depend on its batch.
        sums = near @ np.hstack([self.contrasts, self.presences, self.rating], dtype=np.float64)
        count = self.contrasts.shape[1]
        contrasts = sums[:, :count] + vectors.astype(np.float64) @ self.directions
        return join_heads(contrasts, sums[:, count : 2 * count], sums[:, 2 * count :])


def join_heads(contrasts: FloatArray, presences: FloatArray, rating: FloatArray) -> FloatArray:
    return np.hstack([contrasts, presences.max(axis=1, keepdims=True), rating])


@dataclass(frozen=True)
class Prototypes:
    # Unit vectors, state after state.
    prototypes: FloatArray
    # Where each state's begin.
    firsts: IntArray

    def __call__(self, vectors: FloatArray) -> FloatArray:
        cosines = np.maximum.reduceat(
            vectors.astype(np.float64) @ self.prototypes.T, self.firsts, axis=1
        )
        return np.column_stack([cosines - cosines.mean(axis=1, keepdims=True), cosines.max(axis=1)])


def state_means(vectors: FloatArray, members: Array) -> FloatArray:
    return members.T @ vectors / np.maximum(members.sum(axis=0), 1)[:, None]


Scorer = KernelMachine | Prototypes
