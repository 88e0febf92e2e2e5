"""Where sentences end."""

import re
from collections.abc import Iterator

import regex
import sentencex

from models.text.language import detect_language
from models.text.layout import paragraphs, pieces

# sentencex never ends a sentence inside a quotation, so that one unpaired mark joins many, in
# quadratic time. It is shown spaces in place of these marks; an apostrophe within a word stays.
_QUOTE = re.compile(r"""["“”„‟«»‹›‘‚‛`「」《》'’](?:(?<!\w['’])|(?!\w))""")
# Ends that sentencex finds, where the sentence goes on.
_GOES_ON = regex.compile(
    r"""
    (?<= \b[^\P{Lu}A-Z] \.\s* )  # Қ. Тоқаев: it knows only some alphabets' initials
    | (?<= (?: \b\p{L}\. | [\p{Pi}\p{Pf}"'] ) \s* ) \p{Ll}  # т. е. давно; "Stop!" he said
    | [-–—]+ \s* \p{Ll}  # Привет! — сказал он
    | (?<= \b(?:ст|рис|табл|гл|kl) \.\s* ) \d  # ст. 158
    """,
    regex.VERBOSE,
)


def sentences(text: str, language: str | None = None) -> list[str]:
    """Split a normalised text at its sentences' and its paragraphs' ends."""
    language = language or detect_language(text) or "en"
    found = []
    for paragraph in paragraphs(text):
        start = 0
        for end in _ends(paragraph, language):
            if not _goes_on(paragraph, start, end):
                found.append(paragraph[start:end].strip())
                start = end
        found.append(paragraph[start:].strip())
    return list(filter(None, found))


def _goes_on(paragraph: str, start: int, end: int) -> bool:
    # Unicode's rule for unlisted abbreviations, as "3 млн. руб.", where sentences have capitals.
    capitalised = not paragraph[start].islower()
    if capitalised and paragraph[end].islower() and paragraph.endswith(". ", start, end):
        return True
    return bool(_GOES_ON.match(paragraph, end, concurrent=False))


def _ends(paragraph: str, language: str) -> Iterator[int]:
    """Give the offsets at which sentences other than the first may start."""
    offset = 0
    for piece in pieces(paragraph):
        unquoted = _QUOTE.sub(" ", piece)
        start = 0
        for segment in sentencex.segment(language, unquoted):
            end = min(start + len(segment), len(piece))
            if end < len(piece):
                # Marks after the last space open the next sentence.
                space = piece.rfind(" ", start + len(segment.rstrip()), end)
                yield offset + (space + 1 or end)
            start = end
        offset += len(piece)
        if offset < len(paragraph) and unquoted.rstrip().endswith((".", "!", "?")):
            yield offset
