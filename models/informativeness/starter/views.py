"""The parts of a text that the starter's members read. Characters keep their places."""

import re
from collections.abc import Callable

from models.informativeness.tokens import headlines

_OPENING_CHARACTERS = 300
_NARRATION_CHARACTERS = 2000
_QUOTED_SPEECH = re.compile(r'["“][^"“”\n]{20,}(?=["”\n])')


def _headlines(texts: list[str]) -> list[str]:
    return [start or text for start, text in zip(headlines(texts), texts, strict=True)]


def _narration(texts: list[str]) -> list[str]:
    """Blank out the headline and quoted speech: how people talk says nothing of the reporter."""
    return [
        " " * len(headline)
        + _QUOTED_SPEECH.sub(_blank, text[len(headline) :][:_NARRATION_CHARACTERS])
        for text, headline in zip(texts, headlines(texts), strict=True)
    ]


def _blank(speech: re.Match[str]) -> str:
    return speech[0][0].ljust(len(speech[0]))


VIEWS: dict[str, Callable[[list[str]], list[str]]] = {
    "text": list,
    "headline": _headlines,
    "opening": lambda texts: [text[:_OPENING_CHARACTERS] for text in texts],
    "narration": _narration,
}
