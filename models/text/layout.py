"""Undo what an editor or a transport did to a text."""

from collections.abc import Iterator
from itertools import pairwise

import regex

from models.cancellation import cancellation_point
from models.text.normalisation import normalise

# Long texts reach C code in pieces of about this many characters, so that the GIL changes hands.
PIECE = 50_000
# Fewer breaks in mid-sentence than this do not show the width of a page.
_TELLING_WRAPS = 5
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
