"""The starter: an ensemble for headlines and one for articles, in each language that it covers."""

import math
from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from models.arrays import FloatArray
from models.choice import uncovered_language
from models.informativeness.classifier import Attributions, stored_labels, unnest
from models.informativeness.cleaning import Cleaning
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.starter.known_words import known_shares
from models.informativeness.starter.network import WordNetwork
from models.informativeness.starter.outlets import without_outlets
from models.informativeness.starter.views import VIEWS
from models.informativeness.tokens import ARTICLE_CHARACTERS, is_article
from models.kernels.hash_table import KeyIndex
from models.text import identify_languages
from models.weights import Weights, reports_damage, require

_MIN_KNOWN_SHARE = 0.2
_GIBBERISH = 'Too few of the text\'s words are known in "{}", so it may be gibberish.'


class Vote(NamedTuple):
    member: str
    view: str
    weight: float


class Ensemble(NamedTuple):
    """Its log-odds for the second label are the weighted sum of its members', and the bias."""

    votes: list[Vote]
    bias: float = 0


class MultilingualClassifier:
    """Ensembles are named "en" and "en/articles"."""

    seconds_per_character = 5e-7
    cleaning: Cleaning = "drop_links"

    @reports_damage()
    def __init__(self, weights: Weights, vectors: Any) -> None:
        self.weights, config = weights, weights.config
        parts = {name: unnest(weights, name) for name in config["parts"] if name != "router"}
        # The first version has votes alone, and reads outlets' names and gibberish as any text.
        self.is_first_version = "votes" in config
        self.labels = stored_labels(parts["en"] if self.is_first_version else weights)
        self.members = {
            name: WordNetwork(part) if "filters" in part.arrays else FusedClassifier(part, vectors)
            for name, part in parts.items()
        }
        stored = _first_ensembles(config) if self.is_first_version else config["ensembles"]
        self.ensembles = {
            name: Ensemble([Vote(*vote) for vote in votes], bias)
            for name, (votes, bias) in stored.items()
        }
        self.languages = sorted(name for name in self.ensembles if "/" not in name)
        self.known = {
            language: KeyIndex(weights.array(f"known:{language}", None, dtype=np.int64))
            for language in ([] if self.is_first_version else self.languages)
        }
        self._check()

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        read = texts if self.is_first_version else [without_outlets(text)[1] for text in texts]
        groups = defaultdict(list)
        for row, found in enumerate(self._languages(read, language)):
            groups[found, is_article(read[row])].append(row)
        scores = np.full((len(texts), 2), np.nan)
        for (found, _), rows in groups.items():
            if found not in self.languages:
                continue
            own = [read[row] for row in rows]
            votes, bias = self._ensemble(own[0], found)
            total = sum(
                weight * self.members[member].score(VIEWS[view](own))
                for member, view, weight in votes
            ) + np.array([0, bias])
            if found in self.known:
                total[known_shares(own, self.known[found]) < _MIN_KNOWN_SHARE] = np.nan
            scores[rows] = total
        return scores

    def attributions(
        self, text: str, language: str | None, label: int, runner_up: int
    ) -> Attributions:
        start, read = self._read(text)
        effects = Attributions(np.zeros(len(text) - start))
        for member, view, weight in self._ensemble(
            read, self._languages([read], language)[0]
        ).votes:
            (part,) = VIEWS[view]([read])
            if part.strip():
                effects.add(self.members[member].attributions(part, None, label, runner_up), weight)
        return Attributions(np.pad(effects.characters, (start, 0)), effects.features)

    def refusal(self, text: str, language: str | None = None) -> str:
        (found,) = self._languages([self._read(text)[1]], language)
        if found in self.languages:
            return _GIBBERISH.format(found)
        return uncovered_language(found, self.languages)

    def save(self) -> Weights:
        return self.weights

    def _read(self, text: str) -> tuple[int, str]:
        return (0, text) if self.is_first_version else without_outlets(text)

    def _ensemble(self, text: str, language: str) -> Ensemble:
        return self.ensembles[f"{language}/articles" if is_article(text) else language]

    def _languages(self, texts: Sequence[str], language: str | None) -> list[str]:
        if language:
            return [language] * len(texts)
        # A text of digits or emoji has no language, and is read as English.
        return [
            found.code or ("" if any(map(str.isalpha, text[:ARTICLE_CHARACTERS])) else "en")
            for text, found in zip(texts, identify_languages(texts), strict=True)
        ]

    def _check(self) -> None:
        require(len(self.labels) == 2, "labels")
        fused = (each for each in self.members.values() if isinstance(each, FusedClassifier))
        require(all(member.labels == self.labels for member in fused), "labels")
        require(all(f"{name}/articles" in self.ensembles for name in self.languages), "ensembles")
        for votes, bias in self.ensembles.values():
            require(votes and math.isfinite(bias + sum(vote.weight for vote in votes)), "ensembles")
            require(
                all(vote.member in self.members and vote.view in VIEWS for vote in votes), "parts"
            )


def _first_ensembles(config: dict[str, Any]) -> dict[str, Ensemble]:
    ensembles: dict[str, Ensemble] = {}
    for language in set(config["parts"]["router"]["labels"]) - {"other"}:
        articles, votes = f"{language}/articles", [Vote(language, "headline", 1)]
        if language in config["votes"]:
            whole, headline = config["votes"][language]
            votes = [Vote(articles, "text", whole), Vote(language, "headline", headline)]
        ensembles |= {language: Ensemble([Vote(language, "text", 1)]), articles: Ensemble(votes)}
    return ensembles
