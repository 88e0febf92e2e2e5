"""What the methods learn. Each scores unit vectors: a column a state, then one for any state."""

from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray

_SHARPNESS = 2.0


def closeness(vectors: FloatArray, landmarks: FloatArray) -> FloatArray:
    """The Gaussian kernel, on unit vectors."""
    cosines = vectors @ landmarks.T
    cosines -= 1
    cosines *= _SHARPNESS
    return np.exp(cosines, out=cosines)


@dataclass(frozen=True)
class KernelMachine:
    landmarks: FloatArray
    # These have a row a landmark. Each state against the other states:
    contrasts: FloatArray
    # Each state against all other words:
    presences: FloatArray
    # One column for the strength, or none. It is added after the usual scores.
    rating: FloatArray

    def __call__(self, vectors: FloatArray) -> FloatArray:
        near = closeness(vectors, self.landmarks)
        return join_heads(near @ self.contrasts, near @ self.presences, near @ self.rating)


def join_heads(contrasts: FloatArray, presences: FloatArray, rating: FloatArray) -> FloatArray:
    return np.hstack([contrasts, presences.max(axis=1, keepdims=True), rating])


@dataclass(frozen=True)
class Prototypes:
    # Unit vectors, state after state.
    prototypes: FloatArray
    # Where each state's begin.
    firsts: IntArray

    def __call__(self, vectors: FloatArray) -> FloatArray:
        cosines = np.maximum.reduceat(vectors @ self.prototypes.T, self.firsts, axis=1)
        return np.column_stack([cosines - cosines.mean(axis=1, keepdims=True), cosines.max(axis=1)])


Scorer = KernelMachine | Prototypes
