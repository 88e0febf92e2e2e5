"""What every method provides, and which model can read a text or why none can."""

from dataclasses import dataclass
from typing import Protocol

import numpy as np

from models.authorship.tokens import WINDOW_WORDS, Tokens
from models.choice import Choice, Versioned
from models.text import Language, identify_language

# The language is detected on this many evenly spaced samples of a long text.
_SAMPLES = 12
_SAMPLE_LETTERS = 240
# The `language` of the starter that reads any other, given a background.
OTHER_LANGUAGES = "any"
# Written without spaces between words, which that starter was not tried on.
_UNSPACED_LANGUAGES = ("bo", "ja", "km", "lo", "my", "th", "zh")


@dataclass(frozen=True)
class Comparison:
    # For one author against two.
    log_odds: float
    # Why no verdict may be given, whatever the odds.
    caution: str | None = None


class Verifier(Protocol):
    seconds_per_word: float

    @property
    def languages(self) -> list[str]:
        """Of the training texts; empty where none was recognised."""

    @property
    def confident(self) -> float:
        """A verdict needs this probability or more."""

    def compare(self, known: Tokens, questioned: Tokens) -> Comparison: ...


def language_of(text: Tokens) -> Language:
    """Judge by samples all through the text, since it may change language after its opening."""
    letters = text.letters
    if len(letters) > _SAMPLES * _SAMPLE_LETTERS:
        firsts = np.linspace(0, len(letters) - _SAMPLE_LETTERS, _SAMPLES).astype(np.int64)
        letters = letters[firsts[:, None] + np.arange(_SAMPLE_LETTERS)]
    return identify_language(letters.tobytes().decode("utf-16-le"))


def too_short(text: Tokens, name: str, fewest: int = WINDOW_WORDS) -> str | None:
    if text.words >= fewest:
        return None
    return f"{name} is too short: it has {text.words} words, and {fewest} are needed."


def pick_model(
    choice: Choice, found: list[Language], with_background: bool = False
) -> Versioned | str:
    """Give the model for texts in the languages `found`, or the reason why there is none."""
    codes = {code for text in found if text.clear for code in (text.code, text.other) if code}
    if len(codes) > 1:
        listed = ", ".join(sorted(codes))
        return f"The text is in more than one language ({listed}); styles compare only within one."
    code = choice.language or next(iter(codes), None)
    picked = choice.pick(code or next((text.code for text in found if text.code), None))
    if picked is None and with_background and code not in _UNSPACED_LANGUAGES:
        picked = choice.starters.get(OTHER_LANGUAGES)
    if picked is None:
        covered = ", ".join(sorted(choice.starters.keys() - {OTHER_LANGUAGES}))
        remedy = (
            "train a model"
            if code in _UNSPACED_LANGUAGES
            else "send a `background` or train a model"
        )
        return (
            f"There is no model for this language ({code or 'not recognised'}). The starters "
            f"read {covered}; {remedy} for another."
        )
    if not picked.model.odds and not with_background:
        return f"{picked.reference} answers only with a `background`."
    # With no guard of its domain, a model would take a wrongly named language for likeness.
    unguarded = getattr(picked.model, "domain", True) is None
    for own in code, *(codes if unguarded else ()):
        if own and picked.model.languages and own not in picked.model.languages:
            known = ", ".join(picked.model.languages)
            return f"The text's language is {own}, but {picked.reference} was trained on {known}."
    return picked


def common_language(choice: Choice, model: Verifier, found: list[Language]) -> str | None:
    """Give the language of texts that `pick_model` gave to this model, if it is known."""
    if len(model.languages) == 1:
        return model.languages[0]
    return choice.language or next((text.code for text in found if text.clear), None)
