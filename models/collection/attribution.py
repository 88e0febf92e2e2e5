"""Name the candidate who wrote a text, or none."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import FloatArray
from models.authorship.odds import MAX_LOG_ODDS, bounded
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import Tokens, tokenise_bounded
from models.authorship.verifier import language_of, too_short
from models.collection.model import Collection
from models.training.calibration import softmax

Result = dict[str, Any]
_MIN_WORDS = 50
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
    def of(cls, collection: Collection, style: Styles, prior: float | None = None) -> "Posterior":
        ratios = collection.log_ratios(style)
        prior = prior or collection.stranger_prior
        chances, best = softmax(ratios), ratios.argmax()
        mean_ratio = bounded(ratios[best] - np.log(chances[best] * len(ratios)), MAX_LOG_ODDS)
        stranger = prior / (prior + (1 - prior) * float(np.exp(mean_ratio)))
        return cls(chances * (1 - _DOUBT) + _DOUBT / len(chances), stranger, prior, ratios)

    def log_ratio_of_one(self, other: "Posterior") -> float:
        """Weigh what the candidates say for two texts having one author, against two."""
        known = len(self.candidates) * float(self.candidates @ other.candidates)
        known *= (1 - self.stranger) * (1 - other.stranger) / (1 - self.stranger_prior)
        return float(np.log(known + self.stranger * other.stranger / self.stranger_prior))

    def named(self, collection: Collection) -> tuple[str | None, float]:
        """Give the likeliest candidate, if likely enough, and their probability."""
        best = int(self.candidates.argmax())
        chance = float(self.candidates[best]) * (1 - self.stranger)
        is_likely = self.candidates[best] > collection.calibration.naming_probability
        is_likely &= self.stranger < collection.max_stranger
        return collection.names[best] if is_likely else None, chance


def unreadable(collection: Collection, text: Tokens, language: str | None) -> str | None:
    """Say why a text cannot be compared with the authors, if it cannot."""
    if reason := too_short(text, "The text", _MIN_WORDS):
        return reason
    if language or not collection.languages:
        return None
    found, theirs = language_of(text), ", ".join(collection.languages)
    if found.clear and not {found.code, found.other} & {*collection.languages}:
        return f"The text's language is {found.code}, but the candidates' is {theirs}."
    return None


def attribute(
    collection: Collection | str,
    text: str,
    limit: int = 1,
    explain: bool = False,
    language: str | None = None,
    stranger_prior: float | None = None,
) -> Result:
    result: Result = {"author": None, "stranger": None, "ranking": [], "evidence": None}
    if isinstance(collection, str):
        return result | {"reason": collection}
    [tokens] = tokenise_bounded([text])
    if reason := unreadable(collection, tokens, language):
        return result | {"reason": reason}
    style = collection.model.styles([tokens])
    found = Posterior.of(collection, style, stranger_prior)
    order = _leading(found.log_ratios, limit)
    ranked = zip(order, found.candidates[order].tolist(), strict=True)
    result["ranking"] = [{"author": collection.names[at], "probability": p} for at, p in ranked]
    result |= {"author": found.named(collection)[0], "stranger": found.stranger}
    if explain:
        products = collection.placed(style)[0] * collection.index.direction(order[0])
        features = collection.model.features
        result["evidence"] = collection.rates.habits(tokens, order[0], products, features)
    if result["author"] is None:
        reason = "The text fits none of the candidates."
        if found.stranger < collection.max_stranger:
            reason = "No one candidate is likelier than all the others together."
    return result | {"reason": reason}


def _leading(values: FloatArray, limit: int) -> list[int]:
    last = -min(limit, len(values))
    rows = np.flatnonzero(values >= np.partition(values, last)[last])
    return rows[np.argsort(-values[rows], kind="stable")[:limit]].tolist()
