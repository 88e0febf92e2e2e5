"""Authors to choose among, whether they were sent with a request or stored."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from models.arrays import FloatArray, IntArray
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.authorship.stylometric.background import MIN_MEMBERS, Background
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.collection.calibration import Calibration, Evidence
from models.collection.discriminants import Frame
from models.collection.habits import Rates
from models.collection.index import SAMPLED_AUTHORS, ExactIndex, SignIndex
from models.weights import Weights

# How many `Collection.traits` has.
TRAITS = 6
# With more, the other authors show what a stranger is like as well as the verifier does.
FEW_AUTHORS = 32
# The spread of a text's scores is shrunk to that of chance, as if it were this many more scores.
_PRIOR_SCORES = 10
# Brings a cosine to about the size of the other terms.
_COSINE_UNIT = 0.02


@dataclass(frozen=True, eq=False)
class Collection:
    model: Stylometric
    calibration: Calibration
    names: list[str]
    languages: list[str]
    # Read of each author.
    words: IntArray
    frame: Frame
    index: ExactIndex | SignIndex
    # What the cohort says of the collection: how alike one author's works are, and so on.
    traits: FloatArray
    rates: Rates
    # A few authors cannot show what a stranger is like, so the verifier is asked about each.
    styles: Styles | None
    background: Background | None

    def placed(self, style: Styles) -> tuple[FloatArray, float]:
        """Give one text's direction from the authors' centre, and its distance."""
        vector = self.frame.place(style.vectors[0] * style.lengths[0])
        distance = float(np.linalg.norm(vector)) + 1e-9
        return vector / np.float32(distance), distance

    def log_ratios(self, style: Styles) -> FloatArray:
        """Give one text's log-likelihood ratio for each author against a stranger."""
        return self.calibration.log_ratios(self.evidence(style))

    def evidence(self, style: Styles) -> Evidence:
        vector, distance = self.placed(style)
        scores, count, words = self.index.scores(vector), len(self.names), int(style.words[0])
        if count > self.calibration.regression.cohort_passages:
            # Chance in the cohort's centre is shared by every text and author outside it.
            scores -= np.median(scores[:SAMPLED_AUTHORS])
        # The lower half of the scores holds no true author.
        sample = np.minimum(scores[:SAMPLED_AUTHORS], 0)
        scatter = 2 * float(sample @ sample) + _PRIOR_SCORES / len(vector)
        spread = (scatter / (len(sample) + _PRIOR_SCORES)) ** 0.5
        normalised, odds = scores / spread, np.zeros_like(scores)
        if self.styles:
            odds[:] = bounded(self.model.log_odds(style, self.styles)[0], MAX_LOG_ODDS)
        terms = (
            scores / _COSINE_UNIT,
            normalised,
            np.arcsinh(normalised),
            odds,
            np.full_like(scores, odds.mean()),
            self._reliabilities,
            self._reliabilities * normalised,
            np.ones_like(scores),
        )
        usual_distance, *others = self.traits
        circumstances = (
            np.log(words),
            np.log(count),
            1 / count,
            self._mean_log_words,
            self.styles is not None,
            np.log(spread),
            np.log(distance / self.model.geometry.reliability(words) ** -0.5) - usual_distance,
            *others,
        )
        return Evidence(np.array(circumstances), np.array(terms))

    def statistics(self, model: Stylometric, language: str | None) -> Background | str:
        """Serve as a background, as `BackgroundTexts` does."""
        if language and self.languages and language not in self.languages:
            return f"The text's language is {language}, but the background's is not."
        return self.background or (
            f"The collection cannot be a background: that takes {MIN_MEMBERS} authors, and a "
            "model that was trained to use one."
        )

    def save(self) -> Weights:
        from models.collection.storage import save

        return save(self)

    @property
    def max_stranger(self) -> float:
        """From this probability of a stranger, nobody is named."""
        calibration = self.calibration
        return 1 - calibration.naming_probability - calibration.wariness * bool(self.styles)

    @cached_property
    def stranger_prior(self) -> float:
        words, priors = self.calibration.priors.T
        if len(self.names) > FEW_AUTHORS:
            return float(priors[0])
        return float(np.interp(self._mean_log_words, np.log(words), priors))

    @cached_property
    def _reliabilities(self) -> FloatArray:
        """An author of whom more is known scores higher on their own texts."""
        logs = np.log(self.model.geometry.reliability(self.words)).astype(np.float32)
        return logs - logs.mean()

    @cached_property
    def _mean_log_words(self) -> float:
        return float(np.log(self.words).mean())
