"""Write a stylometric model as weights, and check and read them."""

from dataclasses import asdict

import numpy as np

from models.arrays import Array
from models.authorship.odds import Lines, Odds, checked_threshold
from models.authorship.stylometric.background import BACKGROUND_SCORES, Adaptation
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.domain import Domain, Guard
from models.authorship.stylometric.features import Features, View
from models.authorship.stylometric.known_genres import KnownGenres
from models.authorship.stylometric.migration import migrated
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import SCORES, Geometry
from models.authorship.tokens import tokenise
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage, require


def save(model: Stylometric) -> Weights:
    features, space, genres = model.features, model.space, None
    arrays: dict[str, Array] = {
        "mean": space.mean,
        "scale": space.scale,
        "spreads": space.spreads,
        "damping": space.damping,
        "function_words": features.function_words.keys,
        **{f"view.{name}": view.listed.keys for name, view in features.views.items()},
    }
    for name, directions in ("drifts", space.drifts), ("contrasts", space.contrasts):
        arrays |= {name: directions.codes, f"{name}.steps": directions.steps}
    for name, odds in ("odds", model.odds), ("background_odds", model.background_odds):
        if odds:
            arrays[name] = odds.general.rows
            arrays |= {f"{name}.{genre}": lines.rows for genre, lines in odds.by_genre.items()}
    if model.domain:
        arrays["deviations"] = model.domain.deviations.rows
    if model.genres:
        genres = asdict(model.genres)
        arrays |= {
            name: genres.pop(name) for name in ("centres", "whiteners", "reaches", "borders")
        }
    config = {
        "genres": genres,
        "between": space.between,
        "buckets": {name: view.buckets for name, view in features.views.items()},
        "short_letters": features.short_letters,
        "parts": features.parts,
        "geometry": asdict(model.geometry),
        "adaptation": asdict(model.adaptation),
        "guard": asdict(model.domain.guard) if model.domain else None,
        "languages": model.languages,
        "caution": model.caution,
        "confident": model.confident,
    }
    return Weights(arrays, config)


@reports_damage()
def load(weights: Weights) -> Stylometric:
    weights = migrated(weights)
    config, features = weights.config, _features(weights)
    space, genres, domain = _space(weights, len(features)), None, None
    if config["genres"]:
        centres = weights.array("centres", len(config["genres"]["names"]), None)
        genres = KnownGenres(
            centres=centres,
            whiteners=weights.array("whiteners", *centres.shape, centres.shape[1]),
            reaches=weights.array("reaches", len(centres), low=1),
            borders=weights.array("borders", *centres.shape, None),
            **config["genres"],
        )
    if config["guard"]:
        domain = Domain(Guard(**config["guard"]), Lines(weights.array("deviations", None, 3)))
    model = Stylometric(
        features,
        space,
        Geometry(**config["geometry"]),
        _odds(weights, "odds", SCORES),
        _odds(weights, "background_odds", BACKGROUND_SCORES),
        domain,
        config["languages"],
        config["caution"],
        genres,
        Adaptation(**config["adaptation"]),
        checked_threshold(config["confident"]),
    )
    require(model.odds or (model.background_odds and not model.languages), "odds")
    require(min(config["adaptation"].values()) > 0, "adaptation")
    # Finite arrays can still overflow or divide by zero: fail here, and not in a request.
    styles = model.styles([tokenise("a trial")])
    tried = model.log_odds(styles, styles) if model.odds else styles.vectors
    require(np.isfinite(tried).all(), "spreads")
    return model


def _features(weights: Weights) -> Features:
    config, views = weights.config, {}
    for name, buckets in config["buckets"].items():
        require(isinstance(buckets, int) and buckets >= 0, "buckets")
        views[name] = View(KeyIndex(weights.array(f"view.{name}", None)), buckets)
    require(config["parts"] in (1, 2) and isinstance(config["parts"], int), "parts")
    function_words = KeyIndex(weights.array("function_words", None))
    return Features(function_words, config["short_letters"], views, config["parts"])


def _space(weights: Weights, size: int) -> Space:
    def directions(name: str) -> Directions:
        codes = weights.array(name, None, size)
        return Directions(codes, weights.array(f"{name}.steps", len(codes), 1))

    drifts, between = directions("drifts"), weights.config["between"]
    require(isinstance(between, int) and 0 <= between <= len(drifts.codes), "between")
    return Space(
        mean=weights.array("mean", size, low=0),
        scale=weights.array("scale", size),
        drifts=drifts,
        between=between,
        spreads=weights.array("spreads", len(drifts.codes)),
        damping=weights.array("damping", len(drifts.codes)),
        contrasts=directions("contrasts"),
    )


def _odds(weights: Weights, name: str, scores: int) -> Odds | None:
    def lines(key: str) -> Lines:
        return Lines(weights.array(key, None, scores + 2))

    if name not in weights.arrays:
        return None
    genres = weights.arrays_under(f"{name}.")
    return Odds(lines(name), {genre: lines(f"{name}.{genre}") for genre in genres})
