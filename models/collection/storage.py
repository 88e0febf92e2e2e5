"""A collection as weights. They hold styles, hashes of common words and names, and no text."""

from typing import Any

import numpy as np

from models.arrays import Array, pack_strings
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import tokenise
from models.collection.calibration import Calibration
from models.collection.frame import Frame
from models.collection.habits import Rates
from models.collection.index import ExactIndex, SignIndex, head_words
from models.collection.kinship import Kinship
from models.collection.model import Collection
from models.collection.traits import COHORT_TRAITS, Traits
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage, require


def save(collection: Collection) -> Weights:
    calibration, index = collection.calibration.save(), collection.index
    arrays: dict[str, Array] = {
        "names": pack_strings(collection.names),
        "words": collection.words,
        "common_words": collection.rates.listed.keys,
        "rates": collection.rates.by_author,
        "usual_rates": collection.rates.usual,
        "scale": collection.frame.scale,
        "centre": collection.frame.centre,
        "origin": collection.frame.origin,
        **_prefixed("traits", vars(collection.traits)),
        **_prefixed("calibration", calibration.arrays),
    }
    arrays |= (
        vars(index)
        if isinstance(index, ExactIndex)
        else {"heads": index.heads, "tails": index.tails}
    )
    if kinship := collection.kinship:
        levels = np.array([kinship.mutual, kinship.own])
        arrays |= _prefixed("kinship", vars(kinship.authors) | {"levels": levels})
    if collection.background:
        parts = dict(vars(collection.background))
        arrays |= _prefixed("background.members", vars(parts.pop("members")))
        arrays |= _prefixed("background", parts)
    return Weights(arrays, {"languages": collection.languages, "calibration": calibration.config})


@reports_damage()
def load(weights: Weights, model: Stylometric) -> Collection:
    names, size, phrasing = weights.strings("names"), len(model.features), model.features.phrasing
    require(len(names) > 1, "names")
    languages = weights.config["languages"]
    require(all(isinstance(code, str) for code in languages), "languages")
    common = KeyIndex(weights.array("common_words", None, dtype=np.int64))
    scale, centre, origin = (
        weights.array(name, size, dtype=np.float32) for name in ("scale", "centre", "origin")
    )
    calibration = Calibration.load(
        Weights(weights.arrays_under("calibration."), weights.config["calibration"])
    )
    knee = calibration.regression.text_knee
    members = min(len(names), calibration.regression.cohort_authors)
    collection = Collection(
        model,
        calibration,
        names,
        list(languages),
        weights.array("words", len(names), low=1),
        Frame(scale, centre, origin, phrasing),
        _kinship(weights, model, knee, len(names)) if "kinship.levels" in weights.arrays else None,
        _index(weights, len(names), size),
        Traits(
            weights.array("traits.cohort", COHORT_TRAITS),
            weights.array("traits.own_scores", members + 1),
        ),
        Rates(
            common,
            weights.array("rates", len(names), len(common)),
            weights.array("usual_rates", len(common)),
        ),
        _background(weights, size) if "background.weights" in weights.arrays else None,
    )
    # Finite arrays can still overflow or divide by zero: fail here, and not in a request.
    text = tokenise("a trial")
    weighed = collection.calibration.weigh(collection.evidence([text]))
    require(all(np.isfinite(found).all() for found in weighed), "scale")
    if collection.background:
        require(model.background_odds, "background")
        trial = model.styles([text])
        require(
            np.isfinite(model.log_odds(trial, trial, collection.background)).all(), "background"
        )
    return collection


def _prefixed(prefix: str, arrays: dict[str, Any]) -> dict[str, Array]:
    return {f"{prefix}.{name}": np.asarray(array) for name, array in arrays.items()}


def _kinship(weights: Weights, model: Stylometric, knee: float, rows: int) -> Kinship:
    mutual, own = weights.array("kinship.levels", 2).tolist()
    authors = _exact_index(weights, rows, len(model.features), "kinship.")
    return Kinship(model, knee, authors, mutual, own)


def _exact_index(weights: Weights, rows: int, size: int, prefix: str = "") -> ExactIndex:
    codes = weights.array(f"{prefix}codes", size, rows, dtype=np.int8)
    return ExactIndex(codes, weights.array(f"{prefix}steps", rows, dtype=np.float32))


def _index(weights: Weights, rows: int, size: int) -> ExactIndex | SignIndex:
    if "heads" not in weights.arrays:
        return _exact_index(weights, rows, size)
    words = head_words(size)
    heads = weights.array("heads", rows, words, dtype=np.uint64)
    return SignIndex(heads, weights.array("tails", rows, 2 * words, dtype=np.uint64), size)


def _background(weights: Weights, size: int) -> Background:
    codes = weights.array("background.members.codes", None, size, dtype=np.int8)
    steps = weights.array("background.members.steps", len(codes), 1, dtype=np.float32)
    members = Directions(codes, steps)
    return Background(
        weights=weights.array("background.weights", size, dtype=np.float32),
        members=members,
        products=weights.array("background.products", len(members.codes)),
        distances=weights.array("background.distances", len(members.codes)),
        whitener=weights.array("background.whitener", len(members.codes), len(members.codes)),
        spread=float(weights.array("background.spread")),
        words=float(weights.array("background.words", low=1)),
    )
