"""The default model: rates of habits, whitened by how they vary within an author."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray, unit_rows
from models.authorship.ngrams import KeyIndex
from models.authorship.odds import MOST_LOG_ODDS, Lines, bounded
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
from models.authorship.tokens import Tokens, tokenise
from models.authorship.verifier import Comparison
from models.errors import InputError
from models.weights import Weights

_QUANTISED = ("drifts", "contrasts")
_STRANGE_DEVIATIONS, _FEW_AUTHORS = (1.25, 1.7), 4
_LIKENESS_A_DEVIATION, _LEANING_SLOPE, _MOST_LEANING = 0.02, 3.0, 1.1
_FAR = (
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

    def familiar_log_odds(self, first: Styles, second: Styles) -> FloatArray:
        """For every pair, give the log-odds of one author if it is like the training texts."""
        words = pair_words(first, second)
        # Cosines go on growing past the longest length that was calibrated.
        excess = np.maximum(reliability(words) / reliability(self.odds.longest), 1)
        return self.odds.of(likeness(first, second) / excess, words)

    def strangeness(self, first: Styles, second: Styles) -> FloatArray:
        """Rate every pair from 0, like the held-out authors' pairs, to 1, far from them."""
        # Few training authors understate how far the next one of their kind may lie.
        allowance = 1 + _FEW_AUTHORS / max(len(self.space.contrasts.codes), _FEW_AUTHORS)
        return np.interp(self._deviations(first, second) / allowance, _STRANGE_DEVIATIONS, (0, 1))

    def is_unfamiliar(self, styles: Styles) -> bool:
        """Say whether most pairs of two or more texts are far from the training texts."""
        pairs = np.triu_indices(len(styles.words), 1)
        return bool(self.strangeness(styles, styles)[pairs].mean() > 0.5)

    def log_odds(self, first: Styles, second: Styles) -> FloatArray:
        """Texts of an unfamiliar kind are all alike to the model, and get only a leaning."""
        familiar, strange = self.familiar_log_odds(first, second), self.strangeness(first, second)
        if not strange.any():
            return familiar
        offset = _LIKENESS_A_DEVIATION * self._deviations(first, second)
        score = masked_likeness(first, second, self.features.masked) - offset
        # A shared genre only adds likeness, so allowing for it must not raise the odds.
        ceiling = np.maximum(familiar, -_MOST_LEANING)
        leaning = np.minimum(bounded(_LEANING_SLOPE * score, _MOST_LEANING), ceiling)
        mixed = (1 - strange) * bounded(familiar, MOST_LOG_ODDS) + strange * leaning
        return np.where(strange > 0, mixed, familiar)

    def compare(self, known: Tokens, questioned: Tokens) -> Comparison:
        pair = self.styles([known]), self.styles([questioned])
        far = self.strangeness(*pair).item() > 0.5
        return Comparison(self.log_odds(*pair).item(), self.caution or (_FAR if far else None))

    def _deviations(self, first: Styles, second: Styles) -> FloatArray:
        return self.deviations.of(remoteness(first, second), pair_words(first, second))

    def embed(self, texts: Sequence[str]) -> FloatArray:
        """Fold the style vector into fewer dimensions, which keeps its cosines but for noise."""
        size = len(self.features)
        signs = np.random.default_rng(0).choice(np.array([-1, 1], np.float32), size)
        slots = np.arange(size) % self.dimensions
        vectors = np.zeros((len(texts), self.dimensions), np.float32)
        for row, text in enumerate(map(tokenise, texts)):
            if text.words:
                signed = self.styles([text]).vectors[0] * signs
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


def load(weights: Weights) -> Stylometric:
    arrays = weights.arrays
    try:
        views = [KeyIndex(arrays[f"view.{name}"]) for name in VIEWS]
        features = Features(KeyIndex(arrays["function_words"]), views)
        parts: dict[str, Any] = {part.name: arrays[part.name] for part in fields(Space)}
        parts |= {name: Directions(arrays[name], arrays[f"{name}.steps"]) for name in _QUANTISED}
        space = Space(**parts)
        odds, deviations = Lines(arrays["odds"]), Lines(arrays["deviations"])
        model = Stylometric(features, space, odds, deviations, **weights.config)
        # Arrays that do not fit one another fail here, and not in a request.
        trial = tokenise("a trial")
        if not np.isfinite(model.compare(trial, trial).log_odds):
            raise ValueError("they give no finite answer")
    except (KeyError, TypeError, ValueError, IndexError) as error:
        raise InputError(f"These stylometric weights are damaged: {error}") from error
    return model
