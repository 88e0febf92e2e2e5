"""Which starter corrects a text. The detector only guesses at a query, so its words are asked."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from models.cancellation import cancellation_point
from models.choice import Versioned, language_by_script
from models.kernels.code_points import to_code_points
from models.text import Language, identify_languages, stop_words, words
from models.vocabulary.index import Vocabulary
from models.vocabulary.keyboards import other_layout
from models.vocabulary.word_list import lookup_keys

Starters = Mapping[str, Versioned[Vocabulary]]

_SAMPLE = 600
_TEXTS_AT_ONCE = 200
# A starter that knows this share of the words overrules a clear detection, or a guess.
_OVERRULING_SHARE = 0.8
_SUFFICIENT_SHARE = 0.5
# Fewer words than this may well all be misspelt.
_MIN_WORDS_TO_REFUSE = 6
# Among its rarer words, a starter has many of other languages, so those do not count as known.
_COMMON_WORD_NATS = 13.0
_UNKNOWN_WORD_NATS = 20.0
# A text is of the guessed language if this share of its words are function words of that language
# that cost more than this in the starter.
_FUNCTION_WORD_NATS = 9.0
_MIN_FOREIGN_SHARE = 0.15
_CHECKED_WORDS = 12
_USUAL_SLIP_NATS = 4.5
_LATIN_WORD = re.compile("[A-Za-z]+")
_CYRILLIC_WORD = re.compile("[Ѐ-ԯ]+")
# A Cyrillic letter that Russian lacks, as the Ukrainian "і" or the Kazakh "ә".
_NOT_RUSSIAN = re.compile("[ђ-ԯЂ-Џ]")


class Fit(NamedTuple):
    """How well a starter knows a text's words."""

    cost: float
    share: float


def text_languages(starters: Starters, texts: Sequence[str]) -> list[str | None]:
    found = []
    for start in range(0, len(texts), _TEXTS_AT_ONCE):
        block = texts[start : start + _TEXTS_AT_ONCE]
        found += _languages(starters, [text[:_SAMPLE] for text in block])
    return found


def _languages(starters: Starters, texts: list[str]) -> list[str | None]:
    detected = identify_languages(texts, _SAMPLE)
    found: list[str | None] = list(map(_main_script, texts))
    doubtful = {}
    for at, (text, language) in enumerate(zip(texts, detected, strict=True)):
        is_covered = language.code in starters
        is_other_cyrillic = not is_covered and found[at] == "ru" and _NOT_RUSSIAN.search(text)
        if (is_covered and language.clear) or is_other_cyrillic:
            found[at] = language.code
        elif language.code and found[at] in starters and len(keys := _telling_words(text)) > 1:
            doubtful[at] = keys
    fits: dict[int, dict[str, Fit]] = {at: {} for at in doubtful}
    # A script's own starter is asked first, so that the others load only if they are needed.
    for code in sorted(starters, key=lambda code: code not in ("en", "ru")):
        cancellation_point()
        asked = [at for at in doubtful if _is_worth_asking(code, found[at], detected[at], fits[at])]
        if asked:
            answers = _fits(starters[code].model, [doubtful[at] for at in asked])
            for at, fit in zip(asked, answers, strict=True):
                fits[at][code] = fit
    for at, keys in doubtful.items():
        found[at] = _decide(starters, texts[at], keys, detected[at], fits[at])
    return found


def _main_script(text: str) -> str:
    """Latin names are common in Russian, so only many lower-case words make a text English."""
    if language_by_script(text) == "en":
        return "en"
    latin = sum(word.islower() for word in _LATIN_WORD.findall(text))
    return "en" if latin > 3 * len(_CYRILLIC_WORD.findall(text)) else "ru"


def _telling_words(text: str) -> list[str]:
    """Leave out what may be names, if enough remains."""
    spelt = list(filter(str.isalpha, words(text)))
    lower = list(filter(str.islower, spelt))
    return lookup_keys(lower if len(lower) > 2 else spelt)


def _is_worth_asking(
    code: str, script: str | None, detected: Language, fits: dict[str, Fit]
) -> bool:
    if code in ("en", "ru") or script != "en":
        return code == script
    # Short Spanish is often guessed to be Galician or Portuguese.
    enough = _SUFFICIENT_SHARE if detected.code == "en" else _OVERRULING_SHARE
    return code == detected.code or (not detected.clear and fits["en"].share < enough)


def _decide(
    starters: Starters, text: str, keys: list[str], detected: Language, fits: dict[str, Fit]
) -> str | None:
    script, best = next(iter(fits)), min(fits, key=fits.__getitem__)
    if detected.code not in starters:
        foreign = _foreign_function_words(starters[best].model, keys, detected)
        # One may be chance, if the starter knows the rest: "че" is Bulgarian, and Russian slang.
        least = 1 + (fits[best].share >= _OVERRULING_SHARE)
        if foreign >= max(least, _MIN_FOREIGN_SHARE * len(keys)):
            return detected.code
    if fits[best].share >= (_OVERRULING_SHARE if detected.clear else _SUFFICIENT_SHARE):
        return best
    if detected.code == script or _is_in_other_layout(starters, text):
        return script
    if detected.code in starters:
        return best
    is_short = not detected.clear and len(keys) < _MIN_WORDS_TO_REFUSE
    return script if is_short or _is_misspelt(starters[script].model, keys) else detected.code


def _foreign_function_words(vocabulary: Vocabulary, keys: list[str], detected: Language) -> int:
    """Count the guessed language's function words that are rare in the starter's."""
    grammar = [key for key in set(keys) & stop_words(detected.code) if len(key) > 1]
    costs = vocabulary.word_costs(*to_code_points(grammar))
    return int((costs > _FUNCTION_WORD_NATS).sum())


def _is_misspelt(vocabulary: Vocabulary, keys: list[str]) -> bool:
    """Russian that is spelt by ear looks Bulgarian, but every word is one usual slip from right."""
    nats = vocabulary.listed.nearest(keys[:_CHECKED_WORDS], 1).nats
    return bool((nats <= _USUAL_SLIP_NATS).all())


def _is_in_other_layout(starters: Starters, text: str) -> bool:
    swapped = other_layout(text)
    keys, script = lookup_keys(words(swapped)), language_by_script(swapped)
    if not keys or script not in starters:
        return False
    return _fits(starters[script].model, [keys])[0].share > _SUFFICIENT_SHARE


def _fits(vocabulary: Vocabulary, texts: list[list[str]]) -> list[Fit]:
    keys, sizes = [key for text in texts for key in text], np.array(list(map(len, texts)))
    accented = vocabulary.listed.cost_of(vocabulary.listed.find_accented(keys), _UNKNOWN_WORD_NATS)
    costs = np.minimum(vocabulary.word_costs(*to_code_points(keys)), accented)
    starts = sizes.cumsum() - sizes
    shares = np.add.reduceat((costs < _COMMON_WORD_NATS).astype(float), starts) / sizes
    return list(map(Fit, np.add.reduceat(costs, starts).tolist(), shares.tolist()))
