"""The default model: rates of habits, whitened by how they vary within an author."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from models.arrays import FloatArray
from models.authorship.odds import CONFIDENT, Lines, Odds, mixed
from models.authorship.stylometric.background import Adaptation, Background
from models.authorship.stylometric.domain import CAUTION, Domain, masked_cosines
from models.authorship.stylometric.features import Features
from models.authorship.stylometric.known_genres import KnownGenres
from models.authorship.stylometric.space import Space
from models.authorship.stylometric.style import Geometry, Styles
from models.authorship.tokens import Tokens, tokenise_bounded
from models.authorship.verifier import Comparison
from models.weights import Weights


@dataclass(frozen=True, eq=False)
class Stylometric:
    features: Features
    space: Space
    geometry: Geometry
    # None in a model of no one language, which answers only with a background.
    odds: Odds | None = None
    # None where training had too few authors to try a background.
    background_odds: Odds | None = None
    # None in a model that was calibrated on genres left out of its training.
    domain: Domain | None = None
    languages: list[str] = field(default_factory=list)
    caution: str | None = None
    # None in a model of one genre.
    genres: KnownGenres | None = None
    adaptation: Adaptation = field(default_factory=Adaptation)
    confident: float = CONFIDENT
    dimensions = 4096
    seconds_per_word = 5e-7

    def styles(self, texts: Sequence[Tokens]) -> Styles:
        return self.geometry.styles(texts, self.features, self.space)

    def background(self, styles: Styles) -> Background:
        """Give the statistics of `MIN_MEMBERS` texts or more, of one kind and by many authors."""
        return Background.of(styles, self.space, self.adaptation)

    def log_odds(
        self, first: Styles, second: Styles, background: Background | None = None
    ) -> FloatArray:
        """Give every pair's log-odds of one author against two."""
        if background:
            assert self.background_odds
            scores = background.scores(first, second, self.adaptation)
            return self._calibrated(
                self.background_odds, scores, background.shortened, first, second
            )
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
        scores = self.scores(first, second)
        return self._calibrated(self.odds, scores, self.geometry.shortened, first, second)

    def scores(self, first: Styles, second: Styles) -> Iterator[FloatArray]:
        """Give the matrices that `odds` weighs."""
        return self.geometry.scores(first, second, self.space.between)

    def out_of_domain(self, first: Styles, second: Styles) -> FloatArray:
        """Rate every pair from 0, of a kind that the model is calibrated for, to 1."""
        if not self.domain:
            return np.zeros((len(first), len(second)))
        return self.domain.guard.share(self._deviations(self.domain, first, second))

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
        self,
        odds: Odds,
        scores: Iterable[FloatArray],
        shortened: Callable[[FloatArray, FloatArray], FloatArray],
        first: Styles,
        second: Styles,
    ) -> FloatArray:
        stacked, words = np.array(list(scores)), self.geometry.pair_words(first, second)
        reliability = self.geometry.reliability

        def along(lines: Lines) -> FloatArray:
            # Scores go on growing past the longest length that was calibrated.
            excess = np.maximum(reliability(words) / reliability(lines.longest), 1)
            return lines.of(shortened(stacked, excess), words)

        shares = self.genres.memberships(first, second) if self.genres else {}
        if not shares:
            return along(odds.general)
        found = np.array([along(odds.general), *(along(odds.lines(genre)) for genre in shares)])
        weights = np.array([np.maximum(1 - sum(shares.values()), 0), *shares.values()])
        return mixed(found, weights)

    def _deviations(self, domain: Domain, first: Styles, second: Styles) -> FloatArray:
        remoteness = domain.guard.remoteness(first, second, self.space.spreads)
        return domain.deviations.of([remoteness], self.geometry.pair_words(first, second))

    def save(self) -> Weights:
        from models.authorship.stylometric.storage import save

        return save(self)
