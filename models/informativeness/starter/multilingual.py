"""The starter: an ensemble for headlines and one for articles, in each language that it covers."""

import math
import re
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
from models.informativeness.tokens import ARTICLE_CHARACTERS, Tokens, is_article, tokenise
from models.kernels.hash_table import KeyIndex
from models.text import Language, identify_language, identify_languages
from models.weights import Weights, reports_damage, require

_MIN_KNOWN_SHARE = 0.2
# Foreign names can tip the detector's guess about an English headline, and this share overrules it.
_ENGLISH_SHARE = 0.85
# "Ewww." is in no word list, and is rightly flagged all the same.
_is_outcry = re.compile(r"(?:[^\W\d_]++\W*+){1,2}").fullmatch
_SECOND_LABEL = np.array([0.0, 1.0])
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
        odds = np.empty(len(texts))
        for (found, _), rows in groups.items():
            odds[rows] = self._log_odds([read[row] for row in rows], found)
        return odds[:, None] * _SECOND_LABEL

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

    def _log_odds(self, texts: list[str], language: str) -> FloatArray | float:
        """The texts are all articles, or all headlines."""
        if language not in self.languages:
            return math.nan
        # Each view is tokenised once, however many members read it.
        start = "opening" if is_article(texts[0]) else "text"
        views = {start: _tokenised(start, texts)}
        votes, bias = self._ensemble(texts[0], language)
        odds: Any = bias
        for member, view, weight in votes:
            if view not in views:
                views[view] = _tokenised(view, texts)
            odds = odds + weight * self.members[member].log_odds(*views[view])[:, 0]
        if language in self.known:
            shares = known_shares(views[start][1], *self.known[language].table)
            for row, share in enumerate(shares.tolist()):
                if share < _MIN_KNOWN_SHARE and not (odds[row] > 0 and _is_outcry(texts[row])):
                    odds[row] = math.nan
        return odds

    def _read(self, text: str) -> tuple[int, str]:
        return (0, text) if self.is_first_version else without_outlets(text)

    def _ensemble(self, text: str, language: str) -> Ensemble:
        return self.ensembles[f"{language}/articles" if is_article(text) else language]

    def _languages(self, texts: Sequence[str], language: str | None) -> list[str]:
        if language:
            return [language] * len(texts)
        # Alone, a text is identified in half the time that a batch takes to set up.
        languages = identify_languages(texts) if len(texts) > 1 else map(identify_language, texts)
        return [
            found.code
            if found.code and found.code in self.ensembles
            else self._uncovered(text, found)
            for text, found in zip(texts, languages, strict=True)
        ]

    def _uncovered(self, text: str, found: Language) -> str:
        """Give the language that was found, unless the text is better read as English."""
        start = text[:ARTICLE_CHARACTERS]
        if not found.code:
            # Digits and emoji have no language.
            return "" if any(map(str.isalpha, start)) else "en"
        if found.clear or "en" not in self.known:
            return found.code
        (share,) = known_shares(tokenise([start]), *self.known["en"].table)
        return "en" if share >= _ENGLISH_SHARE else found.code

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


def _tokenised(view: str, texts: list[str]) -> tuple[list[str], Tokens]:
    parts = VIEWS[view](texts)
    return parts, tokenise(parts)


def _first_ensembles(config: dict[str, Any]) -> dict[str, Ensemble]:
    ensembles: dict[str, Ensemble] = {}
    for language in set(config["parts"]["router"]["labels"]) - {"other"}:
        articles, votes = f"{language}/articles", [Vote(language, "headline", 1)]
        if language in config["votes"]:
            whole, headline = config["votes"][language]
            votes = [Vote(articles, "text", whole), Vote(language, "headline", headline)]
        ensembles |= {language: Ensemble([Vote(language, "text", 1)]), articles: Ensemble(votes)}
    return ensembles
