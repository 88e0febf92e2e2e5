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


@dataclass(frozen=True)
class Comparison:
    # For one author against two.
    log_odds: float
    # Why no verdict may be given, whatever the odds.
    caution: str | None = None


class Verifier(Protocol):
    # Of the training texts; empty where none was recognised.
    languages: list[str]
    seconds_per_word: float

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


def pick_model(choice: Choice, found: list[Language]) -> Versioned | str:
    """Give the model for texts in the languages `found`, or the reason why there is none."""
    codes = {code for text in found if text.clear for code in (text.code, text.other) if code}
    if len(codes) > 1:
        listed = ", ".join(sorted(codes))
        return f"The text is in more than one language ({listed}); styles compare only within one."
    code = choice.language or next(iter(codes), None)
    picked = choice.pick(code or next((text.code for text in found if text.code), None))
    if picked is None:
        return (
            f"There is no model for this language ({code or 'not recognised'}). The starters "
            f"read {', '.join(sorted(choice.starters))}; train a model for another."
        )
    if code and picked.model.languages and code not in picked.model.languages:
        trained_on = ", ".join(picked.model.languages)
        return f"The text's language is {code}, but {picked.reference} was trained on {trained_on}."
    return picked
