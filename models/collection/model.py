"""Authors to choose among, whether they were sent with a request or stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.stylometric.background import MIN_MEMBERS, Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import Tokens
from models.collection.calibration import Calibration, Evidence
from models.collection.counts import Rows, profiles
from models.collection.frame import Frame, Placed
from models.collection.habits import Rates
from models.collection.index import SAMPLED_AUTHORS, ExactIndex, Scorer, SignIndex
from models.collection.kinship import KINSHIPS, Kinship
from models.collection.traits import SCORE_UNIT, Traits
from models.weights import Weights

# The spread of a text's scores is shrunk to that of chance, as if it were this many more scores.
_PRIOR_SCORES = 10
# The next best scores show how far the text's own genre reaches, among authors of many.
_RIVALS = 5
# Unbounded, the allowance would give every text to a candidate known by one page beside books.
_MAX_SURPLUS = 0.15


@dataclass(frozen=True, eq=False)
class Collection:
    model: Stylometric
    calibration: Calibration
    names: list[str]
    languages: list[str]
    # Read of each author.
    words: IntArray
    frame: Frame
    kinship: Kinship | None
    index: ExactIndex | SignIndex
    traits: Traits
    rates: Rates
    background: Background | None

    def direction(self, text: Tokens) -> FloatArray:
        """Give the vector whose products with the authors' directions are a text's scores."""
        rows = profiles(self.model.features, [text])
        return self.frame.vectors(self._placed(rows, np.array([text.words])))[0]

    def evidence(self, texts: Sequence[Tokens]) -> Evidence:
        rows, words = profiles(self.model.features, texts), np.array([t.words for t in texts])
        placed, (count, size) = self._placed(rows, words), (len(self.names), rows.shape[1])
        # In units of the cosine of two random directions.
        scores = self._scorer(placed) * np.float32(size**0.5)
        if count > self.calibration.regression.cohort_authors:
            # Chance in the cohort's centre is shared by every text and author outside it.
            scores -= np.median(scores[:, :SAMPLED_AUTHORS], axis=1, keepdims=True)
        # The lower half of the scores holds no true author.
        sample = np.minimum(scores[:, :SAMPLED_AUTHORS], 0)
        scatter = 2 * np.square(sample).sum(axis=1) + _PRIOR_SCORES
        spreads = np.sqrt(scatter / (sample.shape[1] + _PRIOR_SCORES))
        normalised = scores / spreads[:, None]
        # An author of whom less is known scores lower on their own texts.
        surplus = self._reliabilities - self._reliabilities.mean()
        handicaps = np.broadcast_to(surplus.clip(-_MAX_SURPLUS, _MAX_SURPLUS), scores.shape)
        terms = scores / SCORE_UNIT, normalised, np.arcsinh(normalised), -handicaps
        leaders, best = scores.argmax(axis=1), scores.max(axis=1)
        rivals = np.partition(-scores, min(_RIVALS, count - 1), axis=1)[:, : _RIVALS + 1]
        rivals = -(rivals.sum(axis=1) + best) / (rivals.shape[1] - 1)
        variety = rows.sum(axis=1) / self._usual_variety
        roots = self.model.geometry.reliability(words) ** 0.5
        kinships = self.kinship.beside(rows, roots, leaders) if self.kinship else [0] * KINSHIPS
        circumstances = np.broadcast_arrays(
            np.log(words),
            np.log(count),
            1 / count,
            self._mean_log_words,
            np.log(spreads),
            np.arcsinh(best / spreads),
            np.arcsinh(rivals / spreads),
            surplus.std(),
            surplus[leaders],
            # A score that rests on a few features is more often a shared subject.
            np.log(self.index.squared_products(placed, leaders) * size + 0.1),
            *self.traits.beside(leaders, best / roots),
            *kinships,
        )
        return Evidence(np.stack(circumstances, axis=1), np.stack(terms, axis=1), leaders, variety)

    def statistics(self, model: Stylometric, language: str | None) -> Background | str:
        """Serve as a background, as `BackgroundTexts` does."""
        if language and self.languages and language not in self.languages:
            theirs = ", ".join(self.languages)
            return f"The text's language is {language}, but the background's is {theirs}."
        return self.background or (
            f"The collection cannot be a background: that takes {MIN_MEMBERS} authors, and a "
            "model that was trained to use one."
        )

    def save(self) -> Weights:
        from models.collection.storage import save

        return save(self)

    def _placed(self, rows: Rows, words: IntArray) -> Placed:
        settings, reliability = self.calibration.regression, self.model.geometry.reliability
        ratios = reliability(words) / reliability(settings.phrasing_words)
        return self.frame.place(rows, settings.text_knee, ratios**settings.phrasing_power)

    @cached_property
    def _scorer(self) -> Scorer:
        return self.index.scorer(self.frame)

    @cached_property
    def _reliabilities(self) -> FloatArray:
        return self.model.geometry.reliability(self.words).astype(np.float32)

    @cached_property
    def _usual_variety(self) -> float:
        """A profile's sum grows with the number of different features in a window of its text."""
        return float((self.frame.centre / self.frame.scale).sum())

    @cached_property
    def _mean_log_words(self) -> float:
        return float(np.log(self.words).mean())
