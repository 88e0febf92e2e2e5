"""The words of the `vocabulary` starters: dictionaries say which are real, wordfreq how common."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path

from pymorphy3 import MorphAnalyzer
from simplemma.strategies.dictionaries import DefaultDictionaryFactory
from wordfreq import get_frequency_dict

from models.vocabulary.word_list import lookup_keys, with_umlauts

LETTERS = {"en": "a-z", "ru": "а-яё", "de": "a-zäöüß", "es": "a-záéíóúüñ"}
WORDS = {code: rf"[{letters}]+(?:['-][{letters}]+)*" for code, letters in LETTERS.items()}
# Those whose future is not the infinitive with an ending.
_IRREGULAR_VERBS = re.compile(
    "decir|hacer|haber|poder|poner|querer|saber|salir|(man|ob|de)?tener|valer|venir"
)
_STRESSED = str.maketrans("aei", "áéí")
# From Debian's packages wamerican-large and wbritish-large.
_SCOWL = [Path(f"/usr/share/dict/{name}-english-large") for name in ("american", "british")]
_BEFORE_IS = "he here how it let she that there what when where who why"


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
    else:
        forms = set(DefaultDictionaryFactory().get_dictionary(language))
    if language != "de":
        forms = set(map(str.lower, forms))
    if language == "en":
        forms -= {typed for typed, _ in english_misspellings(".+")}
    if language == "es":
        forms |= set(_with_pronouns(forms))
    return set(filter(re.compile(WORDS[language], re.IGNORECASE).fullmatch, forms))


def _with_pronouns(forms: set[str]) -> Iterator[str]:
    """Attach pronouns to Spanish infinitives and gerunds: "saberlo", "diciéndoselo"."""
    persons, things = ["me", "te", "se", "nos", "os", "le", "les"], ["lo", "la", "los", "las"]
    both = [person + thing for person in persons[:5] for thing in things]
    for form in forms:
        if (
            form.endswith(("ar", "er", "ir")) and form + "á" in forms
        ) or _IRREGULAR_VERBS.fullmatch(form):
            yield from (form + pronoun for pronoun in persons + things)
            yield from (form[:-2] + form[-2:].translate(_STRESSED) + pair for pair in both)
        elif form.endswith(("ando", "iendo", "yendo")):
            stressed = form[:-4] + form[-4:].translate(_STRESSED)
            yield from (stressed + pronoun for pronoun in persons + things + both)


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

    restored = {}
    for word, rate in frequencies.items():
        ranked = sorted(spellings.get(word, [word]), key=usualness, reverse=True)
        restored[ranked[0]] = rate
        # "Maße" and "Masse" are two words.
        for other in ranked[1:]:
            if other.lower() != ranked[0].lower() and 10 * seen[other] > seen[ranked[0]]:
                restored[other] = rate * seen[other] / seen[ranked[0]]
                break
    return restored
