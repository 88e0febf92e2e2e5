"""A collection as weights. They hold styles, hashes of common words and names, and no text."""

import numpy as np

from models.arrays import Array, pack_strings
from models.authorship.stylometric.background import Background
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import tokenise
from models.collection.calibration import Calibration
from models.collection.discriminants import Frame
from models.collection.habits import Rates
from models.collection.index import ExactIndex, SignIndex, head_words
from models.collection.model import TRAITS, Collection
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage, require


def save(collection: Collection) -> Weights:
    calibration, index = collection.calibration.save(), collection.index
    arrays: dict[str, Array] = {
        "names": pack_strings(collection.names),
        "words": collection.words,
        "traits": collection.traits,
        "common_words": collection.rates.listed.keys,
        "rates": collection.rates.by_author,
        "usual_rates": collection.rates.usual,
        **vars(collection.frame),
        **_prefixed("calibration", calibration.arrays),
    }
    if isinstance(index, ExactIndex):
        arrays |= _prefixed("directions", vars(index.directions))
    else:
        arrays |= {"heads": index.heads, "tails": index.tails}
    if collection.styles:
        arrays |= _prefixed("styles", vars(collection.styles))
    if collection.background:
        parts = dict(vars(collection.background))
        arrays |= _prefixed("background.members", vars(parts.pop("members")))
        arrays |= _prefixed("background", {name: np.asarray(part) for name, part in parts.items()})
    return Weights(arrays, {"languages": collection.languages, "calibration": calibration.config})


@reports_damage()
def load(weights: Weights, model: Stylometric) -> Collection:
    names, size = weights.strings("names"), len(model.features)
    require(len(names) > 1, "names")
    languages = weights.config["languages"]
    require(all(isinstance(code, str) for code in languages), "languages")
    common = KeyIndex(weights.array("common_words", None, dtype=np.int64))
    trial = model.styles([tokenise("a trial")])
    collection = Collection(
        model,
        Calibration.load(
            Weights(weights.arrays_under("calibration."), weights.config["calibration"])
        ),
        names,
        list(languages),
        weights.array("words", len(names), low=1),
        Frame(*(weights.array(name, size, dtype=np.float32) for name in ("centre", "scale"))),
        _index(weights, len(names), size),
        weights.array("traits", TRAITS),
        Rates(
            common,
            weights.array("rates", len(names), len(common)),
            weights.array("usual_rates", len(common)),
        ),
        _styles(weights, len(names), trial) if "styles.words" in weights.arrays else None,
        _background(weights, size) if "background.weights" in weights.arrays else None,
    )
    # Finite arrays can still overflow or divide by zero: fail here, and not in a request.
    require(np.isfinite(collection.log_ratios(trial)).all(), "scale")
    if collection.background:
        require(model.background_odds, "background")
        require(
            np.isfinite(model.log_odds(trial, trial, collection.background)).all(), "background"
        )
    return collection


def _prefixed(prefix: str, arrays: dict[str, Array]) -> dict[str, Array]:
    return {f"{prefix}.{name}": array for name, array in arrays.items()}


def _directions(weights: Weights, name: str, rows: int | None, size: int) -> Directions:
    codes = weights.array(f"{name}.codes", rows, size, dtype=np.int8)
    return Directions(codes, weights.array(f"{name}.steps", len(codes), 1, dtype=np.float32))


def _index(weights: Weights, rows: int, size: int) -> ExactIndex | SignIndex:
    if "heads" not in weights.arrays:
        return ExactIndex(_directions(weights, "directions", rows, size))
    words = head_words(size)
    heads = weights.array("heads", rows, words, dtype=np.uint64)
    return SignIndex(heads, weights.array("tails", rows, 2 * words, dtype=np.uint64), size)


def _styles(weights: Weights, rows: int, like: Styles) -> Styles:
    return Styles(
        **{
            name: weights.array(f"styles.{name}", rows, *part.shape[1:], dtype=part.dtype)
            for name, part in vars(like).items()
        }
    )


def _background(weights: Weights, size: int) -> Background:
    members = _directions(weights, "background.members", None, size)
    return Background(
        weights=weights.array("background.weights", size, dtype=np.float32),
        members=members,
        products=weights.array("background.products", len(members.codes)),
        distances=weights.array("background.distances", len(members.codes)),
        whitener=weights.array("background.whitener", len(members.codes), len(members.codes)),
        spread=float(weights.array("background.spread")),
        words=float(weights.array("background.words", low=1)),
    )
