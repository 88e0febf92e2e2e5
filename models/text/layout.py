"""Undo what an editor or a transport did to a text."""

import re
from collections.abc import Iterator

import regex

from models.cancellation import cancellation_point
from models.text.normalisation import normalise

# Long texts reach C code in pieces of about this many characters, so that the GIL changes hands.
PIECE = 50_000
# Fewer breaks in mid-sentence than this do not show the width of a page.
_TELLING_WRAPS = 5
# Those of `str.splitlines`.
_LINE_BREAK = re.compile(r"[\n\v\f\x1c-\x1e\x85\u2028\u2029]")
# Searching backwards, a character that no word can hold.
_LAST_SEPARATOR = regex.compile(r"(?r)[^\p{L}\p{N}\p{M}\p{Cf}'’\-‐‑·\u05f3\u05f4.,]")


def pieces(text: str, size: int = PIECE) -> Iterator[str]:
    """Cut a text into pieces of at most `size` that join to it, with cancellation points between.

    A cut follows a space or a line break; failing that, punctuation; failing that, any character.
    """
    start = 0
    while len(text) - start > size:
        limit = start + size
        end = max(text.rfind(" ", start, limit), text.rfind("\n", start, limit)) + 1
        if not end:
            separator = _LAST_SEPARATOR.search(text, start, limit)
            end = separator.end() if separator else limit
        yield text[start:end]
        cancellation_point()
        start = end
    yield text[start:]


def paragraphs(text: str) -> list[str]:
    """Normalise a text and undo its hard wraps. A headline is a paragraph of its own.

    A line break is a wrap when the next word would not have fitted within the longest line.
    """
    text = normalise(text)
    if not _LINE_BREAK.search(text):
        return [text.strip()] if text.strip() else []
    width = _wrap_width(text)
    found = []
    parts: list[str] = []
    for above, line, needed in _breaks(text):
        if not above or needed <= width:
            found.append("".join(parts))
            parts = []
        elif not (above[-1] == "-" and above[-2:-1].isalnum()):
            parts.append(" ")
        parts.append(line.lstrip())
    found.append("".join(parts))
    return found[1:]


def _breaks(text: str) -> Iterator[tuple[str, str, int]]:
    """Give each line after the one above it, and that one's length with this one's first word."""
    above, start = "", 0
    while start < len(text):
        cancellation_point()
        last = _LINE_BREAK.search(text, start + PIECE)
        end = last.end() if last else len(text)
        for line in map(str.rstrip, text[start:end].splitlines()):
            if line:
                yield above, line, len(above) + 1 + len(line.split(None, 1)[0])
            above = line
        start = end


def _wrap_width(text: str) -> float:
    """Give the longest line's length, unless lines often break in mid-sentence well short of it.

    They do in a text that was edited after it was wrapped, or that holds one long address.
    """
    longest, wraps = 0, []
    for above, line, needed in _breaks(text):
        longest = max(longest, len(line))
        if line[0].islower() and above[-1:].isalpha():
            wraps.append(needed)
    wraps.sort()
    if len(wraps) < _TELLING_WRAPS:
        return longest
    ragged = 0.75 * wraps[len(wraps) // 2]
    return ragged if 30 <= ragged < wraps[len(wraps) // 20] <= longest else longest
