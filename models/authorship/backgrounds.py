"""Read a request's background, and remember its statistics by hash, never its text."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Protocol

from models.authorship.corpus import Work, bundles
from models.authorship.quotations import without_any_shared
from models.authorship.stylometric.background import MIN_MEMBERS, Background, member_rows
from models.authorship.stylometric.model import Stylometric
from models.authorship.tokens import WINDOW_WORDS, Tokens, tokenise
from models.authorship.verifier import language_of
from models.cancellation import cancellation_point

MIN_BACKGROUND_TEXTS = 20
# Read of each text.
_MAX_TOKENS = 12_000
# Of a member, without the passages that it shares.
_MIN_WORDS_LEFT = 150
# Each takes up to 7 MB.
_REMEMBERED = 8


class BackgroundSource(Protocol):
    """Texts that were sent, or a collection."""

    def statistics(self, model: Stylometric, language: str | None) -> Background | str: ...


@dataclass(frozen=True)
class BackgroundTexts:
    texts: Sequence[str]

    def statistics(self, model: Stylometric, language: str | None) -> Background | str:
        """Give the background of the texts in this language, or the reason why there is none."""
        slot = _slot(model, language, self._digest)
        if not slot:
            slot.append(self._read(model, language))
        return slot[0]

    @cached_property
    def _digest(self) -> bytes:
        digest = hashlib.sha256()
        for text in self.texts:
            # No UTF-8 holds this byte, so the texts cannot run together.
            digest.update(text.encode(errors="replace") + b"\xff")
        return digest.digest()

    def _read(self, model: Stylometric, language: str | None) -> Background | str:
        works = []
        for text in dict.fromkeys(self.texts):
            cancellation_point()
            tokens = tokenise(text, min(_MAX_TOKENS, len(text) // 2 + 1))
            found = language_of(tokens)
            if not (language and found.clear and found.code != language):
                works.append(Work(0, 0, tokens))
        return background_of(model, [work.tokens for work in bundles(works, WINDOW_WORDS)])


def background_of(model: Stylometric, texts: Sequence[Tokens]) -> Background | str:
    """A footer or a form letter would move the mean, and make any two other texts look alike."""
    stripped = without_any_shared([texts[row] for row in member_rows(len(texts))]) if texts else []
    members = [text for text in stripped if text.words >= _MIN_WORDS_LEFT]
    if len(members) < MIN_MEMBERS:
        return (
            "The background is too small: without other languages and the passages that its texts "
            f"share, it makes {len(members)} of {WINDOW_WORDS} words, and {MIN_MEMBERS} are needed."
        )
    return model.background(model.styles(members))


@lru_cache(_REMEMBERED)
def _slot(model: Stylometric, language: str | None, digest: bytes) -> list[Background | str]:
    """Give a list to fill, so that the texts are no part of the cache's key."""
    return []
