"""Z-scores of dense features."""

import warnings

import numpy as np

from models.arrays import FloatArray
from models.kernels import kernel

# So that one outlying feature cannot decide an answer.
_MAX_Z_SCORE = 4


@kernel
def standardise(features: FloatArray, centre: FloatArray, scale: FloatArray) -> None:
    """In place, give clipped z-scores. A missing value (NaN) becomes the mean."""
    for row in features:
        for column in range(len(row)):
            score = (row[column] - centre[column]) * scale[column]
            row[column] = 0 if np.isnan(score) else min(max(score, -_MAX_Z_SCORE), _MAX_Z_SCORE)


def centre_and_scale(features: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Give each column's mean and inverse standard deviation; zero for a constant column."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Columns of NaN.
        centre, spread = (np.nan_to_num(of(features, axis=0)) for of in (np.nanmean, np.nanstd))
    return centre, np.where(spread > 1e-4, 1 / np.maximum(spread, 1e-4), 0).astype(np.float32)
