"""Words, in any script that puts spaces between them."""

import re

import regex

from models.text.layout import PIECE, pieces

_PATTERN = r"""
    [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    (?:
        (?= [^\ ] )  # the commonest way out, tried first
        (?: ['’\-‐‑·\u00ad\u200c\u200d\u05f3\u05f4]  # don't, well-known, Persian half-spaces
          | [.,] (?<=\d.) (?=\d)  # 3.14, 1,000
          | \. (?<=[\p{L}].) (?<![\p{L}\p{N}\p{M}]..) (?=[\p{L}](?![\p{L}\p{N}\p{M}]))  # U.S.
        )
        [\p{L}\p{N}\p{M}]++
    )*+
"""
_WORD = regex.compile(_PATTERN, regex.VERBOSE)
# `re` is twice as fast but knows no Unicode properties. They are spelt out for it over Latin,
# Greek, Cyrillic and punctuation, and it reads the texts that hold nothing else.
_COMMON = "".join(map(chr, [*range(0x530), *range(0x2000, 0x2070)]))
_UNCOMMON = re.compile("[^\x00-\u052f\u2000-\u206f]")
_COMMON_WORD = re.compile(
    re.sub(r"\\p\{.\}", lambda name: "".join(regex.findall(name[0], _COMMON)), _PATTERN), re.VERBOSE
)
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)


def words(text: str) -> list[str]:
    """List the words and numbers of a text, as written."""
    if len(text) <= PIECE:
        return _find_words(text)
    return [word for piece in pieces(text) for word in _find_words(piece)]


def _find_words(text: str) -> list[str]:
    if text.isascii() or not _UNCOMMON.search(text):
        return _COMMON_WORD.findall(text)
    # By default `regex` gives up the GIL at every match, and then waits to get it back.
    return _WORD.findall(text, concurrent=False)


def word_spans(text: str) -> list[tuple[int, int]]:
    """Give the start and end of each of `words(text)`."""
    spans = []
    offset = 0
    for piece in pieces(text):
        matches = _WORD.finditer(text, offset, offset + len(piece), concurrent=False)
        spans += [match.span() for match in matches]
        offset += len(piece)
    return spans


def is_unspaced(text: str) -> bool:
    """Tell whether a text is mostly in a script that puts no spaces between words."""
    sample = text[:: len(text) // 200 + 1]
    return 2 * len(_UNSPACED.findall(sample, concurrent=False)) > sum(map(str.isalpha, sample))
