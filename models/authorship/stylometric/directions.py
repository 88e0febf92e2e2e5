"""A few long vectors in int8: small enough to stay in the processor's cache between requests."""

from dataclasses import dataclass

import numpy as np

from models.arrays import FloatArray, IntArray
from models.kernels import vector_kernel


@dataclass(frozen=True)
class Directions:
    codes: IntArray
    # A column of each row's quantisation step.
    steps: FloatArray

    @classmethod
    def of(cls, rows: FloatArray) -> "Directions":
        steps = (np.abs(rows).max(axis=1, keepdims=True, initial=1e-12) / 127).astype(np.float32)
        return cls(np.round(rows / steps).astype(np.int8), steps)

    def project(self, vectors: FloatArray) -> FloatArray:
        return _project(vectors, self.codes) * self.steps.T

    def combine(self, amounts: FloatArray) -> FloatArray:
        return _combine(amounts * self.steps.T, self.codes)


@vector_kernel
def _project(vectors: FloatArray, codes: IntArray) -> FloatArray:
    dots = np.empty((len(vectors), len(codes)), np.float32)
    for row in range(len(vectors)):
        for direction in range(len(codes)):
            total = np.float32(0)
            for at in range(codes.shape[1]):
                total += vectors[row, at] * np.float32(codes[direction, at])
            dots[row, direction] = total
    return dots


@vector_kernel
def _combine(amounts: FloatArray, codes: IntArray) -> FloatArray:
    sums = np.zeros((len(amounts), codes.shape[1]), np.float32)
    for row in range(len(amounts)):
        for direction in range(len(codes)):
            amount = amounts[row, direction]
            for at in range(codes.shape[1]):
                sums[row, at] += amount * np.float32(codes[direction, at])
    return sums
