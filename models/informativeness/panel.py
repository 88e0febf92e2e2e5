"""The starter: fused models for headlines and for articles, in each language that it covers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.errors import InputError
from models.informativeness.classifier import Effects, nest, unnest
from models.informativeness.fused import Fused
from models.informativeness.tokens import ARTICLE_CHARACTERS, headlines
from models.text import identify_language
from models.weights import Weights

# The share of a text's n-grams that the router knows. Above the first, the text is in a covered
# language whatever the detector says; below the second, it is in another script.
_FAMILIAR, _FOREIGN = 0.5, 0.05
_ROUTED_CHARACTERS = 300


class Panel:
    """`members` are named "en" and "en/articles". The labels of `router` are the languages."""

    seconds_per_character = 1e-6

    def __init__(self, router: Fused, members: dict[str, Fused], headline_vote: float) -> None:
        self.router, self.members, self.headline_vote = router, members, headline_vote
        self.languages = router.labels
        self.labels = members[self.languages[0]].labels
        if set(self.languages) - set(members) or any(
            m.labels != self.labels for m in members.values()
        ):
            raise ValueError("its members differ in their labels, or one is missing")

    def score(self, texts: Sequence[str], language: str | None = None) -> FloatArray:
        groups = defaultdict(list)
        for row, found in enumerate(self._languages(texts, language)):
            groups[found, len(texts[row]) > ARTICLE_CHARACTERS].append(row)
        scores = np.full((len(texts), len(self.labels)), np.nan)
        for (found, _), rows in groups.items():
            if found in self.languages:
                votes = self._votes([texts[row] for row in rows], found)
                scores[rows] = sum(vote * member.score(read) for member, read, vote in votes)
        return scores

    def effects(self, text: str, language: str | None, label: int, rival: int) -> Effects:
        effects = Effects(np.zeros(len(text)))
        for member, (read,), vote in self._votes([text], self._languages([text], language)[0]):
            effects.add(member.effects(read, None, label, rival), vote)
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
        return nest(parts | {"router": self.router.save()}, headline_vote=self.headline_vote)

    def _votes(self, texts: list[str], language: str) -> list[tuple[Fused, list[str], float]]:
        """Say who reads what of texts that are all articles, or all not."""
        if len(texts[0]) <= ARTICLE_CHARACTERS:
            return [(self.members[language], texts, 1)]
        starts = [start or text for start, text in zip(headlines(texts), texts, strict=True)]
        if whole := self.members.get(f"{language}/articles"):
            return [(whole, texts, 1), (self.members[language], starts, self.headline_vote)]
        return [(self.members[language], starts, 1)]

    def _languages(self, texts: Sequence[str], language: str | None) -> list[str]:
        if language:
            return [language] * len(texts)
        found = [identify_language(text) for text in texts]
        codes = [each.code or "" for each in found]
        doubted = [
            row
            for row, each in enumerate(found)
            if not (each.clear and each.code in self.languages)
        ]
        if doubted:
            starts = [texts[row][:_ROUTED_CHARACTERS] for row in doubted]
            guesses, shares = (
                self.router.score(starts).argmax(axis=1),
                self.router.familiarity(starts),
            )
            for row, guess, share in zip(doubted, guesses, shares, strict=True):
                if share > (_FAMILIAR if found[row].clear else _FOREIGN):
                    codes[row] = self.languages[guess]
        return codes


def load(weights: Weights, vectors: Any) -> Fused | Panel:
    """Load what `fused` trained, or a panel of such models."""
    if "parts" not in weights.config:
        return Fused(weights, vectors)
    try:
        members = {name: Fused(unnest(weights, name), vectors) for name in weights.config["parts"]}
        return Panel(members.pop("router"), members, float(weights.config["headline_vote"]))
    except (AttributeError, KeyError, TypeError, ValueError) as error:
        raise InputError(
            f"These are not the weights of a panel of fused models: {error}"
        ) from error
