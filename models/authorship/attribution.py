"""Name the candidate who wrote a text, or none."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from models.arrays import Array, FloatArray
from models.authorship.candidates import Candidates
from models.authorship.corpus import passages
from models.authorship.stylometric.model import Stylometric
from models.authorship.stylometric.style import Styles
from models.authorship.tokens import WINDOW_WORDS, Tokens, join, tokenise_bounded
from models.authorship.verifier import language_of, pick_model, too_short
from models.cancellation import cancellation_point
from models.choice import Choice
from models.training.calibration import softmax

Result = dict[str, Any]
MOST_CANDIDATES = 500
_MIN_WORDS = 50
# The length of passage that the models are trained on.
_SAMPLE_WORDS = 2000
# From this many texts a candidate, the classifier and the model have equal weight.
_EQUAL_WEIGHT_TEXTS = 8
# Judged together, so that each view's tables stay in the processor's cache.
_CHUNK_TEXTS = 128


@dataclass(frozen=True)
class _Verifier:
    """A model that was trained on texts like the candidates', and their styles in it."""

    model: Stylometric
    styles: Styles
    weight: float

    def log_odds(self, text: Tokens) -> FloatArray:
        return self.model.in_domain_log_odds(self.model.styles([text]), self.styles)[0]


def attribute(
    choice: Choice[Stylometric], candidates: Mapping[str, Sequence[str]], texts: Sequence[str]
) -> tuple[str | None, list[Result]]:
    """Give the model that had the candidates' language, if any, and one result a text."""
    names = list(candidates)
    wholes, known = zip(*map(_read_candidate, candidates.values()), strict=True)
    for name, whole in zip(names, wholes, strict=True):
        if reason := too_short(whole, f'The text of "{name}"', 2 * _MIN_WORDS):
            return None, [_unanswered(reason) for _ in texts]

    picked = pick_model(choice, list(map(language_of, wholes)))
    reference, verifier = None, None
    if not isinstance(picked, str):
        reference = picked.reference
        if _is_in_domain(picked.model, wholes):
            support = min(1, (min(map(len, known)) - 1) / (_EQUAL_WEIGHT_TEXTS - 1))
            verifier = _Verifier(picked.model, picked.model.styles(wholes), 1 - support / 2)
    classifier = Candidates(known)
    results = []
    for start in range(0, len(texts), _CHUNK_TEXTS):
        read = [tokenise_bounded([text])[0] for text in texts[start : start + _CHUNK_TEXTS]]
        for text, (scores, fits) in zip(read, classifier.judge(read), strict=True):
            cancellation_point()
            results.append(_answer(names, verifier, text, scores, fits))
    return reference, results


def _read_candidate(texts: Sequence[str]) -> tuple[Tokens, list[Tokens]]:
    """Give the texts joined, and each as a view of that, so that they are in memory once."""
    parts = [part for part in tokenise_bounded(texts) if part.words]
    whole = join(parts or tokenise_bounded([""]))
    edges = accumulate(map(len, parts), initial=0)
    return whole, [whole.cut(start, end) for start, end in pairwise(edges)]


def _is_in_domain(model: Stylometric, wholes: Sequence[Tokens]) -> bool:
    if model.caution or min(whole.words for whole in wholes) < WINDOW_WORDS:
        return False
    samples = model.styles([(passages(w, _SAMPLE_WORDS, 1) or [w])[0] for w in wholes])
    return not model.is_out_of_domain(samples)


def _answer(
    names: Sequence[str], verifier: _Verifier | None, text: Tokens, scores: FloatArray, fits: Array
) -> Result:
    if reason := too_short(text, "The text", _MIN_WORDS):
        return _unanswered(reason)
    if verifier and text.words >= WINDOW_WORDS:
        log_odds = verifier.log_odds(text)
        scores = verifier.weight * log_odds + (1 - verifier.weight) * scores
        # Multiple comparisons: the more candidates, the likelier that one resembles a stranger by
        # chance. A short text could seldom reach the full threshold.
        threshold = np.log(len(names)) * min(1, text.words / _SAMPLE_WORDS)
        fits &= np.logaddexp.reduce(log_odds) > threshold
    probabilities = softmax(scores.astype(np.float64))
    order = np.argsort(-probabilities, kind="stable").tolist()
    listed = probabilities.tolist()
    ranking = [{"author": names[at], "probability": listed[at]} for at in order]
    if fits[order[0]]:
        return {"author": names[order[0]], "ranking": ranking, "reason": None}
    return {"author": None, "ranking": ranking, "reason": "The text fits none of the candidates."}


def _unanswered(reason: str) -> Result:
    return {"author": None, "ranking": [], "reason": reason}
