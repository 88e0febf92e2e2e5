"""Write out, in weights that lack them, the settings that their code held."""

import numpy as np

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
    if "buckets" not in weights.config:
        weights = _from_first_release(weights)
    # Not today's defaults, which may change while these weights must answer as they did.
    geometry = {"copy_cosine": 0.5, "prior_members": 10} | weights.config["geometry"]
    return Weights(weights.arrays, {"confident": 0.77} | weights.config | {"geometry": geometry})


def _from_first_release(weights: Weights) -> Weights:
    contrasts = len(weights.array("contrasts", None, None))
    words, slopes, intercepts = weights.array("odds", None, 3).T
    # Its one score was the cosine plus a fixed share of the contrasts' cosine.
    contrast_slopes = slopes * 0.09 * (contrasts / 32) ** 1.5
    unused = np.zeros((4, len(words)))
    odds = np.stack([words, slopes, contrast_slopes, *unused, intercepts], axis=1)
    settings = {
        "buckets": dict.fromkeys(_VIEWS, 0),
        "short_letters": 0,
        "parts": 1,
        "genres": None,
        "geometry": {
            "half_reliable_words": 4000,
            "knee": 3,
            "tempered_words": 2000,
            "contrast_words": 500,
            "signal_floor": 1,
            "rarity_floor": 1,
            "rarity_power": 0,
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
        },
    }
    return Weights(weights.arrays | {"odds": odds}, weights.config | settings)
