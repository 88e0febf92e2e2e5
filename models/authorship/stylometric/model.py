"""The default model: rates of habits, whitened by how they vary within an author."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from models.arrays import Array, FloatArray, unit_rows
from models.authorship.odds import MAX_LOG_ODDS, Lines, bounded
from models.authorship.stylometric.directions import Directions
from models.authorship.stylometric.features import VIEWS, Features
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import (
    Styles,
    likeness,
    masked_likeness,
    pair_words,
    reliability,
    remoteness,
)
from models.authorship.tokens import Tokens, tokenise, tokenise_bounded
from models.authorship.verifier import Comparison
from models.kernels.hash_table import KeyIndex
from models.weights import Weights, reports_damage, require

_QUANTISED = ("drifts", "contrasts")
# Standard deviations from the held-out pairs over which a pair turns from in to out of domain.
_OUT_OF_DOMAIN_RAMP = (1.25, 1.7)
# Few training authors understate the domain's spread: it is widened by 1 + this / their number.
_SMALL_SAMPLE_AUTHORS = 4
# The cosine that a shared genre adds for each of those standard deviations.
_COSINE_PER_DEVIATION = 0.02
_OUT_OF_DOMAIN_SLOPE = 3.0
# Below a verdict's threshold, so that out-of-domain pairs stay undecided.
_MAX_OUT_OF_DOMAIN_LOG_ODDS = 1.1
_OUT_OF_DOMAIN_CAUTION = (
    "These texts are far from the model's training texts, in genre or period, so their likeness "
    "says little of their authors. Train a model on texts of their kind."
)


@dataclass(frozen=True)
class Stylometric:
    features: Features
    space: Space
    odds: Lines
    deviations: Lines
    languages: list[str]
    caution: str | None
    dimensions = 4096
    seconds_per_word = 4e-7

    def styles(self, texts: Sequence[Tokens]) -> Styles:
        return Styles.of(texts, self.features, self.space)

    def in_domain_log_odds(self, first: Styles, second: Styles) -> FloatArray:
        """For every pair, give the log-odds of one author if it is like the training texts."""
        words = pair_words(first, second)
        # Cosines go on growing past the longest length that was calibrated.
        excess = np.maximum(reliability(words) / reliability(self.odds.longest), 1)
        return self.odds.of(likeness(first, second) / excess, words)

    def out_of_domain(self, first: Styles, second: Styles) -> FloatArray:
        """Rate every pair from 0, like the held-out authors' pairs, to 1, far from them."""
        allowance = 1 + _SMALL_SAMPLE_AUTHORS / max(
            len(self.space.contrasts.codes), _SMALL_SAMPLE_AUTHORS
        )
        return np.interp(self._deviations(first, second) / allowance, _OUT_OF_DOMAIN_RAMP, (0, 1))

    def is_out_of_domain(self, styles: Styles) -> bool:
        """Say whether most pairs of two or more texts are far from the training texts."""
        pairs = np.triu_indices(len(styles.words), 1)
        return bool(self.out_of_domain(styles, styles)[pairs].mean() > 0.5)

    def log_odds(self, first: Styles, second: Styles) -> FloatArray:
        """Out-of-domain texts share a large common offset, so their cosine overstates likeness."""
        in_domain, share = self.in_domain_log_odds(first, second), self.out_of_domain(first, second)
        if not share.any():
            return in_domain
        offset = _COSINE_PER_DEVIATION * self._deviations(first, second)
        score = masked_likeness(first, second, self.features.masked) - offset
        # A shared genre only adds likeness, so allowing for it must not raise the odds.
        ceiling = np.maximum(in_domain, -_MAX_OUT_OF_DOMAIN_LOG_ODDS)
        out_of_domain = np.minimum(
            bounded(_OUT_OF_DOMAIN_SLOPE * score, _MAX_OUT_OF_DOMAIN_LOG_ODDS), ceiling
        )
        mixed = (1 - share) * bounded(in_domain, MAX_LOG_ODDS) + share * out_of_domain
        return np.where(share > 0, mixed, in_domain)

    def compare(self, known: Tokens, questioned: Tokens) -> Comparison:
        pair = self.styles([known]), self.styles([questioned])
        far = self.out_of_domain(*pair).item() > 0.5
        return Comparison(
            self.log_odds(*pair).item(), self.caution or (_OUT_OF_DOMAIN_CAUTION if far else None)
        )

    def _deviations(self, first: Styles, second: Styles) -> FloatArray:
        return self.deviations.of(remoteness(first, second), pair_words(first, second))

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Reduce the style vector by signed feature hashing, which keeps cosines but for noise."""
        size = len(self.features)
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), size)
        slots = np.arange(size) % self.dimensions
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(texts):
            [tokens] = tokenise_bounded([text])
            if tokens.words:
                signed = self.styles([tokens]).vectors[0] * signs
                vectors[row] = np.bincount(slots, signed, self.dimensions)
        return unit_rows(vectors)

    def save(self) -> Weights:
        arrays: dict[str, Array] = {
            "odds": self.odds.rows,
            "deviations": self.deviations.rows,
            **vars(self.space),
        }
        for name in _QUANTISED:
            directions = getattr(self.space, name)
            arrays |= {name: directions.codes, f"{name}.steps": directions.steps}
        arrays["function_words"] = self.features.function_words.keys
        arrays |= {
            f"view.{n}": view.keys for n, view in zip(VIEWS, self.features.views, strict=True)
        }
        return Weights(arrays, {"languages": self.languages, "caution": self.caution})


@reports_damage()
def load(weights: Weights) -> Stylometric:
    views = [KeyIndex(weights.array(f"view.{name}", None)) for name in VIEWS]
    features = Features(KeyIndex(weights.array("function_words", None)), views)

    def directions(name: str) -> Directions:
        codes = weights.array(name, None, len(features))
        return Directions(codes, weights.array(f"{name}.steps", len(codes), 1))

    drifts = directions("drifts")
    space = Space(
        mean=weights.array("mean", len(features)),
        scale=weights.array("scale", len(features)),
        drifts=drifts,
        spreads=weights.array("spreads", len(drifts.codes)),
        damping=weights.array("damping", len(drifts.codes)),
        contrasts=directions("contrasts"),
    )
    odds, deviations = (Lines(weights.array(name, None, 3)) for name in ("odds", "deviations"))
    model = Stylometric(features, space, odds, deviations, **weights.config)
    # Finite arrays can still overflow or divide by zero: fail here, and not in a request.
    trial = tokenise("a trial")
    require(np.isfinite(model.compare(trial, trial).log_odds), "spreads")
    return model
