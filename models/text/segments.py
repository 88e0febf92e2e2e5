"""Words, in any script that puts spaces between them."""

import regex

from models.text.layout import PIECE, pieces

_WORD = regex.compile(
    r"""
    [\p{L}\p{N}] [\p{L}\p{N}\p{M}]*+
    (?:
        (?= [^\ ] )  # the commonest way out, tried first
        (?: ['’\-‐‑·\u00ad\u200c\u200d\u05f3\u05f4]  # don't, well-known, Persian half-spaces
          | [.,] (?<=\d.) (?=\d)  # 3.14, 1,000
          | \. (?<=\b\p{L}.) (?=\p{L}\b)  # U.S., т.е.
        )
        [\p{L}\p{N}\p{M}]++
    )*+
    """,
    regex.VERBOSE,
)
_UNSPACED = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan}]"
)


def words(text: str) -> list[str]:
    """List the words and numbers of a text, as written."""
    # By default `regex` gives up the GIL at every match, and then waits to get it back.
    if len(text) <= PIECE:
        return _WORD.findall(text, concurrent=False)
    return [word for piece in pieces(text) for word in _WORD.findall(piece, concurrent=False)]


def word_spans(text: str) -> list[tuple[int, int]]:
    """Give the start and end of each of `words(text)`."""
    return [match.span() for match in _WORD.finditer(text, concurrent=False)]


def is_unspaced(text: str) -> bool:
    """Tell whether a text is mostly in a script that puts no spaces between words."""
    sample = text[:: len(text) // 200 + 1]
    return 2 * len(_UNSPACED.findall(sample, concurrent=False)) > sum(map(str.isalpha, sample))
