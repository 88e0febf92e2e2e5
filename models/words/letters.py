"""Lists of words as flat arrays, which kernels can read."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from models.arrays import IntArray

CODE_POINTS = 0x110000
# Longer words are left out of training sets and vocabularies.
LONGEST_WORD = 256


def to_code_points(words: Sequence[str]) -> tuple[IntArray, IntArray]:
    """Give all code points, and bounds such that word i is `points[bounds[i]:bounds[i + 1]]`."""
    bounds = np.zeros(len(words) + 1, np.int64)
    np.cumsum(np.fromiter(map(len, words), np.int64, len(words)), out=bounds[1:])
    return np.frombuffer("".join(words).encode("utf-32-le", "surrogatepass"), np.int32), bounds


def from_code_points(points: IntArray, bounds: IntArray) -> list[str]:
    # Half of a surrogate pair is not text, and no reply could carry it.
    text = points.astype(np.int32, copy=False).tobytes().decode("utf-32-le", "replace")
    return [text[start:end] for start, end in pairwise(bounds.tolist())]
