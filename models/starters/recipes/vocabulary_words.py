"""The words of the `vocabulary` starters: dictionaries say which are real, wordfreq how common."""

import re
from collections import Counter, defaultdict
from functools import cache
from importlib.resources import files
from pathlib import Path

from pymorphy3 import MorphAnalyzer
from wordfreq import get_frequency_dict

from models.starters.recipes.vocabulary_german import german_forms, german_names
from models.starters.recipes.vocabulary_spanish import spanish_forms
from models.vocabulary.word_list import lookup_keys, with_umlauts, without_accents

LETTERS = {"en": "a-z", "ru": "а-яё", "de": "a-zäöüß", "es": "a-záéíóúüñ"}
WORDS = {code: rf"[{letters}]+(?:['-][{letters}]+)*" for code, letters in LETTERS.items()}
# From Debian's packages wamerican-large and wbritish-large.
_SCOWL = [Path(f"/usr/share/dict/{name}-english-large") for name in ("american", "british")]
_BEFORE_IS = "he here how it let she that there what when where who why"
# So many texts seldom share a misspelling that is not known as one.
_MIN_TEXTS = 4
_LOANS = 20_000
# Meant as they are, although each is one slip from a far commoner word. Model-labelled.
_CHAT = {
    "en": "abt afaik atm bc brb btw fyi idc idk ikr imho imo irl lmk msg ngl nvm ofc omw plz pls "
    "ppl rly rn smh smth sry sth tbh tho thru thx ttyl ty tysm ur wanna gonna",
    "de": "bspw bzgl eig evtl ggf hab halt kp lg mfg nix ok vg vll vllt zzgl",
    "es": "bn dnd finde info jaja jajaja ok pa porfa pq tb tmb tqm wasap xd xfa xq",
}


def frequent_words(language: str, size: int | None = 50_000) -> dict[str, float]:
    frequencies, is_word = get_frequency_dict(language), re.compile(WORDS[language]).fullmatch
    return {word: frequencies[word] for word in list(filter(is_word, frequencies))[:size]}


def english_misspellings(correction: str = "[a-z']+") -> list[tuple[str, str]]:
    """List codespell's (typed, meant) pairs, by default those that have one word as correction."""
    text = (files("codespell_lib") / "data/dictionary.txt").read_text(encoding="utf-8")
    return re.findall(rf"^([a-z']+)->({correction})$", text, re.MULTILINE)


def _scowl() -> set[str]:
    """Leave out abbreviations, and possessives, which the corrector reads by their stems."""
    listed = {word for path in _SCOWL for word in path.read_text("utf-8").split()}
    kept = {word for word in listed if not word[1:2].isupper() and not word.endswith("'s")}
    return kept | {f"{word}'s" for word in _BEFORE_IS.split()}


@cache
def dictionary(language: str) -> set[str]:
    """Give every form of the language's words. Only German ones keep their capitals."""
    if language == "ru":
        forms = _opencorpora()
    elif language == "en":
        forms = _scowl()
    elif language == "de":
        forms = german_forms()
    else:
        forms = spanish_forms(get_frequency_dict("es"), known_misspellings("es"))
    if language != "de":
        forms = set(map(str.lower, forms))
    if language == "en":
        forms -= known_misspellings("en")
    forms |= set(_CHAT.get(language, "").split())
    return set(filter(re.compile(WORDS[language], re.IGNORECASE).fullmatch, forms))


def are_ordinary(words: list[str], language: str) -> list[bool]:
    """Tell which words the dictionary has, and not only as names."""
    forms = dictionary(language)
    if language == "en":
        forms = forms & _scowl()
    elif language == "de":
        forms = forms - german_names()
    keys = set(lookup_keys(list(forms)))
    return [key in keys for key in lookup_keys(words)]


def _opencorpora() -> set[str]:
    """Leave out the forms that it marks as errors or distortions."""
    known = MorphAnalyzer().dictionary
    wrong = {
        (number, place)
        for number, paradigm in enumerate(known.paradigms)
        for place in range(len(paradigm) // 3)
        if known.build_tag_info(number, place).grammemes & {"Erro", "Dist"}
    }
    forms = {form for form, entry in known.words.iteritems() if entry not in wrong}
    return {form.replace("ё", "е") for form in forms}


def hyphenated(texts: list[str], language: str, real: set[str]) -> dict[str, float]:
    """Count "кто-то" and its like in running text, since wordfreq splits words at hyphens."""
    counts = Counter(word for text in texts for word in re.findall(WORDS[language], text.lower()))
    total = counts.total()
    return {
        word: count / total
        for word, count in counts.items()
        if "-" in word and count >= 2 and word in real
    }


def missing_words(texts: list[str], language: str) -> set[str]:
    """Give right words that a dictionary may lack, such as "backend": those that texts repeat."""
    word = re.compile(rf"(?<=[\w,] )[{LETTERS[language]}]+(?=[,.]?(?:\s|$))", re.IGNORECASE)
    if language == "de":
        # Edited speeches, whose capitals are part of the spelling.
        counts = Counter(word.findall(" ".join(texts)))
        return {found for found, count in counts.items() if count >= 2}
    counts = Counter(found for text in texts for found in set(word.findall(text.lower())))
    repeated = {found for found, count in counts.items() if count >= _MIN_TEXTS and len(found) > 2}
    return repeated - known_misspellings(language)


def loans(language: str) -> set[str]:
    """Give English words and names that the language uses, and English uses more."""
    own, english = frequent_words(language, None), frequent_words("en", _LOANS)
    shared = {word for word in english if len(word) > 2 and english[word] > own.get(word, 1)}
    return shared - known_misspellings(language)


@cache
def known_misspellings(language: str) -> set[str]:
    if language == "en":
        return {typed for typed, _ in english_misspellings(".+")}
    return _wrong_accents(frequent_words("es", None)) if language == "es" else set()


def _wrong_accents(frequencies: dict[str, float]) -> set[str]:
    """Find "exito", which is rarer than "éxito", and "fué", which is far rarer than "fue"."""
    words, wrong = sorted(frequencies, key=frequencies.__getitem__, reverse=True), set()
    best: dict[str, float] = {}
    for word, plain in zip(words, without_accents(words, False), strict=True):
        if frequencies[word] * (1 if word == plain else 10) < best.setdefault(
            plain, frequencies[word]
        ):
            wrong.add(word)
    return wrong


def are_names(words: list[str], texts: list[str]) -> list[bool]:
    """Tell which words running text seldom or never has in lower case."""
    text = " ".join(texts).replace("ё", "е")
    seen = Counter(re.findall(r"(?<=[\w,] )\w+(?:['-]\w+)*", text))
    return [10 * seen[key] <= seen[key.capitalize()] for key in lookup_keys(words)]


def spelt_out_umlauts(frequencies: dict[str, float]) -> set[str]:
    """Find "fuer" and its like, which the dictionary lists, by their far commoner "für"."""
    return {
        word
        for word, rate in frequencies.items()
        if frequencies.get(with_umlauts(word), 0) > 10 * rate
    }


def german_spellings(
    frequencies: dict[str, float], forms: set[str], texts: list[str]
) -> dict[str, float]:
    """Restore the capitals and the ß that wordfreq folds away, as running text has them."""
    text = " ".join(texts)
    seen = Counter(re.findall(r"(?<=[a-zäöüß,] )[A-Za-zÄÖÜäöüß]+", text))
    # For words that the text lacks: "auß" is far commoner than "auss", and "luss" than "luß".
    sibilants = re.compile("..(?:ß|ss)")
    stems = Counter(sibilants.findall(text.lower()))
    spellings = defaultdict(set)
    for form in [*forms, *seen]:
        spellings[form.casefold()].add(form)

    def usualness(form: str) -> tuple[int, int, bool, str]:
        alike = sum(stems[stem] for stem in sibilants.findall(form.lower()))
        return seen[form], alike, form.islower(), form

    def with_sharp_s(compound: str) -> str:
        """Spell "fussballverein" as its longest known first or last part is spelt."""
        parts = (part for at in range(len(compound)) for part in (compound[:-at], compound[at:]))
        for part in parts if "ss" in compound else ():
            if len(part) > 3 and "ss" in part and part in spellings:
                return compound.replace(part, max(spellings[part], key=usualness).lower())
        return compound

    restored = {}
    for word, rate in frequencies.items():
        ranked = sorted(spellings.get(word) or [with_sharp_s(word)], key=usualness, reverse=True)
        restored[ranked[0]] = rate
        # "Maße" and "Masse" are two words.
        for other in ranked[1:]:
            if other.lower() != ranked[0].lower() and 10 * seen[other] > seen[ranked[0]]:
                restored[other] = rate * seen[other] / seen[ranked[0]]
                break
    return restored
