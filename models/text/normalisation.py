"""Unicode normalisation in linear time and bounded memory. Use it in place of `unicodedata`'s.

`normalise(text)` is the usual way to read a text. `normal_form(text, "NFKC")` applies one form
and nothing else. Both take a whole text of any length, and hold their own cancellation points.
"""

import unicodedata
from collections.abc import Iterator
from typing import Literal

import regex

from models.cancellation import cancellation_point

Form = Literal["NFC", "NFD", "NFKC"]

# One call into C holds the GIL for as long as this many characters take.
_PIECE = 10_000
# NFKC turns the two halfwidth voicing marks, which are letters, into combining marks.
_MARKS = r"\p{M}\uff9e\uff9f"
_BASE = regex.compile(f"[^{_MARKS}]")
# Sorting a letter's marks takes quadratic time. Unicode's stream-safe format allows it thirty.
_PILED_MARKS = regex.compile(f"([{_MARKS}]{{30}})[{_MARKS}]+")
# Korean triples when decomposed. Only a run of ligatures grows more: U+FDFA is 18 characters.
_MAX_GROWTH = 3
_GROWTH_ALLOWANCE = 100


def normalise(text: str) -> str:
    """Compose characters (NFC), end lines with LF, and drop byte order marks and soft hyphens."""
    text = normal_form(text.replace("\ufeff", "").replace("\xad", ""))
    return text.replace("\r\n", "\n").replace("\r", "\n")


def normal_form(text: str, form: Form = "NFC") -> str:
    """Give `unicodedata.normalize(form, text)`, except where that is costly.

    Marks that need sorting are cut to thirty a letter. A stretch that NFKC would more than triple
    gets NFC.
    """
    if text.isascii():
        return text
    if len(text) <= _PIECE:
        return _normal_piece(text, form)
    return "".join([_normal_piece(piece, form) for piece in _independent_pieces(text, form)])


def _normal_piece(piece: str, form: Form) -> str:
    if unicodedata.is_normalized(form, piece):
        return piece
    piece = _PILED_MARKS.sub(r"\1", piece, concurrent=False)
    if form == "NFKC":
        longest = _MAX_GROWTH * len(piece) + _GROWTH_ALLOWANCE
        if len(unicodedata.normalize("NFKD", piece)) > longest:
            form = "NFC"
    return unicodedata.normalize(form, piece)


def _independent_pieces(text: str, form: Form) -> Iterator[str]:
    """Cut before characters that do not combine with what precedes them."""
    start = 0
    while start < len(text):
        cancellation_point()
        end = start + _PIECE
        while end < len(text):
            base = _BASE.search(text, end)
            cut = base.start() if base else len(text)
            if not _composes(text[cut - 3 : cut], text[cut : cut + 1], form):
                break
            end = cut + 1
        else:
            cut = len(text)
        # Of a pile of marks that is longer than a piece, the rest is dropped unread.
        yield text[start : min(cut, end + _PIECE)]
        start = cut


def _composes(before: str, letter: str, form: Form) -> bool:
    """Tell whether a letter joins those before it, as the parts of a Hangul syllable do."""
    apart = unicodedata.normalize(form, before) + unicodedata.normalize(form, letter)
    return unicodedata.normalize(form, before + letter) != apart
