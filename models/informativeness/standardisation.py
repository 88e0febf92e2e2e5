"""Z-scores of dense features."""

import warnings

import numpy as np

from models.arrays import FloatArray

# So that one outlying feature cannot decide an answer.
_MAX_Z_SCORE = 4


def standardise(features: FloatArray, centre: FloatArray, scale: FloatArray) -> None:
    """In place, give clipped z-scores. A missing value (NaN) becomes the mean."""
    features -= centre
    features *= scale
    np.copyto(features, 0, where=np.isnan(features))
    np.minimum(features, _MAX_Z_SCORE, out=features)
    np.maximum(features, -_MAX_Z_SCORE, out=features)


def centre_and_scale(features: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Give each column's mean and inverse standard deviation; zero for a constant column."""
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # Columns of NaN.
        centre, spread = (np.nan_to_num(of(features, axis=0)) for of in (np.nanmean, np.nanstd))
    return centre, np.where(spread > 1e-4, 1 / np.maximum(spread, 1e-4), 0).astype(np.float32)
