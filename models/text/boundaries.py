"""Where sentences end."""

import re
from collections.abc import Iterator

import regex
import sentencex

from models.cancellation import cancellation_point
from models.errors import InputError
from models.panics import RustPanicError, panics_as_errors
from models.text.language import detect_language
from models.text.layout import paragraphs

# sentencex takes quadratic time where ends have no spaces, so it reads this much at once.
_WINDOW = 3000
_LOOKAHEAD = 500
# It panics on a space of several bytes after an initial, and refuses half a surrogate pair.
_UNSAFE = re.compile(r"[\x85\xa0\u1680\u2000-\u200a\u202f\u205f\u3000\ud800-\udfff]")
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
        cancellation_point()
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
    start = 0
    while len(paragraph) - start > _WINDOW:
        cancellation_point()
        window = paragraph[start : start + _WINDOW]
        # An end depends on what follows it, so the window's last stretch is read again.
        settled = _WINDOW - _LOOKAHEAD
        ends = [end for end in _window_ends(window, language) if end <= settled]
        yield from (start + end for end in ends)
        if ends and ends[-1] > _LOOKAHEAD:
            start += ends[-1]
        else:
            start += window.rfind(" ", settled - _LOOKAHEAD, settled - 1) + 1 or settled - 1
    yield from (start + end for end in _window_ends(paragraph[start:], language))


def _window_ends(window: str, language: str) -> Iterator[int]:
    start = 0
    for segment in _segments(window, language):
        end = start + len(segment)
        if end < len(window):
            # Marks after the last space open the next sentence.
            yield window.rfind(" ", start + len(segment.rstrip()), end) + 1 or end
        start = end


def _segments(window: str, language: str) -> list[str]:
    try:
        with panics_as_errors():
            return sentencex.segment(language, _UNSAFE.sub(" ", _QUOTE.sub(" ", window)))
    except RustPanicError as error:
        raise InputError(
            f"The text could not be split into sentences, from {window[:40]!r} on."
        ) from error
