"""The starter: fused models for headlines and for articles, in each language that it covers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np
import regex

from models.arrays import FloatArray
from models.informativeness.classifier import Attributions, nest, unnest
from models.informativeness.fused.model import FusedClassifier
from models.informativeness.tokens import ARTICLE_CHARACTERS, headlines, is_article
from models.text import Language, identify_language
from models.training.calibration import softmax
from models.weights import Weights, reports_damage, require

# The router's label for every language that is not covered.
OTHER = "other"
# CLD2 takes some short Spanish for Galician, and Turkish for Azerbaijani. Above this
# probability, the router overrules it.
_MIN_ROUTER_PROBABILITY = 0.8
_has_foreign_letter = regex.compile(r"(?![a-zа-яёáéíóúüñºªçğıöşâîû])\p{L}").search
_has_covered_script = regex.compile(r"[\p{Latin}\p{Cyrillic}]|^\P{L}*$").search


class MultilingualClassifier:
    """`members` are named "en" and "en/articles". The labels of `router` are the languages.

    Where a language has `votes`, they weigh an article's whole text and its headline. Elsewhere
    an article is judged by its headline.
    """

    seconds_per_character = 1e-6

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
        found = language or identify_language(text).code
        named = f'the language "{found}"' if found and found not in self.languages else "a script"
        return (
            f"The text is in {named} that the starter does not cover. It covers "
            f"{', '.join(self.languages)}; a model trained on your own texts answers for any."
        )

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
        found = [identify_language(text) for text in texts]
        codes = [each.code or "" for each in found]
        routed = [row for row, each in enumerate(found) if self._needs_router(texts[row], each)]
        if routed:
            starts = [texts[row][:ARTICLE_CHARACTERS] for row in routed]
            probs = softmax(self.router.score(starts))
            probs[:, self.router.labels.index(OTHER)] = -1
            for row, guess, prob in zip(
                routed, probs.argmax(axis=1), probs.max(axis=1), strict=True
            ):
                if prob > _MIN_ROUTER_PROBABILITY or not found[row].clear:
                    codes[row] = self.router.labels[guess]
        return codes

    def _needs_router(self, text: str, found: Language) -> bool:
        if not found.clear:
            return bool(_has_covered_script(text, concurrent=False))
        return not (
            found.code in self.languages
            or is_article(text)
            or _has_foreign_letter(text.lower(), concurrent=False)
        )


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
