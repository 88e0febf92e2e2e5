"""Undo what an editor or a transport did to a text."""

import unicodedata
from collections.abc import Iterator
from itertools import pairwise

import regex

# Long texts reach C code in pieces of about this many characters, so that the GIL changes hands.
PIECE = 50_000
# Fewer breaks in mid-sentence than this do not show the width of a page.
_TELLING_WRAPS = 5
# NFC sorts a letter's marks in quadratic time. Unicode's stream-safe format allows it thirty.
_PILED_MARKS = regex.compile(r"(\p{M}{30})\p{M}+")


def pieces(text: str, size: int = PIECE) -> Iterator[str]:
    """Cut a text after spaces or line breaks into pieces that join to it."""
    start = 0
    while len(text) - start > size:
        limit = start + size
        end = max(text.rfind(" ", start, limit), text.rfind("\n", start, limit)) + 1
        end = end or text.find(" ", limit) + 1 or len(text)
        yield text[start:end]
        start = end
    yield text[start:]


def normalise(text: str) -> str:
    """Compose characters (NFC), end lines with LF, and drop byte order marks and soft hyphens."""
    return _normalised(text) if len(text) <= PIECE else "".join(map(_normalised, pieces(text)))


def _normalised(piece: str) -> str:
    piece = piece.replace("\ufeff", "").replace("\xad", "")
    if not unicodedata.is_normalized("NFC", piece):
        piece = unicodedata.normalize("NFC", _PILED_MARKS.sub(r"\1", piece, concurrent=False))
    return piece.replace("\r\n", "\n").replace("\r", "\n")


def paragraphs(text: str) -> list[str]:
    """Normalise a text and undo its hard wraps. A headline is a paragraph of its own.

    A line break is a wrap when the next word would not have fitted within the longest line.
    """
    lines = [line.rstrip() for line in normalise(text).splitlines()]
    if len(lines) == 1:
        return [lines[0].lstrip()] if lines[0] else []
    # By line: how long the one above would be with this one's first word.
    breaks = [
        (above, line, len(above) + 1 + len(line.split(None, 1)[0]))
        for above, line in pairwise(["", *lines])
        if line
    ]
    width = _wrap_width(max(map(len, lines), default=0), breaks)
    found: list[list[str]] = []
    for above, line, needed in breaks:
        if not above or needed <= width:
            found.append([])
        elif not (above[-1] == "-" and above[-2:-1].isalnum()):
            found[-1].append(" ")
        found[-1].append(line.lstrip())
    return ["".join(parts) for parts in found]


def _wrap_width(longest: int, breaks: list[tuple[str, str, int]]) -> float:
    """Give the longest line's length, unless lines often break in mid-sentence well short of it.

    They do in a text that was edited after it was wrapped, or that holds one long address.
    """
    wraps = sorted(
        [needed for above, line, needed in breaks if line[0].islower() and above[-1:].isalpha()]
    )
    if len(wraps) < _TELLING_WRAPS:
        return longest
    ragged = 0.75 * wraps[len(wraps) // 2]
    return ragged if 30 <= ragged < wraps[len(wraps) // 20] <= longest else longest
