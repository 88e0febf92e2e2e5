"""Case folding, stop words and stems."""

from collections.abc import Iterable
from functools import lru_cache
from importlib.resources import files

import Stemmer
import stopwordsiso

from models.text.kazakh import kazakh_stem

# The languages of Snowball's stemmers, which answer to these codes.
_SNOWBALL = frozenset(
    "ar ca cs da de el en eo es et eu fa fi fr ga hi hu hy id it lt ne nl no pl pt ro ru sr st sv "  # noqa: SIM905
    "ta tr yi".split()
)
# The library has no Kazakh, and its English and Russian lists hold "world" and "москва".
_OWN_STOP_WORDS = ("en", "kk", "ru")


def fold(text: str, language: str | None = None) -> str:
    """Lower the case of a word or a text, and merge ’ with ' and ё with е."""
    if language in ("tr", "az"):
        text = text.replace("I", "ı")
    elif language in ("be", "bg", "ru", "uk"):
        text = text.replace("\u0301", "")  # a mark of stress
    return text.replace("İ", "i").lower().replace("’", "'").replace("ё", "е")


@lru_cache(maxsize=128)
def stop_words(language: str | None) -> frozenset[str]:
    """Give a language's function words, folded; none for a language without a list."""
    listed: Iterable[str]
    if language in _OWN_STOP_WORDS:
        listed = (files(__package__) / "stop_words" / f"{language}.txt").read_text("utf-8").split()
    else:
        listed = stopwordsiso.stopwords(language or "")
    return frozenset(fold(word, language) for word in listed)


def stems(folded: Iterable[str], language: str | None) -> list[str]:
    """Stem folded words. Those of a language without a stemmer stay as they are."""
    if language == "kk":
        return [kazakh_stem(word) for word in folded]
    if language not in _SNOWBALL:
        return list(folded)
    # A stemmer is not thread-safe, and is cheap to make without its cache.
    stem = Stemmer.Stemmer(language, 0).stemWord
    # Unlike `map`, a comprehension lets the GIL change hands.
    return [stem(word) for word in folded]
