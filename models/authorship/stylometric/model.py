"""The default model: rates of habits, whitened by how they vary within an author."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field

import numpy as np

from models.arrays import Array, FloatArray
from models.authorship.odds import CONFIDENT, Lines, checked_threshold
from models.authorship.stylometric.background import BACKGROUND_SCORES, Background
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.domain import CAUTION, Domain, Guard, masked_cosines
from models.authorship.stylometric.features import Features, View
from models.authorship.stylometric.known_genres import GENRE_SCORES, KnownGenres, with_own_lines
from models.authorship.stylometric.migration import migrated
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import SCORES, Geometry, Styles
from models.authorship.tokens import Tokens, tokenise, tokenise_bounded
from models.authorship.verifier import Comparison
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage, require

_QUANTISED = ("drifts", "contrasts")
_GENRE_SETTINGS = ("reach", "short_reach", "steepness")


@dataclass(frozen=True, eq=False)
class Stylometric:
    features: Features
    space: Space
    geometry: Geometry
    # None in a model of no one language, which answers only with a background.
    odds: Lines | None = None
    # None where training had too few authors to try a background.
    background_odds: Lines | None = None
    # None in a model that was calibrated on genres left out of its training.
    domain: Domain | None = None
    languages: list[str] = field(default_factory=list)
    caution: str | None = None
    # None in a model of one genre.
    genres: KnownGenres | None = None
    confident: float = CONFIDENT
    dimensions = 4096
    seconds_per_word = 5e-7

    def styles(self, texts: Sequence[Tokens]) -> Styles:
        return self.geometry.styles(texts, self.features, self.space)

    def background(self, styles: Styles) -> Background:
        """Give the statistics of `MIN_MEMBERS` texts or more, of one kind and by many authors."""
        return Background.of(styles, self.geometry)

    def log_odds(
        self, first: Styles, second: Styles, background: Background | None = None
    ) -> FloatArray:
        """Give every pair's log-odds of one author against two."""
        if background:
            assert self.background_odds
            scores = background.scores(first, second, self.geometry)
            return self._calibrated(self.background_odds, scores, first, second)
        log_odds = self.in_domain_log_odds(first, second)
        if not self.domain or not self.out_of_domain(first, second).any():
            return log_odds
        reliability = self.geometry.reliability(self.geometry.pair_words(first, second))
        likeness = masked_cosines(first, second, self.features.masked) / np.sqrt(reliability)
        deviations = self._deviations(self.domain, first, second)
        return self.domain.guard.restrain(log_odds, deviations, likeness)

    def in_domain_log_odds(self, first: Styles, second: Styles) -> FloatArray:
        """As `log_odds`, taking every pair to be like the training texts."""
        assert self.odds
        return self._calibrated(self.odds, self.scores(first, second), first, second)

    def scores(self, first: Styles, second: Styles) -> Iterator[FloatArray]:
        """Give the matrices that `odds` weighs."""
        if not self.genres:
            return self.geometry.scores(first, second, 0)
        scores = self.geometry.scores(first, second, self.genres.between)
        return with_own_lines(scores, self.genres.memberships(first, second))

    def out_of_domain(self, first: Styles, second: Styles) -> FloatArray:
        """Rate every pair from 0, of a kind that the model is calibrated for, to 1."""
        if not self.domain:
            return np.zeros((len(first), len(second)))
        return self.domain.guard.share(self._deviations(self.domain, first, second))

    def is_out_of_domain(self, styles: Styles) -> bool:
        """Say whether most pairs of two or more texts are far from the training texts."""
        pairs = np.triu_indices(len(styles), 1)
        return bool(self.out_of_domain(styles, styles)[pairs].mean() > 0.5)

    def compare(
        self, known: Tokens, questioned: Tokens, background: Background | None = None
    ) -> Comparison:
        styles = self.styles([known, questioned])
        pair = styles[:1], styles[1:]
        far = not background and self.out_of_domain(*pair).item() > 0.5
        log_odds = self.log_odds(*pair, background).item()
        return Comparison(log_odds, self.caution or (CAUTION if far else None))

    def embed(self, texts: Sequence[str], dimensions: int = dimensions) -> FloatArray:
        vectors = np.zeros((len(texts), dimensions), np.float32)
        for row, text in enumerate(texts):
            [tokens] = tokenise_bounded([text])
            if tokens.words:
                vectors[row] = self.styles([tokens]).folded(dimensions).vectors[0]
        return vectors

    def _calibrated(
        self, odds: Lines, scores: Iterable[FloatArray], first: Styles, second: Styles
    ) -> FloatArray:
        words, reliability = self.geometry.pair_words(first, second), self.geometry.reliability
        # Scores go on growing past the longest length that was calibrated.
        excess = np.maximum(reliability(words) / reliability(odds.longest), 1)
        return odds.of((score / excess for score in scores), words)

    def _deviations(self, domain: Domain, first: Styles, second: Styles) -> FloatArray:
        remoteness = domain.guard.remoteness(first, second, self.space.spreads)
        return domain.deviations.of([remoteness], self.geometry.pair_words(first, second))

    def save(self) -> Weights:
        features = self.features
        arrays: dict[str, Array] = dict(vars(self.space))
        for name in _QUANTISED:
            directions = getattr(self.space, name)
            arrays |= {name: directions.codes, f"{name}.steps": directions.steps}
        arrays["function_words"] = features.function_words.keys
        arrays |= {f"view.{name}": view.listed.keys for name, view in features.views.items()}
        lines = {
            "odds": self.odds,
            "background_odds": self.background_odds,
            "deviations": self.domain.deviations if self.domain else None,
        }
        arrays |= {name: found.rows for name, found in lines.items() if found}
        genres = None
        if self.genres:
            arrays |= {"centres": self.genres.centres, "whiteners": self.genres.whiteners}
            genres = {name: getattr(self.genres, name) for name in _GENRE_SETTINGS}
        config = {
            "genres": genres,
            "buckets": {name: view.buckets for name, view in features.views.items()},
            "short_letters": features.short_letters,
            "parts": features.parts,
            "geometry": asdict(self.geometry),
            "guard": asdict(self.domain.guard) if self.domain else None,
            "languages": self.languages,
            "caution": self.caution,
            "confident": self.confident,
        }
        return Weights(arrays, config)


def count_scores(genres: KnownGenres | None) -> int:
    return SCORES + (GENRE_SCORES * len(genres.centres) if genres else 0)


@reports_damage()
def load(weights: Weights) -> Stylometric:
    weights = migrated(weights)
    config, features = weights.config, _load_features(weights)

    def directions(name: str) -> Directions:
        codes = weights.array(name, None, len(features))
        return Directions(codes, weights.array(f"{name}.steps", len(codes), 1))

    def lines(name: str, scores: int) -> Lines | None:
        return Lines(weights.array(name, None, scores + 2)) if name in weights.arrays else None

    drifts = directions("drifts")
    space = Space(
        mean=weights.array("mean", len(features)),
        scale=weights.array("scale", len(features)),
        drifts=drifts,
        spreads=weights.array("spreads", len(drifts.codes)),
        damping=weights.array("damping", len(drifts.codes)),
        contrasts=directions("contrasts"),
    )
    genres = None
    if config["genres"]:
        centres = weights.array("centres", None, None)
        whiteners = weights.array("whiteners", *centres.shape, centres.shape[1])
        genres = KnownGenres(centres, whiteners, **config["genres"])
    odds = lines("odds", count_scores(genres))
    background_odds = lines("background_odds", BACKGROUND_SCORES)
    require(odds or (background_odds and not config["languages"]), "odds")
    domain = None
    if config["guard"]:
        domain = Domain(Guard(**config["guard"]), Lines(weights.array("deviations", None, 3)))
    model = Stylometric(
        features,
        space,
        Geometry(**config["geometry"]),
        odds,
        background_odds,
        domain,
        config["languages"],
        config["caution"],
        genres,
        checked_threshold(config["confident"]),
    )
    require(model.geometry.copy_cosine > 0 and model.geometry.prior_members > 0, "geometry")
    # Finite arrays can still overflow or divide by zero: fail here, and not in a request.
    styles = model.styles([tokenise("a trial")])
    tried = model.log_odds(styles, styles) if odds else styles.vectors
    require(np.isfinite(tried).all(), "spreads")
    return model


def _load_features(weights: Weights) -> Features:
    config, views = weights.config, {}
    for name, buckets in config["buckets"].items():
        require(isinstance(buckets, int) and buckets >= 0, "buckets")
        views[name] = View(KeyIndex(weights.array(f"view.{name}", None)), buckets)
    require(config["parts"] in (1, 2) and isinstance(config["parts"], int), "parts")
    function_words = KeyIndex(weights.array("function_words", None))
    return Features(function_words, config["short_letters"], views, config["parts"])
