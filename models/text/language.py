"""Which language a text is in."""

from dataclasses import dataclass

import pycld2
import regex

from models.text.layout import normalise

_LETTERS = regex.compile(r"[\p{L}\p{M}]+")
# CLD2 still uses some withdrawn codes.
_ISO_CODES = {"iw": "he", "jw": "jv", "zh-Hant": "zh", "sr-ME": "sr", "nn": "no", "un": None}


@dataclass(frozen=True)
class Language:
    # ISO 639-1, or None where there is nothing to go by.
    code: str | None
    # False for a guess, as on a few words.
    clear: bool = False
    # A second language that holds a fifth of the text or more.
    other: str | None = None


def identify_language(text: str) -> Language:
    sample = " ".join(_LETTERS.findall(normalise(text[:4000]), concurrent=False))
    for guessing in (False, True):
        reliable, size, found = pycld2.detect(sample, isPlainText=True, bestEffort=guessing)
        code, other = (_ISO_CODES.get(name, name) for _, name, _, _ in found[:2])
        if code:
            clear = reliable and not guessing and size >= 40
            return Language(code, clear, other if found[1][2] >= 20 else None)
    return Language(None)


def detect_language(text: str) -> str | None:
    """Give the likeliest language's ISO 639-1 code, even where it is only a guess."""
    return identify_language(text).code
