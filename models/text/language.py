"""Which language a text is in."""

import re
from dataclasses import dataclass

import pycld2

from models.text.normalisation import normalise
from models.text.terms import stop_words

# Links and user names look English in any text.
_ADDRESS = re.compile(r"\W?(?:@|https?:|www\.|[a-z.]+\.[a-z]{2,3}/)")
_TAKEN_FOR_ENGLISH = ("es", "pt", "fr", "it", "de", "sv", "tr")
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


def identify_language(text: str, characters: int = 3000) -> Language:
    """Judge by the text's first characters."""
    # Cut after normalising, so that line ends and decomposed letters do not move the cut.
    start = " ".join(normalise(text[: 2 * characters]).split())[:characters]
    if "/" in start or "@" in start:
        start = " ".join(token for token in start.split() if not _ADDRESS.match(token))
    # CLD2 refuses control characters and unassigned code points.
    sample = start if start.isprintable() else "".join(filter(str.isprintable, start))
    for guessing in (False, True):
        reliable, size, found = pycld2.detect(
            sample,
            isPlainText=True,
            bestEffort=guessing,
            # A few words are likelier in their script's commonest language than in its rarest.
            hintLanguageHTTPHeaders="en,ru" if guessing else "",
        )
        # "xx-Olck" names only a script.
        code, other = (
            None if name.startswith("xx") else _ISO_CODES.get(name, name)
            for _, name, _, _ in found[:2]
        )
        if code:
            clear = reliable and not guessing and size >= 40
            if code == "en" and not clear:
                code = _by_function_words(sample)
            return Language(code, clear, other if found[1][2] >= 20 else None)
    return Language(None)


def _by_function_words(sample: str) -> str:
    """Tell short English from the languages that CLD2 takes for it."""
    found = set(sample.lower().split())
    code, most = "en", len(found & stop_words("en")) + 1
    for rival in _TAKEN_FOR_ENGLISH:
        if (count := len(found & stop_words(rival))) > most:
            code, most = rival, count
    return code


def detect_language(text: str) -> str | None:
    """Give the likeliest language's ISO 639-1 code, even where it is only a guess."""
    return identify_language(text, 1200).code
