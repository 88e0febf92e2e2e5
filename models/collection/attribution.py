"""Name the candidate who wrote a text, or none."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, repeat
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.authorship.tokens import Tokens, tokenise_bounded
from models.authorship.verifier import language_of, too_short
from models.collection.counts import BATCH_LETTERS, batches
from models.collection.model import Collection
from models.cores import map_on_cores

Result = dict[str, Any]
EVEN_PRIOR = 0.5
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
    # These keep their order where the probabilities are too small to.
    log_probabilities: FloatArray
    # Who scores highest. Another may rank first because so little is known of them.
    leader: int

    @classmethod
    def of(
        cls, collection: Collection, texts: Sequence[Tokens], prior: float = EVEN_PRIOR
    ) -> list["Posterior"]:
        if not texts:
            return []
        evidence = collection.evidence(texts)
        logs, ratios = collection.calibration.weigh(evidence)
        chances = np.exp(logs) * (1 - _DOUBT) + _DOUBT / len(collection.names)
        strangers = prior / (prior + (1 - prior) * np.exp(bounded(ratios, MAX_LOG_ODDS)))
        found = chances, strangers.tolist(), repeat(prior), logs, evidence.leaders
        return list(map(cls, *found))

    def log_ratio_of_one(self, other: "Posterior") -> float:
        """Weigh what the candidates say for two texts having one author, against two."""
        known = len(self.candidates) * float(self.candidates @ other.candidates)
        known *= (1 - self.stranger) * (1 - other.stranger) / (1 - self.stranger_prior)
        return float(np.log(known + self.stranger * other.stranger / self.stranger_prior))

    def named(self, collection: Collection) -> tuple[str | None, float]:
        """Give the likeliest candidate, if likely enough, and their probability."""
        best = int(self.candidates.argmax())
        chance = float(self.candidates[best]) * (1 - self.stranger)
        is_likely = chance > collection.calibration.naming.least_probability
        is_named = is_likely and self.stranger < 0.5 and best == self.leader
        return collection.names[best] if is_named or not self.stranger_prior else None, chance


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
    stranger_prior: float = EVEN_PRIOR,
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
    order, names = _leading(found.log_probabilities, limit), collection.names
    ranked = zip(order, found.candidates[order].tolist(), strict=True)
    author, evidence, reason = found.named(collection)[0], None, None
    if explain:
        products = collection.direction(text) * collection.index.direction(order[0])
        evidence = collection.rates.habits(text, order[0], products, collection.model.features)
    if author is None and found.stranger >= 0.5:
        reason = "The text fits none of the candidates well enough."
    elif author is None:
        reason = "No one candidate is likely enough."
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
