"""Name the candidate who wrote a text, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray
from models.authorship.candidates import Candidates
from models.authorship.corpus import passages
from models.authorship.stylometric.features import WINDOW_WORDS
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import Tokens, join, tokenise
from models.authorship.verifier import language_of, pick_model, too_short
from models.choice import Choice
from models.training.calibration import softmax

Result = dict[str, Any]
MOST_CANDIDATES = 500
_FEWEST_WORDS, _SAMPLE_WORDS = 50, 2000
# With this many texts of each, the candidates teach as much as the model knows.
_AMPLE_TEXTS = 8
# Judged together, so that each view's tables stay in the processor's cache.
_TEXTS_AT_ONCE = 128


@dataclass(frozen=True)
class _Verifier:
    """A model that was trained on texts like the candidates', and their styles in it."""

    model: Stylometric
    styles: Styles
    share: float

    def log_odds(self, text: Tokens) -> FloatArray:
        return self.model.familiar_log_odds(self.model.styles([text]), self.styles)[0]


def attribute(
    choice: Choice[Stylometric], candidates: Mapping[str, Sequence[str]], texts: Sequence[str]
) -> tuple[str | None, list[Result]]:
    """Give the model that had the candidates' language, if any, and one result a text."""
    names = list(candidates)
    shelves = [
        [text for text in map(tokenise, dict.fromkeys(known)) if text.words]
        for known in candidates.values()
    ]
    wholes = [join(shelf) if shelf else tokenise("") for shelf in shelves]
    for name, whole in zip(names, wholes, strict=True):
        if reason := too_short(whole, f'The text of "{name}"', 2 * _FEWEST_WORDS):
            return None, [_unanswered(reason) for _ in texts]

    picked = pick_model(choice, list(map(language_of, wholes)))
    reference, verifier = None, None
    if not isinstance(picked, str):
        reference = picked.reference
        if _is_familiar(picked.model, wholes):
            taught = min(1, (min(map(len, shelves)) - 1) / (_AMPLE_TEXTS - 1))
            verifier = _Verifier(picked.model, picked.model.styles(wholes), 1 - taught / 2)
    learnt = Candidates(shelves)
    results = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        read = list(map(tokenise, texts[start : start + _TEXTS_AT_ONCE]))
        for text, (scores, fits) in zip(read, learnt.judge(read), strict=True):
            results.append(_answer(names, verifier, text, scores, fits))
    return reference, results


def _is_familiar(model: Stylometric, wholes: Sequence[Tokens]) -> bool:
    if model.caution or min(whole.words for whole in wholes) < WINDOW_WORDS:
        return False
    samples = model.styles([(passages(w, _SAMPLE_WORDS, 1) or [w])[0] for w in wholes])
    return not model.is_unfamiliar(samples)


def _answer(
    names: Sequence[str], verifier: _Verifier | None, text: Tokens, scores: FloatArray, fits: Array
) -> Result:
    if reason := too_short(text, "The text", _FEWEST_WORDS):
        return _unanswered(reason)
    if verifier and text.words >= WINDOW_WORDS:
        log_odds = verifier.log_odds(text)
        scores = verifier.share * log_odds + (1 - verifier.share) * scores
        # The more candidates, the likelier that one resembles a stranger by chance. A short text
        # could seldom clear the whole of that bar.
        bar = np.log(len(names)) * min(1, text.words / _SAMPLE_WORDS)
        fits &= np.logaddexp.reduce(log_odds) > bar
    chances = softmax(scores.astype(np.float64))
    order = np.argsort(-chances, kind="stable").tolist()
    listed = chances.tolist()
    ranking = [{"author": names[at], "probability": listed[at]} for at in order]
    if fits[order[0]]:
        return {"author": names[order[0]], "ranking": ranking, "reason": None}
    return {"author": None, "ranking": ranking, "reason": "The text fits none of the candidates."}


def _unanswered(reason: str) -> Result:
    return {"author": None, "ranking": [], "reason": reason}
