"""Which words the `vectors` starter holds, most frequent first in each language.

A word that is missing borrows from those that begin like it, so past the commonest words one
form of a stem is enough.
"""

import gzip
from collections import Counter
from importlib.resources import files
from pathlib import Path

import pymorphy3
import regex

from models.starters.recipes.common import commonest_words
from models.text import fold, stems, words

SIZES = {"en": 44_000, "ru": 52_000, "sv": 12_000, "es": 10_000, "tr": 10_000, "kk": 7_000}
SIZES |= dict.fromkeys(("da", "de", "fr", "it", "pt", "uk"), 2_500)
SIZES |= dict.fromkeys(("ar", "el", "fi", "he", "hi", "nl", "pl", "zh"), 1_000)
_WORD = regex.compile(r"[\p{L}\p{M}]+(?:['-]\p{L}+)?")
_NAMES = {"Name", "Surn", "Patr", "Geox", "Orgn", "Trad", "Abbr"}


def choose_words(language: str, data: Path) -> list[str]:
    ranked = _kazakh(data) if language == "kk" else commonest_words(language, 400_000)
    ranked = list(dict.fromkeys(fold(word) for word in ranked if _WORD.fullmatch(word)))
    size = SIZES[language]
    common, rest = ranked[: size // 8], ranked[size // 8 :]
    if language == "en":
        rest = _english(rest)
    elif language == "ru":
        rest = _russian(ranked, size)
    else:
        rest = _one_form_a_stem(rest, language)
    return list(dict.fromkeys(common + rest))[:size]


def _kazakh(data: Path) -> list[str]:
    text = gzip.decompress((data / "patterns/kk-news.txt.gz").read_bytes()).decode()
    return [word for word, _ in Counter(words(fold(text))).most_common()]


def _english(ranked: list[str]) -> list[str]:
    """Drop plurals, and the rare words that no dictionary lists, which are mostly names."""
    listed = files("symspellpy") / "frequency_dictionary_en_82_765.txt"
    dictionary = set(listed.read_text("utf-8-sig").split()[::2])
    kept = [word for rank, word in enumerate(ranked) if rank < 12_000 or word in dictionary]
    seen = dictionary | set(kept)
    inflected = ("s", "'s", "ness")
    kept = [
        word
        for word in kept
        if word.endswith("less")
        or not any(word.endswith(end) and word.removesuffix(end) in seen for end in inflected)
    ]
    return kept[:20_000] + _one_form_a_stem(kept[20_000:], "en")


def _russian(ranked: list[str], size: int) -> list[str]:
    """List dictionary forms, without names."""
    analyser = pymorphy3.MorphAnalyzer()
    lemmas: dict[str, None] = {}
    for word in ranked:
        if analyser.word_is_known(word):
            parse = analyser.parse(word)[0]
            if not _NAMES & parse.tag.grammemes:
                lemmas[fold(parse.normal_form)] = None
        if len(lemmas) == size:
            break
    return list(lemmas)


def _one_form_a_stem(ranked: list[str], language: str) -> list[str]:
    first: dict[str, str] = {}
    for stem, word in zip(stems(ranked, language), ranked, strict=True):
        first.setdefault(stem, word)
    return list(first.values())
