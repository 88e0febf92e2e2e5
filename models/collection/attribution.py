"""Name the candidate who wrote a text, or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.authorship.tokens import Tokens, tokenise_bounded
from models.authorship.verifier import language_of, too_short
from models.collection.counts import BATCH_LETTERS, batches
from models.collection.model import Collection
from models.cores import map_on_cores
from models.training.calibration import softmax

Result = dict[str, Any]
_MIN_WORDS = 50
# Of the texts that are scored together, each against every author.
_BATCH_SCORES = 200_000
# Spread over all the candidates, so that a ranking is no surer than a verdict may be.
_DOUBT = np.exp(-MAX_LOG_ODDS)


@dataclass(frozen=True)
class Posterior:
    # Given that one of the candidates wrote the text.
    candidates: FloatArray
    stranger: float
    stranger_prior: float
    # Against a stranger. These keep their order where the probabilities are too small to.
    log_ratios: FloatArray

    @classmethod
    def of(
        cls, collection: Collection, texts: Sequence[Tokens], prior: float | None = None
    ) -> list["Posterior"]:
        if not texts:
            return []
        ratios, count = collection.log_ratios(texts), len(collection.names)
        prior, chances = prior or collection.stranger_prior, softmax(ratios)
        mean_ratios = bounded(
            ratios.max(axis=1) - np.log(chances.max(axis=1) * count), MAX_LOG_ODDS
        )
        strangers = prior / (prior + (1 - prior) * np.exp(mean_ratios))
        found = zip(
            chances * (1 - _DOUBT) + _DOUBT / count, strangers.tolist(), ratios, strict=True
        )
        return [cls(own, stranger, prior, order) for own, stranger, order in found]

    def log_ratio_of_one(self, other: "Posterior") -> float:
        """Weigh what the candidates say for two texts having one author, against two."""
        known = len(self.candidates) * float(self.candidates @ other.candidates)
        known *= (1 - self.stranger) * (1 - other.stranger) / (1 - self.stranger_prior)
        return float(np.log(known + self.stranger * other.stranger / self.stranger_prior))

    def doubts_all(self, collection: Collection) -> bool:
        return self.stranger >= collection.calibration.naming.max_stranger(len(self.candidates))

    def named(self, collection: Collection) -> tuple[str | None, float]:
        """Give the likeliest candidate, if likely enough, and their probability."""
        best = int(self.candidates.argmax())
        chance = float(self.candidates[best]) * (1 - self.stranger)
        lead = collection.calibration.naming.least_lead(self.stranger_prior)
        is_likely = self.candidates[best] > lead and not self.doubts_all(collection)
        return collection.names[best] if is_likely else None, chance


def unreadable(collection: Collection, text: Tokens, language: str | None) -> str | None:
    """Say why a text cannot be compared with the authors, if it cannot."""
    if reason := too_short(text, "The text", _MIN_WORDS):
        return reason
    # Detecting the language would take as long as attributing the text.
    if language or not collection.languages or collection.rates.is_usual(text):
        return None
    found, theirs = language_of(text), ", ".join(collection.languages)
    if found.clear and not {found.code, found.other} & {*collection.languages}:
        return f"The text's language is {found.code}, but the candidates' is {theirs}."
    return None


def attribute(
    collection: Collection | str,
    texts: Sequence[str],
    limit: int = 1,
    explain: bool = False,
    language: str | None = None,
    stranger_prior: float | None = None,
) -> list[Result]:
    """In place of a collection, take the reason why there is none."""
    if isinstance(collection, str):
        return [_unanswered(collection) for _ in texts]

    def answer(batch: Sequence[str]) -> list[Result]:
        read = [tokenise_bounded([text])[0] for text in batch]
        reasons = [unreadable(collection, text, language) for text in read]
        readable = [text for text, reason in zip(read, reasons, strict=True) if not reason]
        found = iter(Posterior.of(collection, readable, stranger_prior))
        return [
            _unanswered(reason)
            if reason
            else _result(collection, text, next(found), limit, explain)
            for text, reason in zip(read, reasons, strict=True)
        ]

    least = BATCH_LETTERS * len(collection.names) / _BATCH_SCORES
    parts = list(batches(texts, (max(len(text), least) for text in texts), BATCH_LETTERS))
    return list(chain.from_iterable(map_on_cores(answer, parts)))


def _unanswered(reason: str) -> Result:
    return {"author": None, "stranger": None, "ranking": [], "evidence": None, "reason": reason}


def _result(
    collection: Collection, text: Tokens, found: Posterior, limit: int, explain: bool
) -> Result:
    order, names = _leading(found.log_ratios, limit), collection.names
    ranked = zip(order, found.candidates[order].tolist(), strict=True)
    author, evidence, reason = found.named(collection)[0], None, None
    if explain:
        products = collection.direction(text) * collection.index.direction(order[0])
        evidence = collection.rates.habits(text, order[0], products, collection.model.features)
    if author is None and found.doubts_all(collection):
        reason = "The text fits none of the candidates well enough."
    elif author is None:
        reason = "No one candidate stands out from the others."
    return {
        "author": author,
        "stranger": found.stranger,
        "ranking": [{"author": names[at], "probability": p} for at, p in ranked],
        "evidence": evidence,
        "reason": reason,
    }


def _leading(values: FloatArray, limit: int) -> list[int]:
    if limit >= len(values):
        return np.argsort(-values, kind="stable").tolist()
    rows = np.flatnonzero(values >= np.partition(values, -limit)[-limit])
    return rows[np.argsort(-values[rows], kind="stable")[:limit]].tolist()
