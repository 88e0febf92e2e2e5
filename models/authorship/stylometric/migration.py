"""Write out, in the weights of 0.1.0, the settings that its code held."""

from dataclasses import asdict

import numpy as np

from models.authorship.stylometric.background import Adaptation
from models.authorship.stylometric.style import SCORES
from models.weights import Weights

_VIEWS = (
    "masked_pairs",
    "masked_triples",
    "clause_lengths",
    "clause_openings",
    "ending_pairs",
    "words",
    "word_pairs",
    "letters",
)


def migrated(weights: Weights) -> Weights:
    if "buckets" in weights.config:
        return weights
    contrasts = len(weights.array("contrasts", None, None))
    words, slopes, intercepts = weights.array("odds", None, 3).T
    # Its one score was the cosine plus a fixed share of the contrasts' cosine.
    contrast_slopes = slopes * 0.09 * (contrasts / 32) ** 1.5
    unused = np.zeros((SCORES - 2, len(words)))
    odds = np.stack([words, slopes, contrast_slopes, *unused, intercepts], axis=1)
    settings = {
        "buckets": dict.fromkeys(_VIEWS, 0),
        "short_letters": 0,
        "parts": 1,
        "genres": None,
        "between": 0,
        "confident": 0.77,
        # Unused: these weights take no background.
        "adaptation": asdict(Adaptation()),
        "geometry": {
            "half_reliable_words": 4000,
            "knee": 3,
            "tempered_words": 2000,
            "contrast_words": 500,
            "signal_floor": 1,
        },
        "guard": {
            "register_weight": 25,
            "signal_weight": 0,
            "ramp_start": 1.25,
            "ramp_end": 1.7,
            "allowance": 1 + 4 / max(contrasts, 4),
            "cosine_per_deviation": 0.02,
            "slope": 3,
            "max_log_odds": 1.1,
            "joining_margin": 0.1,
        },
    }
    return Weights(weights.arrays | {"odds": odds}, weights.config | settings)
