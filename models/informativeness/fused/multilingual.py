"""The starter: fused models for headlines and for articles, in each language that it covers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.choice import uncovered_language
from models.informativeness.classifier import Attributions, nest, unnest
from models.informativeness.cleaning import Cleaning
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.tokens import ARTICLE_CHARACTERS, headlines, is_article
from models.text import identify_language, identify_languages
from models.weights import Weights, reports_damage, require

# The router's label for every language that is not covered.
OTHER = "other"


class MultilingualClassifier:
    """`members` are named "en" and "en/articles". The labels of `router` are the languages.

    Where a language has `votes`, they weigh an article's whole text and its headline. Elsewhere
    an article is judged by its headline.
    """

    seconds_per_character = 1e-6
    cleaning: Cleaning = "drop_links"

    def __init__(
        self,
        router: FusedClassifier,
        members: dict[str, FusedClassifier],
        votes: dict[str, tuple[float, float]],
    ) -> None:
        self.router, self.members, self.votes = router, members, votes
        self.languages = list(router.labels)
        self.languages.remove(OTHER)
        self.labels = members[self.languages[0]].labels
        needed = {*self.languages, *(f"{language}/articles" for language in votes)}
        require(needed <= set(members), "parts")
        require(all(member.labels == self.labels for member in members.values()), "labels")

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        groups = defaultdict(list)
        for row, found in enumerate(self._languages(texts, language)):
            groups[found, is_article(texts[row])].append(row)
        scores = np.full((len(texts), len(self.labels)), np.nan)
        for (found, _), rows in groups.items():
            if found in self.languages:
                ensemble = self._ensemble([texts[row] for row in rows], found)
                scores[rows] = sum(vote * member.score(read) for member, read, vote in ensemble)
        return scores

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        effects = Attributions(np.zeros(len(text)))
        for member, (read,), vote in self._ensemble([text], self._languages([text], language)[0]):
            effects.add(member.attributions(read, None, label, runner_up), vote)
        return effects

    def refusal(self, text: str, language: str | None = None) -> str:
        return uncovered_language(language or identify_language(text).code, self.languages)

    def save(self) -> Weights:
        parts = {name: member.save() for name, member in self.members.items()}
        return nest(parts | {"router": self.router.save()}, votes=self.votes)

    def _ensemble(
        self, texts: list[str], language: str
    ) -> list[tuple[FusedClassifier, list[str], float]]:
        """Give each member, its input and its vote. The texts are all articles, or all not."""
        if not is_article(texts[0]):
            return [(self.members[language], texts, 1)]
        starts = [start or text for start, text in zip(headlines(texts), texts, strict=True)]
        if language not in self.votes:
            return [(self.members[language], starts, 1)]
        whole, headline = self.votes[language]
        return [
            (self.members[f"{language}/articles"], texts, whole),
            (self.members[language], starts, headline),
        ]

    def _languages(self, texts: Sequence[str], language: str | None) -> list[str]:
        if language:
            return [language] * len(texts)
        # A text of digits or emoji has no language, and is read as English.
        return [
            found.code or ("" if any(map(str.isalpha, text[:ARTICLE_CHARACTERS])) else "en")
            for text, found in zip(texts, identify_languages(texts), strict=True)
        ]


@reports_damage()
def load(weights: Weights, vectors: Any) -> FusedClassifier | MultilingualClassifier:
    """Load what `fused` trained, or the starter's ensemble of such models."""
    if "parts" not in weights.config:
        return FusedClassifier(weights, vectors)
    members = {
        name: FusedClassifier(unnest(weights, name), vectors) for name in weights.config["parts"]
    }
    votes = {name: (float(a), float(b)) for name, (a, b) in weights.config["votes"].items()}
    return MultilingualClassifier(members.pop("router"), members, votes)
