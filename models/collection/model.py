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
from models.collection.counts import profiles, scale_columns
from models.collection.discriminants import Frame, Genre
from models.collection.habits import Rates
from models.collection.index import SAMPLED_AUTHORS, ExactIndex, Scorer, SignIndex
from models.weights import Weights

# How many `Collection.traits` has.
TRAITS = 8
# The spread of a text's scores is shrunk to that of chance, as if it were this many more scores.
_PRIOR_SCORES = 10
# These bring cosines to about the size of the other terms.
_COSINE_UNIT = 0.02
_LIKENESS_UNIT = 0.06


@dataclass(frozen=True, eq=False)
class Collection:
    model: Stylometric
    calibration: Calibration
    names: list[str]
    languages: list[str]
    # Read of each author.
    words: IntArray
    frame: Frame
    genre: Genre | None
    index: ExactIndex | SignIndex
    # What the cohort says of the collection: how alike one author's works are, and so on.
    traits: FloatArray
    rates: Rates
    background: Background | None

    def direction(self, text: Tokens) -> FloatArray:
        """Give a text's unit vector from the authors' centre."""
        row = scale_columns(profiles(self.model.features, [text]), self.frame.scale)
        return (row.toarray()[0] - self.frame.centre) / self.frame.distances(row)

    def log_ratios(self, texts: Sequence[Tokens]) -> FloatArray:
        """Give each text's log-likelihood ratio for each author against a stranger."""
        return self.calibration.log_ratios(self.evidence(texts))

    def evidence(self, texts: Sequence[Tokens]) -> Evidence:
        rows, count = profiles(self.model.features, texts), len(self.names)
        likenesses = self.genre.likenesses(rows) if self.genre else np.zeros((2, 1), np.float32)
        scale_columns(rows, self.frame.scale)
        distances, words = self.frame.distances(rows), np.array([text.words for text in texts])
        scores = self._scorer(rows) / distances[:, None]
        if count > self.calibration.regression.cohort_authors:
            # Chance in the cohort's centre is shared by every text and author outside it.
            scores -= np.median(scores[:, :SAMPLED_AUTHORS], axis=1, keepdims=True)
        # The lower half of the scores holds no true author.
        sample = np.minimum(scores[:, :SAMPLED_AUTHORS], 0)
        scatter = 2 * np.square(sample).sum(axis=1) + _PRIOR_SCORES / rows.shape[1]
        spreads = np.sqrt(scatter / (sample.shape[1] + _PRIOR_SCORES))
        normalised = scores / spreads[:, None]
        terms = np.broadcast_arrays(
            scores / _COSINE_UNIT,
            normalised,
            np.arcsinh(normalised),
            *np.arcsinh(likenesses / distances / _LIKENESS_UNIT)[:, :, None],
            self._reliabilities,
            self._reliabilities * normalised,
            np.float32(1),
        )
        usual_distance, *others = self.traits
        circumstances = np.broadcast_arrays(
            np.log(words),
            np.log(count),
            1 / count,
            self._mean_log_words,
            np.log(spreads),
            np.log(distances * self.model.geometry.reliability(words) ** 0.5) - usual_distance,
            *others,
            self.genre is not None,
            np.arcsinh(10 * self.genre.share) if self.genre else 0,
        )
        return Evidence(np.stack(circumstances, axis=1), np.stack(terms, axis=1))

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

    @cached_property
    def stranger_prior(self) -> float:
        return self.calibration.naming.stranger_prior(len(self.names), self._mean_log_words)

    @cached_property
    def _scorer(self) -> Scorer:
        return self.index.scorer(self.frame.centre)

    @cached_property
    def _reliabilities(self) -> FloatArray:
        """An author of whom more is known scores higher on their own texts."""
        logs = np.log(self.model.geometry.reliability(self.words)).astype(np.float32)
        return logs - logs.mean()

    @cached_property
    def _mean_log_words(self) -> float:
        return float(np.log(self.words).mean())
